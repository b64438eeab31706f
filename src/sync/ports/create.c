// Turning the job's wiring into this rank's rings and routes.
#include "base/integer.h"
#include "base/mpi/memory.h"
#include "base/mpi/ranks.h"
#include "sync/config.h"
#include "sync/ports/state.h"

#include <inttypes.h>
#include <stdio.h>

enum { NEGLIGIBLE_BYTES = 1 << 20 }; // a rank that needs less isn't blamed for a lack of memory

typedef struct {
    sync_ports *ports;
    const clock_config *clock;
    int rank;
    int64_t horizon;
    transport_route *routes;
    int route_count;
    double bytes, largest_bytes;
    char largest[HALOLIFE_SYNC_MAX_NAME + 200]; // in words, for a refusal
} port_layout;

// `lead` is how far past a reader's time its writer's step can end. A classic step only has to
// begin before the core, and a reader with no step left in this run stays up to one step behind.
int64_t ports_slots(const clock_config *clock, int64_t writer_step, int64_t reader_step,
                    int64_t delay, int64_t horizon)
{
    const int64_t lead = clock->classic
                             ? max64(clock->max_delay + clock->core_step + writer_step, reader_step)
                             : clock->max_delay;
    return min64(divide_up(lead + delay, writer_step), horizon / writer_step) + 1;
}

static void add_input(sync_ports *ports, const wire *link, sample_ring *ring)
{
    asset_ports *reader = &ports->assets[link->input->asset];
    port_input *input = &ports->inputs[ports->input_count++];
    *input = (port_input){reader->inputs, ring, link->input->value, link->delay,
                          .remote = link->output->rank != link->input->rank};
    reader->inputs = input;
}

static void add_output(sync_ports *ports, const wiring_entry *port, sample_ring *ring)
{
    asset_ports *writer = &ports->assets[port->asset];
    port_output *output = &ports->outputs[ports->output_count++];
    *output = (port_output){writer->outputs, ring, port->value};
    writer->outputs = output;
}

static void count_memory(port_layout *layout, const sample_ring *ring, const char *name)
{
    const double bytes = (double)ring->slots * (double)ring->size;
    layout->bytes += bytes;
    if (bytes <= layout->largest_bytes) return;
    layout->largest_bytes = bytes;
    snprintf(layout->largest, sizeof layout->largest,
             "keeping %" PRId64 " samples of %s, for its delay and a max delay of %.24s,",
             ring->slots, name, config_time(layout->clock, layout->clock->max_delay).text);
}

// Takes the wires of one output. The output gets a ring on its own rank, and on each that reads it.
static void add_ring(port_layout *layout, const wire *first, const wire *end)
{
    sync_ports *ports = layout->ports;
    const wiring_entry *output = first->output;
    const bool own = output->rank == layout->rank;
    sample_ring *ring = &ports->rings[ports->ring_count];
    int64_t slots = 0;
    for (const wire *link = first; link < end; link++) {
        const int reader = link->input->rank;
        const bool read_here = reader == layout->rank;
        if (!own && !read_here) continue;
        // The transport is a reader with no delay.
        slots = max64(slots, ports_slots(layout->clock, output->step, link->input->step,
                                         read_here ? link->delay : 0, layout->horizon));
        if (read_here) add_input(ports, link, ring);
        if (reader == output->rank || (link > first && link[-1].input->rank == reader)) continue;
        layout->routes[layout->route_count++] =
            (transport_route){ring, own ? reader : output->rank, own};
        if (own) ports->assets[output->asset].has_remote_reader = true;
    }
    if (slots == 0) return;
    *ring = (sample_ring){.slots = slots, .step = output->step, .size = output->size};
    ports->ring_count++;
    if (own) add_output(ports, output, ring);
    count_memory(layout, ring, output->name);
}

static bool allocate(port_layout *layout, const wiring *job, halolife_error *error)
{
    size_t most = 0;
    for (const wire *link = job->wires; link < job->wires + job->count; link++)
        most += link->output->rank == layout->rank || link->input->rank == layout->rank;
    memory_pool pool = {0};
    if (!pool_fill(&pool, layout->ports, 1, error)) return false;
    sync_ports *ports = layout->ports;
    ports->pool = pool;
    return pool_fill(&ports->pool, ports->assets, layout->clock->assets, error) &&
           pool_fill(&ports->pool, ports->rings, most + 1, error) &&
           pool_fill(&ports->pool, ports->inputs, most, error) &&
           pool_fill(&ports->pool, ports->outputs, most, error) &&
           pool_fill(&ports->pool, layout->routes, most, error);
}

static bool make_rings(const port_layout *layout, halolife_error *error)
{
    MPI_Comm comm = layout->clock->comm, node = ranks_of_node(comm);
    const memory_purpose purpose = {layout->largest, "smaller delays"};
    const bool fits = memory_check(node, layout->bytes, 0, purpose, error);
    MPI_Comm_free(&node);
    if (!error_agree(comm, fits || layout->bytes < NEGLIGIBLE_BYTES, error)) return false;

    bool ok = true;
    for (int i = 0; ok && i < layout->ports->ring_count; i++) {
        sample_ring *ring = &layout->ports->rings[i];
        ok = pool_fill(&layout->ports->pool, ring->memory, ring->slots * ring->size, error) ||
             error_failed(error, "%s found no memory", layout->largest);
    }
    return error_agree(comm, ok, error);
}

static bool create_transport(const wiring *job, const port_layout *layout, halolife_error *error)
{
    bool needed = false;
    for (int i = 0; i < job->count; i++)
        needed |= job->wires[i].output->rank != job->wires[i].input->rank;
    sync_ports *ports = layout->ports;
    return !needed ||
           (ports->transport = transport_create(layout->clock->comm, layout->routes,
                                                layout->route_count, &ports->pool, error));
}

static sync_ports *build(sync_clock *clock, const wiring *job, int64_t horizon,
                         halolife_error *error)
{
    port_layout layout = {.clock = clock_settings(clock), .horizon = horizon};
    layout.rank = ranks_own(layout.clock->comm);
    bool ok = error_agree(layout.clock->comm, allocate(&layout, job, error), error);
    for (const wire *first = job->wires, *end = first; ok && end < job->wires + job->count;) {
        while (end < job->wires + job->count && end->output == first->output) end++;
        add_ring(&layout, first, end);
        first = end;
    }
    ok = ok && make_rings(&layout, error) && create_transport(job, &layout, error);
    if (!ok) {
        ports_destroy(layout.ports);
        return NULL;
    }
    layout.ports->clock = clock;
    clock_set_transport(clock, layout.ports->transport);
    return layout.ports;
}

bool ports_create(sync_clock *clock, const wiring_list *list, int64_t horizon, sync_ports **ports,
                  halolife_error *error)
{
    wiring job;
    bool ok = wiring_join(clock_settings(clock)->comm, list, &job, error);
    *ports = ok && job.count > 0 ? build(clock, &job, horizon, error) : NULL;
    pool_free(&job.pool);
    return ok && (*ports || job.count == 0);
}

void ports_destroy(sync_ports *ports)
{
    if (!ports) return;
    transport_destroy(ports->transport);
    pool_free(&ports->pool);
}
