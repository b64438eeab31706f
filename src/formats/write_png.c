// A picture of cells, or on a large board of their density in square blocks.
#include "base/error.h"
#include "base/integer.h"
#include "formats/writer.h"

#include <math.h>
#include <png.h>
#include <string.h>

enum { MAGNIFIED_SIDE = 512, SHADES = 256, FAST_COMPRESSION = 3 };

picture_layout picture_lay_out(int64_t rows, int64_t cols, int64_t pixels)
{
    const int64_t side = max64(rows, cols);
    int shift = 0;
    while (side > (pixels ? pixels : PICTURE_MAX_SIDE) << shift) shift++;
    return (picture_layout){.rows = rows,
                            .cols = cols,
                            .shift = shift,
                            .height = ((rows - 1) >> shift) + 1,
                            .width = ((cols - 1) >> shift) + 1,
                            .zoom = max64(1, (pixels ? pixels : MAGNIFIED_SIDE) / side)};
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
static void make_palette(png_color palette[SHADES])
{
    static const uint8_t ramp[][3] = {
        {58, 104, 200}, {40, 164, 196}, {128, 212, 150}, {250, 222, 110}, {255, 248, 226}};
    enum { SPANS = sizeof ramp / sizeof *ramp - 1, STEPS = SHADES - 2 };
    palette[0] = (png_color){10, 14, 28};
    for (int step = 0; step <= STEPS; step++) {
        int span = (int)min64(step * SPANS / STEPS, SPANS - 1), part = step * SPANS - span * STEPS;
        uint8_t mixed[3];
        for (int c = 0; c < 3; c++)
            mixed[c] = (ramp[span][c] * (STEPS - part) + ramp[span + 1][c] * part) / STEPS;
        palette[1 + step] = (png_color){mixed[0], mixed[1], mixed[2]};
    }
}

static void give_up(png_struct *png, const char *message)
{
    error_set(png_get_error_ptr(png), HALOLIFE_FAILED, "can't make a PNG picture: %s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_struct *png, const char *message)
{
    (void)png, (void)message;
}

static void encode(png_struct *png, png_info *info, const picture_layout *layout,
                   const uint8_t *pixels, life_region region)
{
    const int64_t width = layout->width * layout->zoom, height = layout->height * layout->zoom;
    png_set_IHDR(png, info, width, height, 8, PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_color palette[SHADES];
    make_palette(palette);
    png_set_PLTE(png, info, palette, SHADES);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    region_string shown = region_text(region);
    if (region.width)
        png_set_text(png, info,
                     &(png_text){PNG_TEXT_COMPRESSION_NONE, (char[]){REGION_LABEL}, shown.text}, 1);
    png_set_compression_level(png, FAST_COMPRESSION);
    png_write_info(png, info);
    for (int64_t y = 0; y < height; y++) png_write_row(png, pixels + y * width);
    png_write_end(png, info);
}

static bool try_to_encode(png_struct *png, png_info *info, const picture_layout *layout,
                          const uint8_t *pixels, const life_region *region)
{
    if (setjmp(png_jmpbuf(png))) return false;
    encode(png, info, layout, pixels, *region);
    return true;
}

bool write_png(FILE *stream, const picture_layout *layout, const uint8_t *pixels,
               life_region region, halolife_error *error)
{
    png_struct *png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, error, give_up, ignore_warning);
    png_info *info = png_create_info_struct(png);
    png_init_io(png, stream);
    const bool ok =
        info ? try_to_encode(png, info, layout, pixels, &region) : error_no_memory(error);
    png_destroy_write_struct(&png, &info);
    return ok;
}

static bool try_to_read_header(png_struct *png, png_info *info)
{
    if (setjmp(png_jmpbuf(png))) return false;
    png_read_info(png, info);
    return true;
}

life_region picture_read_region(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file) return (life_region){0};
    halolife_error ignored;
    png_struct *png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &ignored, give_up, ignore_warning);
    png_info *info = png_create_info_struct(png);
    png_init_io(png, file);
    png_text *texts = NULL;
    const int count =
        info && try_to_read_header(png, info) ? png_get_text(png, info, &texts, NULL) : 0;
    life_region region;
    bool found = false;
    for (int i = 0; i < count && !found; i++)
        found = strcmp(texts[i].key, REGION_LABEL) == 0 && region_parse(texts[i].text, &region);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    return found ? region : (life_region){0};
}
