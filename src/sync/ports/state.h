// The ports' data, which create.c sets up and exchange.c uses.
#pragma once

#include "sync/ports/ports.h"
#include "sync/ports/transport.h"

// An asset's lists of inputs and outputs are used only by its own thread.

typedef struct port_input {
    alignas(CACHE_LINES) struct port_input *next;
    sample_ring *ring;
    void *value;
    int64_t delay;
    bool remote;
    int64_t known; // the ring's count when it was last looked at
    bool closed;   // whether the ring was closed then
} port_input;

typedef struct port_output {
    struct port_output *next;
    sample_ring *ring;
    const void *value;
} port_output;

typedef struct {
    port_input *inputs;
    port_output *outputs;
    bool has_remote_reader; // another rank reads one of its outputs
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
