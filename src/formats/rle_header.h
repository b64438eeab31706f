// The comments that make an RLE file a checkpoint, as docs/reference/snapshots.md defines them.
#pragma once

#include "base/error.h"
#include "formats/metadata.h"

enum { RLE_CHECKPOINT_VERSION = 1, RLE_HEADER_SIZE = 512 };

// Writes all lines before the runs, for live cells in a box. Only a checkpoint states `digest`.
void rle_header_text(const life_metadata *metadata, int64_t left, int64_t top, int64_t cols,
                     int64_t rows, uint64_t digest, char text[RLE_HEADER_SIZE]);

// What has been read of a file's header so far. Starts zeroed.
typedef struct {
    bool is_checkpoint; // at least one line of a checkpoint was found
    int64_t version;
    run_origin origin;
    uint64_t digest, check;
    char checked[RLE_HEADER_SIZE]; // the lines that the check covers
} rle_header;

// Both take a line without its end: the first #CXRLE and the size, and the second any other
// comment. The second refuses a checkpoint of a later format version.
void rle_header_add_line(rle_header *header, const char *line);
bool rle_header_add_comment(rle_header *header, const char *line, halolife_error *error);

// Call this last. Refuses a checkpoint whose lines or cells have changed.
bool rle_header_check(const rle_header *header, uint64_t digest, halolife_error *error);
