// What making the ports and using them share.
#pragma once

#include "sync/ports/transport.h"
#include "sync/ports/ports.h"

// Each list belongs to the thread of its asset.

typedef struct port_input {
    alignas(CACHE_LINES) struct port_input *next;
    sample_ring *ring;
    void *value;
    int64_t delay;
    bool remote;
    int64_t known; // the ring's count when it was last looked at
    bool closed;   // likewise
} port_input;

typedef struct port_output {
    struct port_output *next;
    sample_ring *ring;
    const void *value;
} port_output;

typedef struct {
    port_input *inputs;
    port_output *outputs;
    bool has_remote_reader; // some output of it is
} asset_ports;

struct sync_ports {
    memory_pool pool; // holds this struct too
    sync_clock *clock;
    sync_transport *transport; // NULL if no connection leaves a rank
    asset_ports *assets;
    sample_ring *rings;
    port_input *inputs;
    port_output *outputs;
    int ring_count, input_count, output_count;
};
