// The rule of the ports: which sample a step reads, and when one is written.
#include "base/integer.h"
#include "sync/ports/state.h"

void ports_rewind(sync_ports *ports)
{
    for (int i = 0; i < ports->ring_count; i++) ring_empty(&ports->rings[i]);
    for (int i = 0; i < ports->input_count; i++) {
        ports->inputs[i].known = 0;
        ports->inputs[i].closed = false;
    }
    for (int i = 0; i < ports->output_count; i++)
        ring_add(ports->outputs[i].ring, ports->outputs[i].value);
    if (ports->transport) transport_rewind(ports->transport);
}

bool ports_read(sync_ports *ports, int asset, int64_t time)
{
    for (port_input *input = ports->assets[asset].inputs; input; input = input->next) {
        sample_ring *ring = input->ring;
        const int64_t sample = max64(time - input->delay, 0) / ring->step;
        if (sample >= input->known && !input->closed) {
            if (!clock_await(ports->clock, asset, &ring->added, sample + 1, input->remote,
                             LANE_INPUT_WAIT))
                return false;
            input->known = ring_count(ring, &input->closed);
            assert(input->known - sample <= ring->slots);
        }
        memcpy(input->value, ring_slot(ring, min64(sample, input->known - 1)), ring->size);
    }
    return true;
}

void ports_write(sync_ports *ports, int asset)
{
    const asset_ports *own = &ports->assets[asset];
    for (const port_output *output = own->outputs; output; output = output->next)
        ring_add(output->ring, output->value);
    if (own->has_remote_reader) transport_try(ports->transport);
}

void ports_close(sync_ports *ports, int asset)
{
    for (const port_output *output = ports->assets[asset].outputs; output; output = output->next)
        ring_close(output->ring);
}
