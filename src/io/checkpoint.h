// Checkpoints in their two formats: a snapshot of the whole board, or RLE of its live cells.
// All functions that take an error are collective.
#pragma once

#include "formats/pattern.h"
#include "life/board.h"

typedef enum { CHECKPOINT_SNAPSHOT, CHECKPOINT_RLE } checkpoint_format;

// The format in which a checkpoint of this name is written. Reading goes by its contents.
checkpoint_format checkpoint_format_for(const char *path);

// The digest that checkpoints of this format store, to identify the board that a run began with.
bool checkpoint_digest_origin(checkpoint_format format, const life_board *board,
                              const life_metadata *metadata, uint64_t *digest,
                              halolife_error *error);

// The metadata must have the origin, and no region. Replaces the file at `path` atomically.
bool checkpoint_write(const char *path, const life_board *board, const life_metadata *metadata,
                      halolife_error *error);

typedef struct {
    checkpoint_format format;
    life_metadata metadata; // RLE of the infinite plane gives it no size and no position
    pattern_facts pattern;
} checkpoint_file;

// Refuses a file that is no checkpoint, and any damage that shows without a board.
bool checkpoint_open(MPI_Comm comm, const char *path, checkpoint_file *file, halolife_error *error);

// Loads its cells onto the board that `metadata` describes. For RLE, the board must be empty.
bool checkpoint_load(const char *path, const checkpoint_file *file, const life_metadata *metadata,
                     life_board *board, halolife_error *error);
