// Parts of a board of one process, going in and out with a byte for each cell.
#include "base/bits.h"
#include "life/gather.h"
#include "solo/state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool check_range(const halolife_solo_range *range, int64_t side, const char *what,
                        halolife_error *error)
{
    const bool inside = range->count > 0 && range->first >= 0 && range->first < side &&
                        range->step > 0 &&
                        range->count - 1 <= (side - 1 - range->first) / range->step;
    return inside || range->count == 0 ||
           error_invalid(error,
                         "%" PRId64 " %s from %" PRId64 " in steps of %" PRId64
                         " aren't within the board's %" PRId64,
                         range->count, what, range->first, range->step, side);
}

static bool check_part(const halolife_solo *board, const halolife_solo_range *rows,
                       const halolife_solo_range *cols, halolife_error *error)
{
    return check_range(rows, board->metadata.rows, "rows", error) &&
           check_range(cols, board->metadata.cols, "columns", error);
}

typedef struct {
    halolife_solo_range rows, cols;
    bool flipped;
    uint8_t *cells; // filled with the background at first
} board_part;

static void unpack_words(void *context, const live_word *words, int64_t count)
{
    const board_part part = *(board_part *)context;
    for (const live_word *word = words; word < words + count; word++) {
        uint8_t *row =
            part.cells + (word->row - part.rows.first) / part.rows.step * part.cols.count;
        const int64_t left = word->col - part.cols.first;
        if (part.cols.step == 1 && left >= 0 && left + 64 <= part.cols.count) {
            const uint64_t cells = part.flipped ? ~word->cells : word->cells;
            for (int64_t i = 0; i < 8; i++) unpack_byte(cells >> (56 - 8 * i), row + left + 8 * i);
            continue;
        }
        for (int64_t x = divide_up(max64(left, 0), part.cols.step);
             x < part.cols.count && x * part.cols.step < left + 64; x++)
            row[x] = (word->cells << (x * part.cols.step - left) >> 63) ^ part.flipped;
    }
}

bool halolife_solo_get_cells(const halolife_solo *board, const halolife_solo_range *rows,
                             const halolife_solo_range *cols, uint8_t *cells, halolife_error *error)
{
    if (!check_part(board, rows, cols, error)) return false;
    if (!rows->count || !cols->count) return true;
    live_reader *reader = gather_open(board->engine, error);
    if (!reader) return false;
    board_part part = {*rows, *cols, board_is_flipped(board->engine), cells};
    memset(cells, part.flipped, rows->count * cols->count);
    const int64_t height = rows->step == 1 ? rows->count : 1;
    for (int64_t y = 0; y < rows->count; y += height) {
        const cell_box box = {rows->first + y * rows->step, cols->first, height,
                              (cols->count - 1) * cols->step + 1};
        gather_own_words(reader, box, unpack_words, &part);
    }
    free(reader);
    return board_check(board->engine, error);
}

static void pack_row(const uint8_t *cells, halolife_solo_range cols, uint8_t *plain)
{
    for (int64_t x = 0; x < cols.count;) {
        const int64_t col = cols.first + x * cols.step;
        if (cols.step == 1 && col % 8 == 0 && x + 8 <= cols.count) {
            for (uint8_t *byte = plain + col / 8; x + 8 <= cols.count; x += 8)
                *byte++ = pack_byte(cells + x);
        } else {
            const int bit = 0x80 >> col % 8;
            plain[col / 8] = cells[x++] & 1 ? plain[col / 8] | bit : plain[col / 8] & ~bit;
        }
    }
}

bool halolife_solo_set_cells(halolife_solo *board, const halolife_solo_range *rows,
                             const halolife_solo_range *cols, const uint8_t *cells,
                             halolife_error *error)
{
    if (!check_part(board, rows, cols, error)) return false;
    if (!rows->count || !cols->count) return true;
    uint8_t *plain = calloc(board_get_plan(board->engine)->row_bytes, 1);
    if (!plain) return error_no_memory(error);
    for (int64_t y = 0; y < rows->count; y++) {
        const int64_t row = rows->first + y * rows->step;
        if (cols->count < board->metadata.cols) board_get_rows(board->engine, row, 1, plain);
        pack_row(cells + y * cols->count, *cols, plain);
        board_set_rows(board->engine, row, 1, plain);
    }
    free(plain);
    // The new cells may lie in the plane's margin, and may wake a board that had settled.
    board->safe_generation = 0;
    board->epoch_generations = 0;
    return board_check(board->engine, error);
}

bool halolife_solo_bounding_box(const halolife_solo *board, halolife_solo_range *rows,
                                halolife_solo_range *cols, halolife_error *error)
{
    cell_box box;
    if (!gather_live_box(board->engine, &box, error)) return false;
    *rows = (halolife_solo_range){box.top, box.rows, 1};
    *cols = (halolife_solo_range){box.left, box.cols, 1};
    return board_check(board->engine, error);
}
