// Reading a pattern from a pipe, which only rank 0 can read, and only once. Rank 0 copies it to an
// unnamed temporary file during its survey, and later broadcasts the copy to all ranks' readers.
#pragma once

#include "formats/pattern.h"

#include <mpi.h>

// Like pattern_read, for a path that pipe_is_meant accepts. Also refuses a stream that seems to
// have no end. Returns the rewound copy, for gzclose, or NULL.
gzFile stream_survey(const char *path, pattern_pass pass, pattern_facts *facts,
                     halolife_error *error);

enum { STREAM_BLOCK_BYTES = 1 << 20 };

// Set the first two fields, and zero the rest.
typedef struct {
    MPI_Comm comm;
    gzFile copy;     // on rank 0
    int used, count; // bytes of the block
    bool is_last;
    uint8_t block[STREAM_BLOCK_BYTES];
} stream_broadcast;

// A source_feed's `read`, on a stream_broadcast. It waits for the other ranks.
size_t stream_read(void *broadcast, uint8_t *bytes, size_t size);

// Collective. Receives the blocks that this rank hasn't read, so a reader may stop at any point.
void stream_finish(stream_broadcast *broadcast);
