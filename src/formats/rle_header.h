// The comments that make an RLE file a checkpoint, as docs/reference/snapshots.md defines them.
#pragma once

#include "base/error.h"
#include "formats/metadata.h"

enum { RLE_CHECKPOINT_VERSION = 1, RLE_HEADER_SIZE = 512 };

// All lines before the runs, for live cells in a box. Only a checkpoint has their `digest`.
void rle_header_text(const life_metadata *metadata, int64_t left, int64_t top, int64_t cols,
                     int64_t rows, uint64_t digest, char text[RLE_HEADER_SIZE]);

// What a file's lines have said of it so far. Begins as all zero.
typedef struct {
    bool is_checkpoint; // or what is left of one
    int64_t version;
    run_origin origin;
    uint64_t digest, check;
    char checked[RLE_HEADER_SIZE]; // the lines that the check covers
} rle_header;

// Each takes a line without its end. The first is for #CXRLE and the size, and the second for any
// other comment. It refuses a later version.
void rle_header_add_line(rle_header *header, const char *line);
bool rle_header_add_comment(rle_header *header, const char *line, halolife_error *error);

// At the end. Refuses a checkpoint whose lines have changed, or whose cells have another digest.
bool rle_header_check(const rle_header *header, uint64_t digest, halolife_error *error);
