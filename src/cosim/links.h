// A link is all connections from one asset to another with the same delay. Each link is one port.
#pragma once

#include "cosim/instance.h"

// The default max delay: large enough not to deadlock, and small enough to bound the memory.
int64_t links_default_delay(const cosim_system *system, int64_t core_step);

// Gives this rank's instances their bundles, and declares those as ports.
bool links_declare(const cosim_system *system, cosim_instance *const *instance_of,
                   halolife_sync *sync, memory_pool *pool, halolife_error *error);
