// The ports and connections that each rank declares, joined into one checked list for the job.
#pragma once

#include "base/mpi/ranks.h"
#include "base/os/pool.h"

#include <halolife/sync.h>

typedef enum { WIRING_OUTPUT, WIRING_INPUT, WIRING_CONNECTION } wiring_kind;

typedef char wiring_name[HALOLIFE_SYNC_MAX_NAME + 1];

typedef struct {
    wiring_kind kind;
    wiring_name name; // of a connection: its input's

    // Of a port. The index and the pointer hold on its own rank.
    int rank, asset;
    void *value;
    size_t size;
    int64_t step;
    wiring_name type;

    // Of a connection.
    wiring_name from;
    int64_t delay;
} wiring_entry;

// Starts zeroed.
typedef struct {
    wiring_entry *entries;
    int count;
    memory_pool pool;
    halolife_error mistake; // the first that was declared
} wiring_list;

// These record an invalid declaration in `mistake`. `step` is 0 if there is no such asset.
void wiring_add_port(wiring_list *list, wiring_kind kind, int asset, int64_t step, const char *name,
                     const char *type, void *value, size_t size);
void wiring_add_connection(wiring_list *list, const char *from, const char *to, int64_t delay);

// Refuses whatever has been added since the list was cleared.
bool wiring_check_empty(const wiring_list *list, halolife_error *error);
void wiring_clear(wiring_list *list);

typedef struct {
    const wiring_entry *output, *input;
    int64_t delay;
} wire;

// The job's connections, the same on all ranks, sorted by output and then by the input's rank.
typedef struct {
    wiring_entry *entries;
    wire *wires;
    int count; // of wires
    memory_pool pool;
} wiring;

// Collective. Fails on all ranks or none. The caller frees the job's pool either way.
bool wiring_join(MPI_Comm comm, const wiring_list *list, wiring *job, halolife_error *error);
