#include "io/load.h"

#include "base/integer.h"
#include "base/mpi/wait.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS_PER_POLL = 1 << 16 };

// The survey showed that all cells fit, but the file may have changed since, so the loader clips.
typedef struct {
    life_board *board;
    const arrangement *layout;
    uint8_t *row; // room for a plain row
    int64_t row_bytes, runs;
} band_loader;

static void load_run(void *context, int64_t x, int64_t y, int64_t count)
{
    band_loader *loader = context;
    // A macrocell is expanded after it has been read, so the source's polls don't cover this.
    if (++loader->runs % RUNS_PER_POLL == 0) wait_poll_watchdog();
    const arrangement *layout = loader->layout;
    if (layout->col + x >= 0 && layout->col + x + count <= layout->metadata.cols)
        board_set_cells(loader->board, layout->row + y, layout->col + x, count);
}

// Loads a PBM's row without a whole row of the board, which on a vast plane may be far longer.
static void load_row_in_runs(void *context, int64_t x, int64_t y, const uint8_t *bits,
                             int64_t bytes)
{
    for (int64_t at = 0, col; at < bytes; at += sizeof(uint64_t)) {
        uint64_t cells = 0;
        memcpy(&cells, bits + at, min64(sizeof cells, bytes - at));
        for (live_word word = {.cells = be64toh(cells)}; word.cells;) {
            const int length = live_take_run(&word, &col);
            load_run(context, x + 8 * at + col, y, length);
        }
    }
}

static void load_row(void *context, int64_t x, int64_t y, const uint8_t *bits, int64_t bytes)
{
    const band_loader *loader = context;
    const int64_t col = loader->layout->col + x, shift = col & 7, start = (col - shift) / 8;
    memset(loader->row, 0, loader->row_bytes);
    for (int64_t i = max64(0, -start); i < min64(bytes + 1, loader->row_bytes - start); i++) {
        const unsigned before = i > 0 ? bits[i - 1] : 0, here = i < bytes ? bits[i] : 0;
        loader->row[start + i] = (uint8_t)((before << 8 | here) >> shift);
    }
    board_set_rows(loader->board, loader->layout->row + y, 1, loader->row);
}

bool load_band(const char *path, pattern_pass pass, const pattern_facts *surveyed,
               const arrangement *layout, life_board *board, halolife_error *error)
{
    const row_range band = board_band(board);
    const size_t row_bytes = board_get_plan(board)->row_bytes;
    const int64_t top = band.first - layout->row, bottom = band.end - layout->row;
    if (pattern_has_true_cells(surveyed)) board_clear(board);
    if (max64(top, surveyed->live.top) >= min64(bottom, surveyed->live.bottom)) return true;

    band_loader loader = {board, layout, malloc(row_bytes), (int64_t)row_bytes};
    if (!loader.row) return error_no_memory(error);
    // Runs are stored as they come, and rows are taken for true cells.
    const bool in_runs = board_is_flipped(board) ? !pattern_has_true_cells(surveyed)
                                                 : board_get_plan(board)->sparse_only;
    pass.sink =
        (pattern_sink){top, bottom, &loader, load_run, in_runs ? load_row_in_runs : load_row};
    pattern_facts pattern;
    const bool ok = pattern_read(path, &pass, &pattern, error);
    free(loader.row);
    if (!ok || pattern.checksum == surveyed->checksum) return ok;
    return error_invalid(error, "%s changed while it was read, or differs between the nodes", path);
}
