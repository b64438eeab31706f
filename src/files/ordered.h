// A text that all ranks and threads make in blocks, and write in order to one file.
#pragma once

#include "base/mpi/ranks.h"

#include <stdint.h>
#include <stdio.h>

typedef struct {
    const char *header;
    int64_t blocks, block_bytes; // the second is the most in one
    // Gives the block's bytes, or -1 if it fails. Several threads call it at once.
    int64_t (*make)(const void *context, int64_t block, char *text, halolife_error *error);
    const void *context;
} ordered_text;

// Collective. Replaces the file, as replace.h does. Or, if there is a stream, rank 0 puts it all
// there.
bool ordered_write(MPI_Comm comm, const char *path, FILE *out, const ordered_text *text,
                   int threads, halolife_error *error);
