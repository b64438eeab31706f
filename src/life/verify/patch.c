#include "life/verify/patch.h"

#include "base/integer.h"
#include "base/ranks.h"
#include "kernels/reference.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE_CELLS = 4096 };

bool patch_allocate(board_patch *patch, int rank)
{
    patch->cells =
        rank == patch->owner ? calloc(patch->rows.count + 4, patch->cols.count + 2) : NULL;
    return patch->cells || rank != patch->owner;
}

void patch_free(board_patch *patch)
{
    free(patch->cells);
    patch->cells = NULL;
}

static void fetch_row(board_patch *patch, const board_facts *facts, int64_t y, int holder,
                      const uint8_t *plain)
{
    for (int64_t first = 0; first < patch->cols.count; first += PIECE_CELLS) {
        uint8_t piece[PIECE_CELLS], *cells = patch->cells ? patch_cell(patch, y, first) : piece;
        int count = (int)min64(PIECE_CELLS, patch->cols.count - first);
        if (facts->rank != holder) {
            ranks_receive(facts->comm, cells, count, holder, BOARD_VERIFY_TAG);
            continue;
        }
        for (int x = 0; x < count; x++) {
            int64_t col = (patch->cols.first + first + x) % facts->cols;
            cells[x] = plain[col / 8] >> (7 - col % 8) & 1;
        }
        if (holder != patch->owner)
            ranks_send(facts->comm, cells, count, patch->owner, BOARD_VERIFY_TAG);
    }
}

void patch_fetch(board_patch *patch, const life_board *board, uint8_t *plain)
{
    const board_facts *facts = board_describe(board);
    const row_partition *table = board_partition(board);
    for (int64_t y = 0; y < patch->rows.count; y++) {
        int64_t row = (patch->rows.first + y) % facts->rows;
        int holder = partition_rank_of(table, partition_strip_of(table, row));
        if (facts->rank == holder) board_get_rows(board, row, 1, plain);
        if (facts->rank == holder || facts->rank == patch->owner)
            fetch_row(patch, facts, y, holder, plain);
    }
}

static void wrap_frame(const board_patch *patch)
{
    const int64_t rows = patch->rows.count, cols = patch->cols.count;
    for (int64_t y = 0; y < rows; y++) {
        *patch_cell(patch, y, -1) = *patch_cell(patch, y, cols - 1);
        *patch_cell(patch, y, cols) = *patch_cell(patch, y, 0);
    }
    memcpy(patch_cell(patch, -1, -1), patch_cell(patch, rows - 1, -1), cols + 2);
    memcpy(patch_cell(patch, rows, -1), patch_cell(patch, 0, -1), cols + 2);
}

void patch_advance(board_patch *patch, const board_facts *facts, int64_t generations)
{
    const int64_t rows = patch->rows.count, cols = patch->cols.count;
    const kernel_rule rule = {facts->rule.birth, facts->rule.survival};
    for (; generations > 0; generations--) {
        if (facts->torus) wrap_frame(patch);
        const uint8_t *above = patch_cell(patch, -1, 0);
        for (int64_t y = 0; y < rows; y++) {
            uint8_t *old = patch_cell(patch, rows + 1 + y % 2, 0);
            memcpy(old - 1, patch_cell(patch, y, -1), cols + 2);
            reference_row(patch_cell(patch, y, 0), above, old, patch_cell(patch, y + 1, 0), cols,
                          rule);
            above = old;
        }
    }
}
