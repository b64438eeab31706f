#include "analysis/verify/patch.h"

// A patch on a torus is up to four boxes of the board.
enum { QUARTERS = 4 };

static patch_span part_of(patch_span span, int64_t size, bool wrapped)
{
    const int64_t unwrapped = min64(span.count, size - span.first);
    return wrapped ? (patch_span){0, span.count - unwrapped} : (patch_span){span.first, unwrapped};
}

static cell_box quarter_of(board_patch patch, const board_plan *plan, int quarter)
{
    const patch_span rows = part_of(patch.rows, plan->rows, quarter / 2);
    const patch_span cols = part_of(patch.cols, plan->cols, quarter % 2);
    return (cell_box){rows.first, cols.first, cols.count ? rows.count : 0, cols.count};
}

typedef struct {
    board_patch *patch;
    const board_plan *plan;
    patch_difference difference;
} patch_visit;

// Where the patch has a row or a column of the board.
static int64_t place_in(patch_span span, int64_t index, int64_t size)
{
    return index - span.first + (index < span.first ? size : 0);
}

static void visit_cells(patch_visit *visit, const live_word *words, int64_t count, bool compares)
{
    const board_patch *patch = visit->patch;
    for (int64_t i = 0, col; patch->cells && i < count; i++)
        for (live_word word = words[i]; word.cells;) {
            const int64_t y = place_in(patch->rows, word.row, visit->plan->rows);
            for (int length = live_take_run(&word, &col); length > 0; length--, col++) {
                const int64_t x = place_in(patch->cols, col, visit->plan->cols);
                if (!compares)
                    blocks_set(patch->cells, y, x);
                else if (!blocks_take(patch->cells, y, x) && !visit->difference.found)
                    visit->difference = (patch_difference){true, word.row, col, false};
            }
        }
}

static void set_words(void *context, const live_word *words, int64_t count)
{
    visit_cells(context, words, count, false);
}

static void take_words(void *context, const live_word *words, int64_t count)
{
    visit_cells(context, words, count, true);
}

void patch_fetch(board_patch *patch, const life_board *board, live_reader *reader)
{
    const board_plan *plan = board_get_plan(board);
    if (plan->rank == patch->owner)
        patch->cells = blocks_create(patch->rows.count, patch->cols.count, plan->torus, plan->rule,
                                     board_generation(board));
    for (int quarter = 0; quarter < QUARTERS; quarter++)
        gather_words(reader, quarter_of(*patch, plan, quarter), patch->owner, set_words,
                     &(patch_visit){patch, plan});
}

// Looks for a cell that the board's live ones have left in a box of the board. A patch that is a
// whole axis of a torus begins at 0, so the box doesn't wrap within the patch.
static void find_leftover(patch_visit *visit, cell_box box)
{
    const board_patch *patch = visit->patch;
    const cell_box within = {place_in(patch->rows, box.top, visit->plan->rows),
                             place_in(patch->cols, box.left, visit->plan->cols), box.rows,
                             box.cols};
    int64_t y, x;
    if (box.rows && !visit->difference.found && blocks_find(patch->cells, within, &y, &x))
        visit->difference =
            (patch_difference){true, box.top + y - within.top, box.left + x - within.left, true};
}

patch_difference patch_compare(board_patch *patch, board_patch window, const life_board *board,
                               live_reader *reader)
{
    patch_visit visit = {patch, board_get_plan(board)};
    for (int quarter = 0; quarter < QUARTERS; quarter++) {
        const cell_box box = quarter_of(window, visit.plan, quarter);
        gather_words(reader, box, patch->owner, take_words, &visit);
        if (patch->cells) find_leftover(&visit, box);
    }
    return visit.difference;
}
