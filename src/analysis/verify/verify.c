// A run is checked in stages. Before each, the board or a window's light cone is copied. The
// reference advances the copy, and afterwards it must equal the board. Short stages keep the cones
// narrow, so the cost is linear in the generations however long the run is.
#include "analysis/verify/verify.h"

#include "analysis/verify/windows.h"
#include "base/mpi/ranks.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

// Checking a whole board of FEW_ALIVE cells costs less than windows would, and takes at most half
// of MOST_BLOCKS.
enum { STAGE_GENERATIONS = 128, MOST_BLOCKS = 1 << 15, FEW_ALIVE = MOST_BLOCKS / 2 };
static const double MOST_WHOLE_UPDATES = 1e10;

static double all_blocks(const board_plan *plan)
{
    return (double)divide_up(plan->rows, BLOCK_SIDE) * (double)divide_up(plan->cols, BLOCK_SIDE);
}

verify_scope verify_begin(const board_plan *plan, int64_t generations)
{
    const double updates = (double)plan->rows * (double)plan->cols * (double)generations;
    const bool small = all_blocks(plan) <= MOST_BLOCKS && updates <= MOST_WHOLE_UPDATES;
    return (verify_scope){small ? INT64_MAX : FEW_ALIVE};
}

double verify_bytes(const board_plan *plan)
{
    return blocks_bytes(fmin(all_blocks(plan), MOST_BLOCKS));
}

static bool refuse_memory(halolife_error *error)
{
    return error_failed(error, "out of memory for --verify");
}

static bool check_patch(const life_board *board, const board_patch *patch,
                        patch_difference difference, int64_t generations, halolife_error *error)
{
    const board_plan *plan = board_get_plan(board);
    if (plan->rank != patch->owner) return true;
    if (!patch->cells || !blocks_are_whole(patch->cells)) return refuse_memory(error);
    return !difference.found ||
           error_failed(error,
                        "verification failed: from generation %" PRId64 " to %" PRId64
                        " the reference makes row %" PRId64 ", column %" PRId64
                        " %s, and the %s kernel doesn't",
                        board_generation(board) - generations, board_generation(board),
                        difference.row, difference.col,
                        difference.alive != board_is_flipped(board) ? "alive" : "dead",
                        plan->kernel);
}

// Advances the board as far as the reference has taken the cones, and compares their windows.
static bool finish_stage(life_board *board, live_reader *reader, const board_epoch *stage,
                         board_patch *cones, const board_patch *windows, int64_t count,
                         halolife_error *error)
{
    const bool advanced = board_advance(board, stage, error);
    bool ok = advanced;
    for (int64_t i = 0; i < count; i++) {
        if (advanced) {
            const patch_difference difference = patch_compare(&cones[i], windows[i], board, reader);
            ok = ok && check_patch(board, &cones[i], difference, stage->generations, error);
        }
        blocks_destroy(cones[i].cells);
    }
    // A device that has failed reads as dead, which is then no fault of its kernel.
    return advanced && board_check(board, error) && error_agree(board_comm(board), ok, error);
}

// These two check the next stage of an epoch, and add its generations to `done`.

static bool check_board(life_board *board, live_reader *reader, const board_epoch *epoch,
                        int64_t *done, halolife_error *error)
{
    const board_plan *plan = board_get_plan(board);
    const board_patch whole = {{0, plan->rows}, {0, plan->cols}};
    board_patch copy = whole;
    patch_fetch(&copy, board, reader);
    int64_t length = epoch->generations - *done;
    if (copy.cells) length = blocks_advance(copy.cells, length, MOST_BLOCKS);
    ranks_broadcast(board_comm(board), &length, sizeof length, whole.owner);
    const board_epoch stage = board_part_of_epoch(epoch, *done, length);
    *done += length;
    return finish_stage(board, reader, &stage, &copy, &whole, 1, error);
}

static bool check_windows(life_board *board, live_reader *reader, const board_epoch *epoch,
                          int64_t *done, halolife_error *error)
{
    const board_plan *plan = board_get_plan(board);
    // Whole sweeps, so that what is checked is what runs without the check.
    const int64_t length = plan->halo_depth * max64(STAGE_GENERATIONS / plan->halo_depth, 1);
    const board_epoch stage = board_part_of_epoch(epoch, *done, length);
    *done += stage.generations;

    const int64_t most = windows_most(board);
    board_patch *windows = calloc(2 * most, sizeof *windows);
    const int64_t count =
        error_agree(board_comm(board), windows, error) ? windows_place(board, windows) : -1;
    board_patch *cones = count < 0 ? NULL : windows + most;
    for (int64_t i = 0; i < count; i++) {
        cones[i] = windows_around(plan, windows[i], stage.generations);
        patch_fetch(&cones[i], board, reader);
    }
    for (int64_t i = 0; i < count; i++)
        if (cones[i].cells) blocks_advance(cones[i].cells, stage.generations, INT64_MAX);
    const bool ok = cones ? finish_stage(board, reader, &stage, cones, windows, count, error)
                          : refuse_memory(error);
    free(windows);
    return ok;
}

bool verify_advance(life_board *board, const board_epoch *epoch, verify_scope *scope,
                    halolife_error *error)
{
    live_reader *reader = gather_open(board, error);
    bool ok = reader, whole = true;
    for (int64_t done = 0; ok && done < epoch->generations;) {
        whole = whole &&
                (scope->most_alive == INT64_MAX || board_count_stored(board) <= scope->most_alive);
        scope->used_windows |= !whole;
        ok = (whole ? check_board : check_windows)(board, reader, epoch, &done, error);
    }
    free(reader);
    return ok;
}
