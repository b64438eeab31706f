// Any text is refused with a message, or is a rule whose names mean the same.
#include "formats/grid.h"
#include "life/board.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    assert(text);
    life_rule rule, again;
    life_grid grid;
    halolife_error error = {0};
    if (grid_parse_rule(text, &rule, &grid, &error)) {
        assert(grid.rows >= 0 && grid.rows <= BOARD_MAX_SIDE);
        assert(grid.cols >= 0 && grid.cols <= BOARD_MAX_SIDE);
        for (int i = 0; i < 2; i++) {
            char name[RULE_NAME_SIZE];
            (i ? rule_name : rule_name_for_golly)(rule, name);
            const bool ok = rule_parse(name, &again, &error);
            assert(ok && rule_equal(again, rule));
            const rule_table stored = rule_table_at(rule, i);
            assert(!table_get(&stored, 0));
        }
    } else {
        assert(error.status == HALOLIFE_INVALID && error.message[0]);
    }
    free(text);
    return 0;
}
