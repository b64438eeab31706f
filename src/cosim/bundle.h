// A bundle holds the values of some variables of one asset in one block, and takes one FMI call per
// type to get or set. Bundles with the same types and shapes in order have the same layout.
#pragma once

#include "cosim/system.h"
#include "fmi/proxy.h"

typedef struct cosim_bundle {
    struct cosim_bundle *next; // for its owner's use
    unsigned char *bytes;
    size_t size; // a multiple of 8, and not 0
    int group_count;
    fmi_values groups[FMI_ENUMERATION + 1];
} cosim_bundle;

// `offsets` gets where each variable's values are in the block.
cosim_bundle *bundle_make(memory_pool *pool, const cosim_variable *const *variables, size_t count,
                          size_t *offsets, halolife_error *error);

// Queues CALL_GET or CALL_SET for all of it.
void bundle_queue(const cosim_bundle *bundle, fmi_function function, fmi_proxy *proxy);

// Adds the room that those calls need, for this bundle and all that follow it in its list.
void bundle_make_room(const cosim_bundle *bundle, remote_room *room);
