// A picture of cells, or on a large board of their density in square blocks.
#include "base/error.h"
#include "base/integer.h"
#include "formats/writer.h"

#include <math.h>
#include <png.h>
#include <string.h>

enum { MAGNIFIED_SIDE = 512, SHADES = 256 };

picture_layout picture_lay_out(int64_t rows, int64_t cols)
{
    const int64_t side = max64(rows, cols);
    int shift = 0;
    while (side > (int64_t)PICTURE_MAX_SIDE << shift) shift++;
    return (picture_layout){.rows = rows,
                            .cols = cols,
                            .shift = shift,
                            .height = ((rows - 1) >> shift) + 1,
                            .width = ((cols - 1) >> shift) + 1,
                            .zoom = max64(1, MAGNIFIED_SIDE / side)};
}

// The scale is fixed, so that all frames of a film use the same. It spreads out the low densities
// that soups end in, and only an empty block gets shade 0.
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

void picture_paint_row(const picture_layout *layout, int64_t y, const int64_t *counts, bool flipped,
                       uint8_t *pixels)
{
    int64_t zoom = layout->zoom, stride = layout->width * zoom;
    uint8_t *line = pixels + y * zoom * stride;
    for (int64_t x = 0; x < layout->width; x++) {
        int64_t cells = block_side(layout, y, layout->rows) * block_side(layout, x, layout->cols);
        memset(line + x * zoom, shade(flipped ? cells - counts[x] : counts[x], cells), zoom);
    }
    for (int64_t copy = 1; copy < zoom; copy++) memcpy(line + copy * stride, line, stride);
}

// An empty block is dark blue. The other shades run from a clearly lighter blue up to cream.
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

bool write_png(FILE *stream, const picture_layout *layout, const uint8_t *pixels,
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
