// A run is checked in stages. Before each, a window's light cone is copied from the board; the
// reference advances the copy, and afterwards the window must equal the board. Short stages keep
// the cones narrow, so the cost is linear in the generations however long the run is.
#include "life/verify.h"

#include "base/integer.h"
#include "base/ranks.h"
#include "life/band.h"
#include "life/patch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

enum { WINDOW_SIDE = 48, STAGE_GENERATIONS = 128, RANDOM_WINDOWS = 4, LIVE_WINDOWS = 4 };
static const double MAX_WHOLE_CELLS = 1 << 23, MAX_WHOLE_UPDATES = 1e10;

typedef struct {
    board_patch window, cone;
} window_check;

// What only a rank knows about where its windows belong.
typedef struct {
    int strips, live_count;
    int64_t live[LIVE_WINDOWS][2]; // row and column
} rank_targets;

bool verify_covers_board(const life_board *board, int64_t generations)
{
    const board_config *config = &board->facts.config;
    double cells = (double)(config->rows + 2) * (double)(config->cols + 2);
    return cells <= MAX_WHOLE_CELLS && cells * (double)generations <= MAX_WHOLE_UPDATES;
}

// The same on all ranks, and another for each stage.
static int64_t draw(const life_board *board, int64_t *draws, int64_t below)
{
    ++*draws;
    return (int64_t)(XXH3_64bits_withSeed(draws, sizeof *draws, board->generation) % below);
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

static board_patch around(const life_board *board, board_patch patch, int64_t reach)
{
    const board_config *config = &board->facts.config;
    return (board_patch){widen(patch.rows, reach, config->rows, config->torus),
                         widen(patch.cols, reach, config->cols, config->torus), patch.owner};
}

static board_patch window_at(const life_board *board, int64_t row, int64_t col, int64_t number)
{
    board_patch point = {{row, 0}, {col, 0}, (int)(number % board->facts.ranks)};
    return around(board, point, WINDOW_SIDE / 2);
}

// A live cell of the strip, searching down from `row` and along from `col`; else that very place.
static void find_life(const life_strip *strip, uint8_t *plain, int64_t *row, int64_t *col)
{
    const int64_t bytes = divide_up(strip->layout->cols, 8);
    for (int64_t y = *row; y < min64(*row + STAGE_GENERATIONS, strip->rows); y++) {
        strip_get_row(strip, y, plain);
        for (int64_t i = 0; i < bytes; i++) {
            int64_t byte = (*col / 8 + i) % bytes;
            if (!plain[byte]) continue;
            *row = y, *col = 8 * byte;
            return;
        }
    }
}

// On a sparse board all other windows would be empty. These are at the first and last live rows of
// one of this rank's strips, where skipping begins, and between them.
static void aim_at_life(const life_board *board, int64_t draws, rank_targets *targets)
{
    const int count = board->worker_count;
    for (int i = 0, first = count ? (int)draw(board, &draws, count) : 0; i < count; i++) {
        const band_worker *worker = &board->workers[(first + i) % count];
        row_range live = strip_live_rows(&worker->strip);
        if (live.first >= live.end) continue;
        for (int k = 0; k < LIVE_WINDOWS; k++) {
            int64_t row = k == 0
                              ? live.first
                              : live.end - 1 - (k > 1) * draw(board, &draws, live.end - live.first);
            int64_t col = draw(board, &draws, board->layout.cols);
            find_life(&worker->strip, worker->plain, &row, &col);
            targets->live[k][0] = worker->strip.first_row + row;
            targets->live[k][1] = col;
        }
        targets->live_count = LIVE_WINDOWS;
        return;
    }
}

static int64_t most_windows(const life_board *board)
{
    return board->job_workers + (int64_t)board->facts.ranks * LIVE_WINDOWS + 4 +
           INT64_C(2) * RANDOM_WINDOWS;
}

// Collective. At each strip's top seam, on live cells, at the corners, at random seams of panels,
// and anywhere. Returns how many.
static int64_t place_windows(const life_board *board, rank_targets *targets, window_check *checks)
{
    const board_facts *facts = &board->facts;
    const int64_t rows = facts->config.rows, cols = facts->config.cols;
    int64_t draws = 0, n = 0;
    rank_targets mine = {board->worker_count};
    aim_at_life(board, draws, &mine);
    ranks_gather(facts->comm, &mine, sizeof mine, targets);
    for (int rank = 0; rank < facts->ranks; rank++) {
        const rank_targets *of = &targets[rank];
        int64_t first = board_band_start(board, rank);
        int64_t band = board_band_start(board, rank + 1) - first;
        for (int i = 0; i < of->strips; i++, n++)
            checks[n].window = window_at(board, first + share_start(band, of->strips, i),
                                         draw(board, &draws, cols), rank);
        for (int i = 0; i < of->live_count; i++, n++)
            checks[n].window = window_at(board, of->live[i][0], of->live[i][1], rank);
    }
    for (int corner = 0; corner < 4; corner++, n++)
        checks[n].window = window_at(board, corner / 2 * rows, corner % 2 * cols, n);
    for (int i = 0; i < 2 * RANDOM_WINDOWS; i++, n++) {
        int64_t row = draw(board, &draws, rows), col = draw(board, &draws, cols);
        checks[n].window =
            window_at(board, row, i % 2 ? col : col - col % board->layout.panel_cols, n);
    }
    return n;
}

static bool compare(const life_board *board, const window_check *check, int64_t generations,
                    halolife_error *error)
{
    const board_config *config = &board->facts.config;
    const board_patch *window = &check->window, *cone = &check->cone;
    for (int64_t y = 0; y < window->rows.count; y++)
        for (int64_t x = 0; x < window->cols.count; x++) {
            int64_t row = (window->rows.first + y) % config->rows;
            int64_t col = (window->cols.first + x) % config->cols;
            uint8_t expected =
                *patch_cell(cone, (row - cone->rows.first + config->rows) % config->rows,
                            (col - cone->cols.first + config->cols) % config->cols);
            if (*patch_cell(window, y, x) != expected)
                return error_failed(error,
                                    "verification failed: from generation %" PRId64 " to %" PRId64
                                    " the reference makes row %" PRId64 ", column %" PRId64
                                    " %s, and the %s kernel doesn't",
                                    board->generation - generations, board->generation, row, col,
                                    expected ? "alive" : "dead", config->kernel);
        }
    return true;
}

static bool check_stage(life_board *board, const board_leg *stage, window_check *checks,
                        int64_t count, halolife_error *error)
{
    const board_facts *facts = &board->facts;
    uint8_t *plain = malloc(facts->row_bytes);
    bool ok = plain != NULL;
    for (int64_t i = 0; i < count; i++) {
        checks[i].cone = around(board, checks[i].window, stage->generations);
        ok = ok && patch_allocate(&checks[i].window, facts->rank) &&
             patch_allocate(&checks[i].cone, facts->rank);
    }
    ok = error_agree(facts->comm, ok || error_failed(error, "out of memory for --verify"), error);

    for (int64_t i = 0; ok && i < count; i++) patch_fetch(&checks[i].cone, board, plain);
    ok = ok && board_advance(board, stage, error);
    for (int64_t i = 0; ok && i < count; i++) patch_fetch(&checks[i].window, board, plain);
    for (int64_t i = 0; i < count; i++) {
        if (ok && checks[i].cone.cells) {
            patch_advance(&checks[i].cone, &facts->config, stage->generations);
            ok = compare(board, &checks[i], stage->generations, error);
        }
        patch_free(&checks[i].window);
        patch_free(&checks[i].cone);
    }
    free(plain);
    return error_agree(facts->comm, ok, error);
}

// The part of a leg that begins after `done` of its generations.
static board_leg stage_of(const board_leg *leg, int64_t done, int64_t length)
{
    board_leg stage = {min64(length, leg->generations - done)};
    if (!leg->census) return stage;
    int64_t counted =
        done < leg->census_first ? 0 : (done - leg->census_first) / leg->census_every + 1;
    stage.census_first = leg->census_first - done + counted * leg->census_every;
    stage.census_every = leg->census_every;
    stage.census = leg->census + counted;
    return stage;
}

bool verify_advance(life_board *board, const board_leg *leg, bool whole_board,
                    halolife_error *error)
{
    const board_facts *facts = &board->facts;
    if (whole_board) {
        window_check check = {{{0, facts->config.rows}, {0, facts->config.cols}}};
        return check_stage(board, leg, &check, 1, error);
    }
    rank_targets *targets = calloc(facts->ranks, sizeof *targets);
    window_check *checks = calloc(most_windows(board), sizeof *checks);
    bool ok = error_agree(facts->comm,
                          (targets && checks) || error_failed(error, "out of memory for --verify"),
                          error);
    // Whole sweeps, so that what is checked is what runs without the check.
    const int64_t depth = facts->config.halo_depth,
                  length = depth * max64(STAGE_GENERATIONS / depth, 1);
    for (int64_t done = 0; ok && done < leg->generations; done += length) {
        board_leg stage = stage_of(leg, done, length);
        ok = check_stage(board, &stage, checks, place_windows(board, targets, checks), error);
    }
    free(targets);
    free(checks);
    return ok;
}
