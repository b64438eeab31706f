// Any text is refused with a message, or is a rule whose canonical name means the same.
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
        assert(!(rule.birth & 1) && (rule.birth | rule.survival) < 1 << 9);
        assert(grid.rows >= 0 && grid.rows <= BOARD_MAX_SIDE);
        assert(grid.cols >= 0 && grid.cols <= BOARD_MAX_SIDE);
        char name[RULE_NAME_SIZE];
        rule_name(rule, name);
        const bool ok = rule_parse(name, &again, &error);
        assert(ok && again.birth == rule.birth && again.survival == rule.survival);
    } else {
        assert(error.status == HALOLIFE_INVALID && error.message[0]);
    }
    free(text);
    return 0;
}
