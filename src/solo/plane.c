#include "solo/plane.h"

#include "life/gather.h"
#include "solo/engine.h"

#include <stdlib.h>

static void count_words(void *sum, const live_word *words, int64_t count)
{
    (void)words;
    *(double *)sum += (double)count;
}

// What a reader would find in a file of the board. A word of live cells counts as a tile.
static bool survey(const halolife_solo *board, cell_box *box, pattern_facts *pattern,
                   halolife_error *error)
{
    if (!gather_live_box(board->engine, box, error)) return false;
    const int64_t left = board->metadata.left + box->left, top = board->metadata.top + box->top;
    *pattern = (pattern_facts){.rule = board->metadata.rule,
                               .generation = board_generation(board->engine),
                               .positioned = true};
    if (!box->rows) return true;
    pattern->live = (pattern_box){left, top, left + box->cols, top + box->rows};
    live_reader *reader = gather_open(board->engine, error);
    if (!reader) return false;
    gather_own_words(reader, *box, count_words, &pattern->run_tiles);
    free(reader);
    return true;
}

typedef struct {
    life_board *engine;
    int64_t top, left; // of the pattern on it
} pattern_target;

static bool copy_run(void *context, int64_t row, int64_t col, int64_t count)
{
    const pattern_target *target = context;
    board_set_cells(target->engine, target->top + row, target->left + col, count);
    return true;
}

bool solo_plane_make_room(halolife_solo *board, int64_t generations, halolife_error *error)
{
    cell_box box;
    pattern_facts pattern;
    arrangement layout;
    if (!survey(board, &box, &pattern, error) ||
        !arrange_pattern("the plane", &pattern, &(parsed_request){.generations = generations},
                         &layout, error))
        return false;
    const life_metadata *metadata = &layout.metadata;
    const board_request request = {.threads = board->asked_threads,
                                   .generations = generations,
                                   .pattern_tiles = pattern_count_tiles(&pattern),
                                   .size_remark = " (sized for these generations on the plane)"};
    pattern_target target = {solo_engine_create(metadata, request, error),
                             layout.row + pattern.live.top, layout.col + pattern.live.left};
    if (!target.engine || !gather_runs(board->engine, box, copy_run, &target, error) ||
        !board_check(board->engine, error) || !board_check(target.engine, error)) {
        solo_engine_destroy(target.engine);
        return false;
    }
    solo_engine_destroy(board->engine);
    board->engine = target.engine;
    board->metadata = *metadata;
    board->epoch_generations = 0;
    // A margin that the largest side has cut short lasts one generation for each of its cells.
    if (metadata->rows >= BOARD_MAX_SIDE - 1) generations = min64(generations, target.top);
    if (metadata->cols >= BOARD_MAX_SIDE - 1) generations = min64(generations, target.left);
    board->safe_generation = metadata->generation + generations;
    return true;
}
