// Connections as ports. All that go from one asset to another with one delay share a port.
#pragma once

#include "cosim/instance.h"

// One that can't deadlock, and that doesn't take much memory for large arrays.
int64_t links_default_delay(const cosim_system *system, int64_t core_step);

// Gives this rank's instances their bundles, and declares those as ports.
bool links_declare(const cosim_system *system, cosim_instance *const *instance_of, halolife_sync *sync,
                   memory_pool *pool, halolife_error *error);
