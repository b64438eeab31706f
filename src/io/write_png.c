// A picture of the board: its cells, or on a large board their density in square blocks.
#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "io/writer.h"
#include "life/gather.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PIXELS = 2048, MAGNIFIED_PIXELS = 512, SHADES = 256 };

typedef struct {
    cell_box view;         // holds every live cell
    int shift;             // a block's side is 2 to this power
    int64_t height, width; // in blocks
    int64_t zoom;          // pixels along a block's side
} picture_layout;

// Collective. Most of a board for the infinite plane is only room to grow, and is left out.
static bool choose_view(const life_board *board, const life_metadata *metadata, cell_box *view,
                        halolife_error *error)
{
    cell_box live = {0};
    if (metadata->unbounded && !gather_live_box(board, &live, error)) return false;
    *view = (cell_box){.rows = metadata->rows, .cols = metadata->cols};
    if (live.rows == 0) return true;
    int64_t margin = 1 + max64(live.rows, live.cols) / 32;
    view->top = max64(0, live.top - margin);
    view->left = max64(0, live.left - margin);
    view->rows = min64(metadata->rows, live.top + live.rows + margin) - view->top;
    view->cols = min64(metadata->cols, live.left + live.cols + margin) - view->left;
    return true;
}

static picture_layout lay_out(cell_box view)
{
    int64_t side = max64(view.rows, view.cols);
    int shift = 0;
    while (side > (int64_t)MAX_PIXELS << shift) shift++;
    return (picture_layout){.view = view,
                            .shift = shift,
                            .height = ((view.rows - 1) >> shift) + 1,
                            .width = ((view.cols - 1) >> shift) + 1,
                            .zoom = max64(1, MAGNIFIED_PIXELS / side)};
}

// The rows of blocks that a rank's band reaches into.
typedef struct {
    int64_t first, count;
} block_rows;

static block_rows band_blocks(const picture_layout *layout, const life_board *board, int rank)
{
    const row_range band = partition_band(board_partition(board), rank);
    int64_t start = max64(band.first - layout->view.top, 0);
    int64_t end = min64(band.end - layout->view.top, layout->view.rows);
    int64_t first = start >> layout->shift;
    return (block_rows){first, end > start ? ((end - 1) >> layout->shift) + 1 - first : 0};
}

typedef struct {
    const picture_layout *layout;
    int64_t first; // row of blocks
    uint32_t *counts;
} band_counts;

// A count stops at its maximum, which takes a band of a terabyte to reach.
static void count_words(void *context, const live_word *words, int64_t count)
{
    const band_counts *band = context;
    const picture_layout layout = *band->layout;
    const int64_t side = INT64_C(1) << layout.shift;
    for (const live_word *word = words; word < words + count; word++) {
        const int64_t y = (word->row - layout.view.top) >> layout.shift;
        uint32_t *counts = band->counts + (y - band->first) * layout.width;
        const int64_t left = word->col - layout.view.left;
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

// Collective. Counts the live cells of this rank's band in each block of its rows of blocks.
static bool count_band(const life_board *board, band_counts band, halolife_error *error)
{
    live_reader *reader = gather_open(board, error);
    if (!reader) return false;
    gather_own_words(reader, band.layout->view, count_words, &band);
    free(reader);
    return true;
}

// The scale is fixed, so that the frames of a film compare. It spreads out the low densities at
// which Life settles, and only an empty block gets shade 0.
static uint8_t shade(int64_t live, int64_t cells)
{
    if (live == 0) return 0;
    if (live == cells) return SHADES - 1;
    return (uint8_t)(1 + (SHADES - 2) * sqrt((double)live / (double)cells));
}

// Blocks at the right and bottom edges can be smaller.
static int64_t block_side(const picture_layout *layout, int64_t index, int64_t cells)
{
    return min64(INT64_C(1) << layout->shift, cells - (index << layout->shift));
}

static void paint_row(const picture_layout *layout, int64_t y, const int64_t *live, uint8_t *pixels)
{
    int64_t zoom = layout->zoom, stride = layout->width * zoom;
    uint8_t *line = pixels + y * zoom * stride;
    for (int64_t x = 0; x < layout->width; x++) {
        int64_t cells =
            block_side(layout, y, layout->view.rows) * block_side(layout, x, layout->view.cols);
        memset(line + x * zoom, shade(live[x], cells), zoom);
    }
    for (int64_t copy = 1; copy < zoom; copy++) memcpy(line + copy * stride, line, stride);
}

// `counts` begins as rank 0's own. A row that several bands share is painted again as each adds
// to it.
static void paint(const picture_layout *layout, const life_board *board, uint32_t *counts,
                  uint8_t *pixels)
{
    int64_t live[MAX_PIXELS] = {0}, current = 0;
    for (int rank = 0; rank < board_describe(board)->ranks; rank++) {
        block_rows band = band_blocks(layout, board, rank);
        if (rank > 0)
            ranks_receive(board_describe(board)->comm, counts,
                          (int)(band.count * layout->width * sizeof *counts), rank, BOARD_FILE_TAG);
        for (int64_t y = band.first; y < band.first + band.count; y++) {
            if (y != current) memset(live, 0, sizeof live);
            current = y;
            for (int64_t x = 0; x < layout->width; x++)
                live[x] += counts[(y - band.first) * layout->width + x];
            paint_row(layout, y, live, pixels);
        }
    }
}

// Night blue for no life; then, from a blue that already stands out on it, ever lighter to cream.
static void make_palette(uint8_t palette[SHADES][3])
{
    static const uint8_t empty[3] = {10, 14, 28};
    static const uint8_t ramp[][3] = {
        {58, 104, 200}, {40, 164, 196}, {128, 212, 150}, {250, 222, 110}, {255, 248, 226}};
    enum { SPANS = sizeof ramp / sizeof *ramp - 1, STEPS = SHADES - 2 };
    memcpy(palette[0], empty, sizeof empty);
    for (int step = 0; step <= STEPS; step++) {
        int span = (int)min64(step * SPANS / STEPS, SPANS - 1), part = step * SPANS - span * STEPS;
        for (int c = 0; c < 3; c++)
            palette[1 + step][c] =
                (ramp[span][c] * (STEPS - part) + ramp[span + 1][c] * part) / STEPS;
    }
}

static bool encode(FILE *stream, const picture_layout *layout, const uint8_t *pixels,
                   halolife_error *error)
{
    uint8_t palette[SHADES][3];
    make_palette(palette);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = layout->width * layout->zoom,
                       .height = layout->height * layout->zoom,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .flags = PNG_IMAGE_FLAG_FAST,
                       .colormap_entries = SHADES};
    return png_image_write_to_stdio(&image, stream, 0, pixels, 0, palette) ||
           error_failed(error, "can't make a PNG picture: %s", image.message);
}

bool write_png(FILE *stream, const life_board *board, const life_metadata *metadata,
               halolife_error *error)
{
    const board_facts *facts = board_describe(board);
    cell_box view;
    if (!choose_view(board, metadata, &view, error)) return false;
    picture_layout layout = lay_out(view);
    block_rows band = band_blocks(&layout, board, facts->rank);
    bool paints = facts->rank == 0;
    uint32_t *counts = calloc(layout.height * layout.width, sizeof *counts); // mostly never touched
    uint8_t *pixels =
        paints ? malloc(layout.height * layout.width * layout.zoom * layout.zoom) : NULL;
    bool ok = (counts && (pixels || !paints)) || error_failed(error, "out of memory for a picture");
    ok = error_agree(facts->comm, ok, error) &&
         count_band(board, (band_counts){&layout, band.first, counts}, error);
    if (ok && paints)
        paint(&layout, board, counts, pixels);
    else if (ok)
        ranks_hand_over(facts->comm, counts, (int)(band.count * layout.width * sizeof *counts), 0,
                        BOARD_FILE_TAG);
    ok = ok && (!paints || encode(stream, &layout, pixels, error));
    free(counts);
    free(pixels);
    return ok;
}

double write_png_bytes(const life_metadata *metadata)
{
    const picture_layout layout =
        lay_out((cell_box){.rows = metadata->rows, .cols = metadata->cols});
    const int64_t block_bytes = (int64_t)sizeof(uint32_t) + layout.zoom * layout.zoom;
    return (double)(layout.height * layout.width * block_bytes);
}
