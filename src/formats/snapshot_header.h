// The header of a snapshot: a binary PBM whose comments describe the run.
#pragma once

#include "formats/metadata.h"

enum { SNAPSHOT_VERSION = 1, SNAPSHOT_HEADER_SIZE = 512 };

typedef struct {
    int version; // 0: a PBM without our comments, of which only the size is known
    life_metadata metadata;
    uint64_t digest;
    int64_t raster_offset; // in the file
    unsigned fields_seen;  // for snapshot_header_finish
    uint64_t check;        // likewise
} snapshot_header;

// Writes the text before the raster. Returns its length, which doesn't depend on the digest.
int snapshot_header_text(const snapshot_header *header, char text[SNAPSHOT_HEADER_SIZE]);

// Parses one header comment, without its '#' and line end. Other programs' comments are ignored.
// Start from a zeroed header, set its metadata's size, and end with snapshot_header_finish.
bool snapshot_header_comment(snapshot_header *header, const char *comment, halolife_error *error);

// Refuses a header with some of our comments missing or altered; fills in a plain PBM's defaults.
bool snapshot_header_finish(snapshot_header *header, halolife_error *error);

// Refuses cells that don't give the header's digest. A plain PBM has none, so any will do.
bool snapshot_check_digest(const char *path, const snapshot_header *header, uint64_t digest,
                           halolife_error *error);
