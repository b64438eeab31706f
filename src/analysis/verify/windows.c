#include "analysis/verify/windows.h"

#include "base/mpi/ranks.h"

#include <stdlib.h>
#include <xxhash.h>

enum { WINDOW_SIDE = 48, RANDOM_WINDOWS = 4, LIVE_WINDOWS = 4, SEARCHED_ROWS = 128 };

// What only a rank knows about where its windows belong.
typedef struct {
    int64_t seam_cols, live_count;
    int64_t live[LIVE_WINDOWS][2]; // row and column
} rank_targets;

// The same on all ranks, and another for each stage.
static int64_t draw(const life_board *board, int64_t *draws, int64_t below)
{
    ++*draws;
    return (int64_t)(XXH3_64bits_withSeed(draws, sizeof *draws, board_generation(board)) % below);
}

// The indices within `reach` of a span, as far as the axis has them.
static patch_span widen(patch_span span, int64_t reach, int64_t size, bool torus)
{
    if (torus && span.count + 2 * reach < size)
        return (patch_span){(span.first - reach + size) % size, span.count + 2 * reach};
    if (torus) return (patch_span){0, size};
    int64_t first = max64(span.first - reach, 0);
    return (patch_span){first, min64(span.first + span.count + reach, size) - first};
}

board_patch windows_around(const board_plan *plan, board_patch patch, int64_t reach)
{
    return (board_patch){widen(patch.rows, reach, plan->rows, plan->torus),
                         widen(patch.cols, reach, plan->cols, plan->torus), patch.owner};
}

static board_patch window_at(const board_plan *plan, int64_t row, int64_t col, int64_t number)
{
    board_patch point = {{row, 0}, {col, 0}, (int)(number % plan->ranks)};
    return windows_around(plan, point, WINDOW_SIDE / 2);
}

// Moves `place` to a live cell, searching along and then down to the row `end`, if one is near.
// NOLINTNEXTLINE(readability-non-const-parameter): the cursor writes to it
static void find_life(const life_board *board, int64_t end, uint8_t *plain, int64_t place[2])
{
    const row_range rows = {place[0], min64(place[0] + SEARCHED_ROWS, end)};
    const row_range halves[] = {{place[1], board_get_plan(board)->cols}, {0, place[1]}};
    live_word word;
    for (int i = 0; i < 2; i++)
        if (board_read_live(board, &(live_cursor){rows, halves[i], plain}, &word, 1)) {
            place[0] = word.row;
            live_take_run(&word, &place[1]);
            return;
        }
}

// On a sparse board all other windows would be empty. These are at the first and last live rows of
// one of this rank's strips, where skipping begins, and between them.
static rank_targets aim_at_life(const life_board *board, uint8_t *plain)
{
    const board_plan *plan = board_get_plan(board);
    const row_partition *table = board_partition(board);
    const int count = partition_strips_in(table, plan->rank);
    rank_targets targets = {plan->traits.seam_cols};
    int64_t draws = 0;
    const int first = count ? (int)draw(board, &draws, count) : 0;
    for (int i = 0; i < count && targets.live_count == 0; i++) {
        row_range live =
            board_live_rows(board, table->first_strip[plan->rank] + (first + i) % count);
        for (int k = 0; range_count(live) && k < LIVE_WINDOWS; k++) {
            int64_t *place = targets.live[targets.live_count++];
            place[0] = k == 0 ? live.first
                              : live.end - 1 - (k > 1) * draw(board, &draws, range_count(live));
            place[1] = draw(board, &draws, plan->cols);
            find_life(board, live.end, plain, place);
        }
    }
    return targets;
}

int64_t windows_most(const life_board *board)
{
    const row_partition *table = board_partition(board);
    return table->strips + (int64_t)table->ranks * LIVE_WINDOWS + 4 + INT64_C(2) * RANDOM_WINDOWS;
}

static int64_t place(const life_board *board, const rank_targets *targets, board_patch *windows)
{
    const board_plan *plan = board_get_plan(board);
    const row_partition *table = board_partition(board);
    int64_t draws = 0, n = 0;
    for (int rank = 0; rank < plan->ranks; rank++) {
        for (int strip = table->first_strip[rank]; strip < table->first_strip[rank + 1]; strip++)
            windows[n++] = window_at(plan, partition_strip(table, strip).first,
                                     draw(board, &draws, plan->cols), rank);
        const rank_targets *of = &targets[rank];
        for (int i = 0; i < of->live_count; i++)
            windows[n++] = window_at(plan, of->live[i][0], of->live[i][1], rank);
    }
    for (int corner = 0; corner < 4; corner++, n++)
        windows[n] = window_at(plan, corner / 2 * plan->rows, corner % 2 * plan->cols, n);
    for (int i = 0; i < 2 * RANDOM_WINDOWS; i++, n++) {
        const int64_t row = draw(board, &draws, plan->rows), col = draw(board, &draws, plan->cols);
        const int holder = partition_rank_of(table, partition_strip_of(table, row));
        windows[n] = window_at(plan, row, i % 2 ? col : col - col % targets[holder].seam_cols, n);
    }
    return n;
}

int64_t windows_place(const life_board *board, board_patch *windows)
{
    const board_plan *plan = board_get_plan(board);
    rank_targets *targets = calloc(plan->ranks, sizeof *targets);
    uint8_t *plain = malloc(edge_plain_bytes(plan->cols));
    int64_t count = -1;
    if (error_agree(board_comm(board), targets && plain, &(halolife_error){HALOLIFE_OK})) {
        const rank_targets mine = aim_at_life(board, plain);
        ranks_gather(board_comm(board), &mine, sizeof mine, targets);
        count = place(board, targets, windows);
    }
    free(targets);
    free(plain);
    return count;
}
