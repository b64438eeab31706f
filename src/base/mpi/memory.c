#include "base/mpi/memory.h"

#include "base/mpi/ranks.h"
#include "base/os/threads.h"

bool memory_check(MPI_Comm node, double bytes, int threads, memory_purpose purpose,
                  halolife_error *error)
{
    const memory_limits limits = memory_survey();
    memory_need own = memory_need_of(&limits, bytes, threads);
    if (purpose.assets) own.stacks = (threads + 1) * threads_default_stack_bytes(); // a supervisor
    memory_need all = own;
    ranks_reduce(node, &all, sizeof all / sizeof(double), MPI_DOUBLE, MPI_SUM);
    memory_room room;
    if (!memory_fits(&limits, own, all, purpose, &room, error)) return false;
    memory_reserve(&room);
    return true;
}
