#include "life/plan/fit.h"

#include "base/os/pages.h"
#include "base/text/number.h"
#include "life/plan/sparse.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    backend_traits traits;
    double band_bytes, tile_bytes; // the second comes on top
    memory_need need;
} rank_demand;

typedef struct {
    memory_need need;
    double pattern_bytes; // the sum of its ranks' guesses at the tiles of the one pattern
} node_demand;

double fit_more_addresses(const backend_spec *spec, const backend_traits *traits, double bytes)
{
    // A plain row for each worker, and those that files and comparisons are read through.
    if (traits->sparse_only) return (spec->strips + 3.0) * (double)edge_plain_bytes(spec->cols);
    return traits->changes_storage ? bytes : 0;
}

static rank_demand demand_of(const board_request *request, const rank_setup *setup)
{
    const double bytes_of_tile = 400; // with the overhead of a line that has few tiles
    const backend_spec *spec = &setup->spec;
    rank_demand demand = {setup_traits(setup)};
    const double bytes = demand.band_bytes = setup_host_bytes(setup, &demand.traits);
    const int64_t all_tiles = divide_up(setup->rows, TILE_SIDE) * divide_up(spec->cols, TILE_SIDE);
    if (demand.traits.sparse_only)
        demand.tile_bytes = bytes_of_tile * fmin(request->pattern_tiles, (double)all_tiles);
    else if (demand.traits.changes_storage) // a change touches half as many pages ahead as a move
        demand.tile_bytes = fmin(bytes, pages_filling_bytes(bytes, spec->strips) / 2);
    demand.need = memory_need_of(
        &setup->facts->memory, bytes + demand.tile_bytes + setup->facts->other_bytes, spec->strips);
    demand.need.more_addresses = fit_more_addresses(spec, &demand.traits, bytes);
    return demand;
}

static void add_to_node(node_demand *node, const board_request *request, const rank_setup *setup)
{
    const rank_demand own = demand_of(request, setup);
    const double copies = setup->facts->copies;
    // A band that can hold the whole pattern may get all of it, but the node holds it only once.
    const bool may_get_all = own.traits.sparse_only && sparse_is_mostly_empty(request, setup->rows);
    const double pattern_bytes = may_get_all ? own.tile_bytes : 0;
    node->pattern_bytes += copies * pattern_bytes;
    node->need.ranks += copies;
    node->need.bytes += copies * (own.need.bytes - pattern_bytes);
    node->need.more_addresses += copies * own.need.more_addresses;
    node->need.stacks += copies * own.need.stacks;
    node->need.threads += copies * own.need.threads;
}

// A driver takes some of a device's memory for each process.
static double device_room(const device_choice *device)
{
    const double share = device->info.memory_bytes / device->sharers;
    return share - fmin(share / 8, 1 << 30);
}

static bool fits_device(const rank_setup *setup, const backend_traits *traits, const char *what,
                        halolife_error *error)
{
    const device_choice *device = setup->spec.device;
    if (!device || setup->rows == 0) return true;
    const double bytes = setup_device_bytes(setup, traits);
    if (bytes > device_room(device))
        return error_invalid(error,
                             "%s needs %s on %s, which has room for %s%s; use more devices or a "
                             "smaller board",
                             what, number_of_bytes(bytes).text, device->label,
                             number_of_bytes(device_room(device)).text,
                             device->sharers > 1 ? " from each rank that shares it" : "");
    return setup->rows <= traits->device.most_rows ||
           error_invalid(error,
                         "%s has %" PRId64 " rows for %s, which holds only %" PRId64
                         " in one piece; use more ranks, which may share it",
                         what, setup->rows, device->label, traits->device.most_rows);
}

// The largest band that the balance may give a rank. It must fit the spare memory, and keep to the
// memory bound if the first band does.
static int64_t most_rows(const rank_setup *setup, const rank_demand *demand, double spare_bytes)
{
    const backend_traits *traits = &demand->traits;
    const int64_t rows = setup->rows, cols = setup->spec.cols;
    double more = traits->row_bytes > 0 ? fmax(0, spare_bytes) / traits->row_bytes : INFINITY;
    const double slack = setup_memory_bound(rows, cols) - demand->band_bytes;
    const double excess =
        traits->row_bytes - (setup_memory_bound(1, cols) - setup_memory_bound(0, cols));
    if (setup->spec.device) {
        const double room = device_room(setup->spec.device) - setup_device_bytes(setup, traits);
        more = fmin(
            more, fmin(room / traits->device.row_bytes, (double)(traits->device.most_rows - rows)));
    } else if (slack >= 0 && excess > 0) {
        more = fmin(more, slack / excess);
    }
    return rows + (int64_t)fmin(more, (double)setup->spec.rows);
}

static band_peer fit_rank(const board_request *request, const rank_setup *setup, node_demand node,
                          const char *what, board_plan *plan)
{
    const rank_demand own = demand_of(request, setup);
    node.need.bytes += node.pattern_bytes / node.need.ranks;
    memory_room room;
    halolife_error misfit;
    const bool fits_host =
        memory_fits(&setup->facts->memory, own.need, node.need,
                    (memory_purpose){what, "more nodes or a smaller board"}, &room, &misfit);
    if (!(fits_device(setup, &own.traits, what, &misfit) && fits_host) && plan_fits(plan))
        plan->misfit = misfit;
    plan->rank_bytes = fmax(plan->rank_bytes, room.rank_bytes);
    plan->node_bytes = fmax(plan->node_bytes, room.node_bytes);

    room.spare_bytes -=
        pages_filling_bytes(own.band_bytes, setup->spec.strips) + PLAN_MIGRATION_BYTES;
    // A move's reserve also covers a change of storage, which the need has counted already.
    if (own.traits.changes_storage) room.spare_bytes += MEMORY_USABLE_SHARE * own.tile_bytes;
    if (setup->facts->rank == plan->rank) {
        plan->traits = own.traits;
        plan->room = room;
        plan->device_bytes = setup->rows ? setup_device_bytes(setup, &own.traits) : 0;
        plan->spec.budget = (int64_t)fmin(
            own.traits.sparse_only ? own.tile_bytes + fmax(0, room.spare_bytes) : INFINITY, 1e18);
    }
    return (band_peer){own.traits.rows_per_second, most_rows(setup, &own, room.spare_bytes),
                       setup->spec.device};
}

bool fit_job(const plan_candidate *candidate, const rank_setup *setups, board_plan *plan)
{
    const board_request *request = candidate->request;
    const job_facts *job = candidate->job;
    node_demand *nodes = calloc(job->entries, sizeof *nodes);
    if (!nodes) return false;
    for (int i = 0; i < job->entries; i++)
        add_to_node(&nodes[job->of[i].node], request, &setups[i]);

    char what[256];
    snprintf(what, sizeof what, "a board of %" PRId64 " x %" PRId64 "%s", request->rows,
             request->cols, request->size_remark ? request->size_remark : "");
    plan->misfit.status = HALOLIFE_OK;
    plan->rank_bytes = plan->node_bytes = 0;
    for (int i = 0; i < job->entries; i++)
        plan->peers[i] = fit_rank(request, &setups[i], nodes[job->of[i].node], what, plan);
    free(nodes);
    return true;
}
