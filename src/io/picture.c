#include "io/picture.h"

#include "base/mpi/ranks.h"
#include "io/view.h"
#include "life/gather.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const life_board *board;
    cell_box view; // may reach beyond the board, on the plane
    picture_layout layout;
    row_range blocks; // the rows of blocks that `counts` holds
    uint32_t *counts; // the live cells of one band in each block
} board_picture;

// Collective. Most of a board for the infinite plane is only room to grow, and is left out.
static bool choose_view(const life_board *board, const life_metadata *metadata, cell_box *view,
                        halolife_error *error)
{
    *view = view_box(metadata);
    if (!metadata->unbounded || metadata->region.width) return true;
    cell_box live;
    if (!gather_live_box(board, &live, error)) return false;
    const int64_t margin = 1 + max64(live.rows, live.cols) / 32;
    const cell_box around = {live.top - margin, live.left - margin, live.rows + 2 * margin,
                             live.cols + 2 * margin};
    if (live.rows) *view = box_overlap(around, *view);
    return true;
}

// Sets `blocks` to the rows of blocks that a rank's band reaches into. Returns their counts' bytes.
static int select_band(board_picture *picture, int rank)
{
    const row_range band = partition_band(board_partition(picture->board), rank);
    const int64_t start = max64(band.first - picture->view.top, 0);
    const int64_t end = min64(band.end - picture->view.top, picture->view.rows);
    const int shift = picture->layout.shift;
    picture->blocks = (row_range){start >> shift, end > start ? ((end - 1) >> shift) + 1 : 0};
    return (int)(range_count(picture->blocks) * picture->layout.width * sizeof *picture->counts);
}

// A count stops at its maximum, which takes a band of a terabyte to reach.
static void count_words(void *context, const live_word *words, int64_t count)
{
    const board_picture picture = *(board_picture *)context;
    const picture_layout layout = picture.layout;
    const int64_t side = INT64_C(1) << layout.shift;
    for (const live_word *word = words; word < words + count; word++) {
        const int64_t y = (word->row - picture.view.top) >> layout.shift;
        uint32_t *counts = picture.counts + (y - picture.blocks.first) * layout.width;
        const int64_t left = word->col - picture.view.left;
        uint64_t cells = word->cells << max64(0, -left);
        for (int64_t col = max64(0, left), step; cells; col += step) {
            step = min64(64, side - (col & (side - 1)));
            uint32_t *alive = &counts[col >> layout.shift];
            *alive =
                min64(UINT32_MAX, (int64_t)*alive + __builtin_popcountll(cells >> (64 - step)));
            cells = cells << (step - 1) << 1;
        }
    }
}

// On rank 0, whose own counts come first. A row of blocks that several bands share is painted again
// as each adds to it.
static void receive_and_paint(board_picture *picture, uint8_t *pixels)
{
    const board_plan *plan = board_get_plan(picture->board);
    int64_t live[PICTURE_MAX_SIDE] = {0}, current = 0;
    for (int rank = 0; rank < plan->ranks; rank++) {
        const int bytes = select_band(picture, rank);
        if (rank > 0)
            ranks_receive(board_comm(picture->board), picture->counts, bytes, rank, BOARD_FILE_TAG);
        const uint32_t *count = picture->counts;
        for (int64_t y = picture->blocks.first; y < picture->blocks.end; y++) {
            if (y != current) memset(live, 0, sizeof live);
            current = y;
            for (int64_t x = 0; x < picture->layout.width; x++) live[x] += *count++;
            picture_paint_row(&picture->layout, y, live, board_is_flipped(picture->board), pixels);
        }
    }
}

bool picture_write(FILE *stream, const life_board *board, const life_metadata *metadata,
                   halolife_error *error)
{
    const board_plan *plan = board_get_plan(board);
    board_picture picture = {board};
    if (!choose_view(board, metadata, &picture.view, error)) return false;
    const picture_layout layout =
        picture_lay_out(picture.view.rows, picture.view.cols, metadata->picture_side);
    const int64_t blocks = layout.height * layout.width;
    const bool paints = plan->rank == 0;
    picture.layout = layout;
    picture.counts = calloc(blocks, sizeof *picture.counts); // most of it is never touched
    // Rows beyond the board are never painted, and stay empty.
    uint8_t *pixels = paints ? calloc(blocks, layout.zoom * layout.zoom) : NULL;
    bool ok = (picture.counts && (pixels || !paints)) ||
              error_failed(error, "out of memory for a picture");
    live_reader *reader =
        error_agree(board_comm(board), ok, error) ? gather_open(board, error) : NULL;
    if (reader) {
        const int bytes = select_band(&picture, plan->rank);
        gather_own_words(reader, picture.view, count_words, &picture);
        if (paints)
            receive_and_paint(&picture, pixels);
        else
            ranks_send_synchronous(board_comm(board), picture.counts, bytes, 0, BOARD_FILE_TAG);
    }
    const bool is_part = metadata->unbounded || metadata->region.width;
    const life_region shown = is_part ? view_region(metadata, picture.view) : (life_region){0};
    ok = reader && (!paints || write_png(stream, &layout, pixels, shown, error));
    free(reader);
    free(picture.counts);
    free(pixels);
    return ok;
}

double picture_bytes(const life_metadata *metadata)
{
    const cell_box view = view_box(metadata);
    const picture_layout layout = picture_lay_out(view.rows, view.cols, metadata->picture_side);
    const int64_t block_bytes = (int64_t)sizeof(uint32_t) + layout.zoom * layout.zoom;
    return (double)(layout.height * layout.width * block_bytes);
}
