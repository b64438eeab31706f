// A run is checked in stages. Before each, a window's light cone is copied from the board; the
// reference advances the copy, and afterwards the window must equal the board. Short stages keep
// the cones narrow, so the cost is linear in the generations however long the run is.
#include "life/verify.h"

#include "base/integer.h"
#include "life/band.h"
#include "life/patch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

enum { WINDOW_SIDE = 48, STAGE_GENERATIONS = 128, RANDOM_WINDOWS = 4, MAX_WHOLE_CELLS = 1 << 23 };
static const double MAX_WHOLE_UPDATES = 1e10;

typedef struct {
    board_patch window, cone;
} window_check;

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

static int64_t window_count(const life_board *board)
{
    return board->job_workers + 4 + INT64_C(2) * RANDOM_WINDOWS;
}

// At each strip's top seam, at the corners, at random seams of panels, and anywhere.
static void place_windows(const life_board *board, const int *strips, window_check *checks)
{
    const int64_t rows = board->facts.config.rows, cols = board->facts.config.cols;
    int64_t draws = 0, n = 0;
    for (int rank = 0; rank < board->facts.ranks; rank++) {
        int64_t first = board_band_start(board, rank),
                band = board_band_start(board, rank + 1) - first;
        for (int i = 0; i < strips[rank]; i++, n++)
            checks[n].window = window_at(board, first + share_start(band, strips[rank], i),
                                         draw(board, &draws, cols), rank);
    }
    for (int corner = 0; corner < 4; corner++, n++)
        checks[n].window = window_at(board, corner / 2 * rows, corner % 2 * cols, n);
    for (int i = 0; i < 2 * RANDOM_WINDOWS; i++, n++) {
        int64_t row = draw(board, &draws, rows), col = draw(board, &draws, cols);
        checks[n].window =
            window_at(board, row, i % 2 ? col : col - col % board->layout.panel_cols, n);
    }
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
static board_leg stage_of(const board_leg *leg, int64_t done)
{
    board_leg stage = {min64(STAGE_GENERATIONS, leg->generations - done)};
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
    int *strips = calloc(facts->ranks, sizeof *strips);
    window_check *checks = calloc(window_count(board), sizeof *checks);
    bool ok =
        error_agree(facts->comm,
                    (strips && checks) || error_failed(error, "out of memory for --verify"), error);
    if (ok) MPI_Allgather(&board->worker_count, 1, MPI_INT, strips, 1, MPI_INT, facts->comm);
    for (int64_t done = 0; ok && done < leg->generations; done += STAGE_GENERATIONS) {
        board_leg stage = stage_of(leg, done);
        place_windows(board, strips, checks);
        ok = check_stage(board, &stage, checks, window_count(board), error);
    }
    free(strips);
    free(checks);
    return ok;
}
