// Making a board of one process, and what it says of itself.
#include "solo/board.h"

#include "io/input.h"
#include "solo/engine.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool solo_read_config(const halolife_solo_config *config, input_request *request,
                      halolife_error *error)
{
    const char *boundary = config->boundary;
    *request = (input_request){config->rows, config->cols, config->rule, boundary};
    if (boundary && strcmp(boundary, "dead") != 0 && strcmp(boundary, "torus") != 0)
        return error_invalid(error, "the boundary is dead or torus, not '%s'", boundary);
    return (min64(config->rows, config->cols) >= 0 &&
            max64(config->rows, config->cols) <= BOARD_MAX_SIDE) ||
           error_invalid(
               error, "a board has 1 to %" PRId64 " rows and columns, not %" PRId64 " x %" PRId64,
               BOARD_MAX_SIDE, config->rows, config->cols);
}

halolife_solo *solo_create(const life_metadata *metadata, board_request request,
                           halolife_error *error)
{
    life_board *engine = solo_engine_create(metadata, request, error);
    if (!engine) return NULL;
    halolife_solo *board = malloc(sizeof *board);
    if (!board) {
        solo_engine_destroy(engine);
        (void)error_no_memory(error);
        return NULL;
    }
    *board = (halolife_solo){engine, *metadata, request.threads,
                             .first_generation = metadata->generation};
    rule_name(metadata->rule, board->rule);
    return board;
}

halolife_solo *solo_finish(halolife_solo *board, bool filled, halolife_error *error)
{
    if (filled && board_check(board->engine, error)) return board;
    halolife_solo_destroy(board);
    return NULL;
}

static halolife_solo *create_blank(const halolife_solo_config *config, halolife_error *error)
{
    input_request request;
    life_metadata metadata;
    return solo_read_config(config, &request, error) &&
                   input_blank_metadata(&request, &metadata, error)
               ? solo_create(&metadata, (board_request){.threads = config->threads}, error)
               : NULL;
}

halolife_solo *halolife_solo_create(const halolife_solo_config *config, halolife_error *error)
{
    halolife_solo *board = create_blank(config, error);
    if (board) board_clear(board->engine);
    return solo_finish(board, board, error);
}

halolife_solo *halolife_solo_soup(const halolife_solo_config *config, uint64_t seed, double density,
                                  halolife_error *error)
{
    const bool ok = (density >= 0 && density <= 1) ||
                    error_invalid(error, "the density must be from 0 to 1, not %g", density);
    halolife_solo *board = ok ? create_blank(config, error) : NULL;
    if (board) board_fill_soup(board->engine, seed, density);
    return solo_finish(board, board, error);
}

void halolife_solo_destroy(halolife_solo *board)
{
    if (board) solo_engine_destroy(board->engine);
    free(board);
}

halolife_solo_facts halolife_solo_describe(const halolife_solo *board)
{
    const life_metadata *metadata = &board->metadata;
    return (halolife_solo_facts){.rows = metadata->rows,
                                 .cols = metadata->cols,
                                 .x = metadata->left,
                                 .y = metadata->top,
                                 .generation = board_generation(board->engine),
                                 .rule = board->rule,
                                 .torus = metadata->torus,
                                 .infinite = metadata->unbounded,
                                 .threads = board_get_plan(board->engine)->threads};
}

bool halolife_solo_population(const halolife_solo *board, int64_t *population,
                              halolife_error *error)
{
    *population = board_population(board->engine);
    return board_check(board->engine, error);
}

// The digest hashes dead cells too, 8,192 at a time.
bool halolife_solo_digest(const halolife_solo *board, uint64_t *digest, halolife_error *error)
{
    const life_metadata *metadata = &board->metadata;
    const double cells = (double)metadata->rows * (double)max64(metadata->cols, 8192);
    if (metadata->unbounded &&
        cells > fmax(0x1p40, 0x1p24 * (double)board_population(board->engine)))
        return error_invalid(
            error, "a nearly empty board of %" PRId64 " x %" PRId64 " is too vast for a digest",
            metadata->rows, metadata->cols);
    *digest = board_digest(board->engine);
    return board_check(board->engine, error);
}
