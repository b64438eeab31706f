// A run is checked in stages. Before each, a window's light cone is copied from the board; the
// reference advances the copy, and afterwards the window must equal the board. Short stages keep
// the cones narrow, so the cost is linear in the generations however long the run is.
#include "life/verify/verify.h"

#include "life/verify/windows.h"

#include <inttypes.h>
#include <stdlib.h>

enum { STAGE_GENERATIONS = 128 };
static const double MAX_WHOLE_CELLS = 1 << 23, MAX_WHOLE_UPDATES = 1e10;

bool verify_covers_board(const board_facts *facts, int64_t generations)
{
    double cells = (double)(facts->rows + 2) * (double)(facts->cols + 2);
    return cells <= MAX_WHOLE_CELLS && cells * (double)generations <= MAX_WHOLE_UPDATES;
}

double verify_bytes(const board_facts *facts, int64_t generations)
{
    const double patch = (double)(facts->rows + 4) * (double)(facts->cols + 2);
    return verify_covers_board(facts, generations) ? 2 * patch : 0;
}

static bool refuse_memory(halolife_error *error)
{
    return error_failed(error, "out of memory for --verify");
}

static bool compare(const life_board *board, const board_patch *window, const board_patch *cone,
                    int64_t generations, halolife_error *error)
{
    const board_facts *facts = board_describe(board);
    for (int64_t y = 0; y < window->rows.count; y++)
        for (int64_t x = 0; x < window->cols.count; x++) {
            int64_t row = (window->rows.first + y) % facts->rows;
            int64_t col = (window->cols.first + x) % facts->cols;
            uint8_t expected =
                *patch_cell(cone, (row - cone->rows.first + facts->rows) % facts->rows,
                            (col - cone->cols.first + facts->cols) % facts->cols);
            if (*patch_cell(window, y, x) != expected)
                return error_failed(error,
                                    "verification failed: from generation %" PRId64 " to %" PRId64
                                    " the reference makes row %" PRId64 ", column %" PRId64
                                    " %s, and the %s kernel doesn't",
                                    board_generation(board) - generations, board_generation(board),
                                    row, col, expected ? "alive" : "dead", facts->kernel);
        }
    return true;
}

static bool check_stage(life_board *board, const board_leg *stage, board_patch *windows,
                        int64_t count, halolife_error *error)
{
    const board_facts *facts = board_describe(board);
    uint8_t *plain = malloc(facts->row_bytes);
    board_patch *cones = calloc(count, sizeof *cones);
    bool ok = plain && cones;
    for (int64_t i = 0; ok && i < count; i++) {
        cones[i] = windows_around(facts, windows[i], stage->generations);
        ok = patch_allocate(&windows[i], facts->rank) && patch_allocate(&cones[i], facts->rank);
    }
    ok = error_agree(facts->comm, ok || refuse_memory(error), error);

    for (int64_t i = 0; ok && i < count; i++) patch_fetch(&cones[i], board, plain);
    ok = ok && board_advance(board, stage, error);
    for (int64_t i = 0; ok && i < count; i++) patch_fetch(&windows[i], board, plain);
    ok = ok && board_check(board, error);
    for (int64_t i = 0; cones && i < count; i++) {
        if (ok && cones[i].cells) {
            patch_advance(&cones[i], facts, stage->generations);
            ok = compare(board, &windows[i], &cones[i], stage->generations, error);
        }
        patch_free(&windows[i]);
        patch_free(&cones[i]);
    }
    free(cones);
    free(plain);
    return error_agree(facts->comm, ok, error);
}

bool verify_advance(life_board *board, const board_leg *leg, bool whole_board,
                    halolife_error *error)
{
    const board_facts *facts = board_describe(board);
    if (whole_board)
        return check_stage(board, leg, &(board_patch){{0, facts->rows}, {0, facts->cols}}, 1,
                           error);

    board_patch *windows = calloc(windows_most(board), sizeof *windows);
    bool ok = error_agree(facts->comm, windows || refuse_memory(error), error);
    // Whole sweeps, so that what is checked is what runs without the check.
    const int64_t length = facts->halo_depth * max64(STAGE_GENERATIONS / facts->halo_depth, 1);
    for (int64_t done = 0; ok && done < leg->generations; done += length) {
        const board_leg stage = board_part_of_leg(leg, done, length);
        const int64_t count = windows_place(board, windows);
        ok = count < 0 ? refuse_memory(error) : check_stage(board, &stage, windows, count, error);
    }
    free(windows);
    return ok;
}
