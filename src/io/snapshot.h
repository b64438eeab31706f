// Snapshots and checkpoints: a binary PBM whose header comments describe the run.
#pragma once

#include "formats/metadata.h"
#include "life/board.h"

enum { SNAPSHOT_VERSION = 1 };

typedef struct {
    int version; // 0: a PBM without our comments, of which only the size is known
    life_metadata metadata;
    uint64_t digest;
    int64_t raster_offset; // in the file
    unsigned fields_seen;  // for snapshot_header_finish
    uint64_t check;        // likewise
} snapshot_header;

enum { SNAPSHOT_HEADER_SIZE = 512 };

// The text before the raster. Returns its length, which doesn't depend on the digest.
int snapshot_header_text(const snapshot_header *header, char text[SNAPSHOT_HEADER_SIZE]);

// Takes in one header comment, from after its '#' to before its line end; others' are ignored.
// Start from a zeroed header, set its metadata's size, and end with snapshot_header_finish.
bool snapshot_header_comment(snapshot_header *header, const char *comment, halolife_error *error);

// Refuses a header with some of our comments missing or altered; fills in a plain PBM's defaults.
bool snapshot_header_finish(snapshot_header *header, halolife_error *error);

// Refuses cells that don't give the header's digest. A plain PBM has none, so any will do.
bool snapshot_check_digest(const char *path, const snapshot_header *header, uint64_t digest,
                           halolife_error *error);

// Collective. Refuses an uncompressed P4 file that some rank can't open, or that is cut off.
bool snapshot_check_length(MPI_Comm comm, const char *path, const snapshot_header *header,
                           halolife_error *error);

// Collective. Reads an uncompressed P4 raster onto a board of its size, each rank its own band.
// Refuses a file that is cut off or whose cells don't give the header's digest.
bool snapshot_read(const char *path, const snapshot_header *header, life_board *board,
                   halolife_error *error);

// Collective. Replaces `path` as output_write does.
bool snapshot_write(const char *path, const life_board *board, const life_metadata *metadata,
                    halolife_error *error);
