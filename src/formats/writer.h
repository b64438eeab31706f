// The encoders of RLE, .cells and PNG. The caller looks for write errors on the stream afterwards.
#pragma once

#include "formats/metadata.h"

#include <stdio.h>

enum { RLE_LINE_COLUMNS = 70, PICTURE_MAX_SIDE = 2048 };

// Set the fields up to `digest`, and zero the rest.
typedef struct {
    FILE *stream;
    const life_metadata *metadata; // NULL makes write_cells draw a bare, full rectangle
    int64_t top, left, rows, cols; // the part of the board to write
    uint64_t digest;               // of the live cells, for an RLE checkpoint
    int64_t row, col;              // where the text has got to
    bool failed;
    int length; // of RLE's unfinished line
    char line[RLE_LINE_COLUMNS + 1];
} text_writer;

typedef struct {
    void (*begin)(text_writer *text);
    // Takes the runs of live cells in reading order, counted from `top` and `left`. False means
    // that the stream has failed.
    bool (*run)(void *text, int64_t row, int64_t col, int64_t count);
    void (*end)(text_writer *text);
} text_format;

extern const text_format write_rle, write_cells;

// A picture shows square blocks of cells, each in a shade for its density.
typedef struct {
    int64_t rows, cols;    // in cells
    int shift;             // a block's side is 2 to this power
    int64_t height, width; // in blocks, up to PICTURE_MAX_SIDE
    int64_t zoom;          // pixels along a block's side
} picture_layout;

// `pixels` is the most along a side, up to PICTURE_MAX_SIDE, or 0 for what suits the cells.
picture_layout picture_lay_out(int64_t rows, int64_t cols, int64_t pixels);

// Paints one row of blocks, given their live cells, or their dead ones if `flipped`. `pixels` has a
// byte for each pixel.
void picture_paint_row(const picture_layout *layout, int64_t y, const int64_t *counts, bool flipped,
                       uint8_t *pixels);

// The picture states the region that it shows, if one is given.
bool write_png(FILE *stream, const picture_layout *layout, const uint8_t *pixels,
               life_region region, halolife_error *error);

// The region that a picture states. It is zeroed if there is none, or the file can't be read.
life_region picture_read_region(const char *path);
