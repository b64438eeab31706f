// The file that holds the chunks' records until the tables are written. It is also the checkpoint.
//
// A page of text says which ensemble it is for, and each record has its own place after that. So
// any thread writes a record as soon as it is done, and one that is missing or torn shows by its
// checksum. See docs/reference/ensembles.md.
#pragma once

#include "ensemble/chunks.h"
#include "files/replace.h"

typedef struct {
    const chunk_layout *layout;
    MPI_Comm comm;
    const char *path; // for messages
    int fd;           // or -1
    bool is_scratch;
    replacement scratch;
} record_store;

// Whether there is a checkpoint with that path to resume from. Refuses one that is from another
// ensemble, or that would be overwritten. This and the next five are collective.
bool store_find(MPI_Comm comm, const chunk_layout *layout, const char *path, bool resume,
                bool *found, halolife_error *error);

// store_close is due either way. A scratch file lies beside `path`, and is removed at the end.
bool store_open_checkpoint(record_store *store, const char *path, bool found,
                           halolife_error *error);
bool store_open_scratch(record_store *store, const char *path, halolife_error *error);

// Makes the scratch file a checkpoint beside it. False if that path is taken.
bool store_keep_scratch(const record_store *store, const char *path);

// Lets each rank read what the others have written, and puts a checkpoint on the disk.
bool store_flush(record_store *store, halolife_error *error);
void store_close(record_store *store);

// Any thread may call the rest.

bool store_put(const record_store *store, const soup_chunk *chunk, uint8_t *record,
               halolife_error *error);

// Whether the record is there, and whole. If so, its points are added to the sums.
bool store_has(const record_store *store, const soup_chunk *chunk, point_sums *sums);

// Part of a record that must be there.
bool store_read(const record_store *store, const soup_chunk *chunk, int64_t at, void *bytes,
                int64_t size, halolife_error *error);
