#include "life/plan_device.h"

#include "base/mpi/ranks.h"
#include "base/text/number.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// A card such as clusters have, for a plan on a login node.
static const device_choice stand_in = {{"GPU", .kind = DEVICE_GPU, .vendor = VENDOR_NVIDIA,
                                        .units = 100, .megahertz = 1500, .memory_bytes = INFINITY,
                                        .buffer_bytes = INFINITY},
                                       .sharers = 1,
                                       .leads = true,
                                       .choices = INT32_MAX};

bool plan_device_take(life_board *board, const board_request *request, MPI_Comm node,
                      halolife_error *error)
{
    board_facts *facts = &board->facts;
    facts->on_device = request->kernel && strcmp(request->kernel, DEVICE_KERNEL) == 0;
    int any = facts->on_device;
    ranks_reduce(facts->comm, &any, 1, MPI_INT, MPI_MAX);
    if (!any) return true;

    const bool found = device_choose(
        node, facts->rank, facts->on_device ? request->device : DEVICE_NONE, &facts->device, error);
    if (facts->on_device) board->backend = &backend_opencl;
    if (facts->on_device && !found) facts->device = stand_in;
    facts->devices = facts->device.leads;
    ranks_reduce(facts->comm, &facts->devices, 1, MPI_INT, MPI_SUM);
    if (request->planned_ranks) {
        const int64_t on_node = divide_up(request->planned_ranks, request->planned_nodes);
        const int64_t used = min64(on_node, facts->device.choices);
        facts->device.sharers = (int)divide_up(on_node, used);
        facts->devices = (int)min64(request->planned_ranks, used * request->planned_nodes);
    }
    return error_agree(facts->comm, found, error);
}

// A driver takes some of it for each process.
static double memory_for_a_rank(const device_choice *device)
{
    const double share = device->info.memory_bytes / device->sharers;
    return share - fmin(share / 8, 1 << 30);
}

int64_t plan_device_most_rows(const life_board *board)
{
    const double room = memory_for_a_rank(&board->facts.device) - board->traits.device.fixed_bytes;
    return (int64_t)fmin(room / board->traits.device.row_bytes,
                         (double)board->traits.device.most_rows);
}

bool plan_device_fit(life_board *board, int64_t rows, const char *what, halolife_error *error)
{
    const device_choice *device = &board->facts.device;
    const backend_traits *traits = &board->traits;
    if (rows == 0) return true;
    board->device_bytes = (double)rows * traits->device.row_bytes + traits->device.fixed_bytes;
    const double room = memory_for_a_rank(device);
    if (board->device_bytes > room)
        return error_invalid(error,
                             "%s needs %s on %s, which has room for %s%s; use more devices or a "
                             "smaller board",
                             what, number_of_bytes(board->device_bytes).text, device->label,
                             number_of_bytes(room).text,
                             device->sharers > 1 ? " from each rank that shares it" : "");
    return rows <= traits->device.most_rows ||
           error_invalid(error,
                         "%s has %" PRId64 " rows for %s, which holds only %" PRId64
                         " in one piece; use more ranks, which may share it",
                         what, rows, device->label, traits->device.most_rows);
}
