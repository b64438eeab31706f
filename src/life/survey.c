// Gathers the facts of the machine, once, and hands them to the planner.
#include "base/mpi/ranks.h"
#include "life/board.h"
#include "life/device_choose.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

// A card such as clusters have, for a dry run on a login node.
static const device_choice stand_in = {{"GPU", .kind = DEVICE_GPU, .vendor = VENDOR_NVIDIA,
                                        .units = 100, .megahertz = 1500, .memory_bytes = INFINITY,
                                        .buffer_bytes = INFINITY},
                                       .sharers = 1,
                                       .leads = true,
                                       .choices = INT32_MAX};

static bool check_threads(MPI_Comm comm, int threads, halolife_error *error)
{
    if (threads < 1 || threads > BOARD_MAX_THREADS)
        return error_invalid(error, "a rank has 1 to %d threads, not %d", BOARD_MAX_THREADS,
                             threads);
    if (threads > omp_get_thread_limit())
        return error_invalid(error, "%d threads are more than OMP_THREAD_LIMIT, which is %d",
                             threads, omp_get_thread_limit());
    if (threads > 1 && omp_get_active_level() >= omp_get_max_active_levels())
        return error_invalid(error, "OpenMP won't start threads here; see OMP_MAX_ACTIVE_LEVELS");
    const int level = ranks_thread_level(comm), ranks = ranks_count(comm);
    return threads == 1 || level >= (ranks > 1 ? MPI_THREAD_SERIALIZED : MPI_THREAD_FUNNELED) ||
           error_invalid(
               error,
               "%d threads need %s, which MPI_Init_thread didn't provide; use one thread in each "
               "rank (--threads 1) and more ranks, or an MPI that supports threads",
               threads, ranks > 1 ? "MPI_THREAD_SERIALIZED" : "MPI_THREAD_FUNNELED");
}

// Collective. A device that is missing fails only the run, so that a dry run still gets its plan.
static bool survey_devices(MPI_Comm comm, MPI_Comm node, int wanted, job_facts *job,
                           halolife_error *error)
{
    int any = wanted != DEVICE_NONE;
    ranks_reduce(comm, &any, 1, MPI_INT, MPI_MAX);
    if (!any) return true;
    job->device_of = calloc(job->ranks + 1U, sizeof *job->device_of);
    if (!error_agree(comm, job->device_of || error_no_memory(error), error)) return false;
    device_choice own = {0};
    const bool found = device_choose(node, ranks_own(comm), wanted, &own, &job->missing);
    if (!found && wanted != DEVICE_NONE) own = stand_in;
    error_share(comm, found, &job->missing);
    ranks_gather(comm, &own, sizeof own, job->device_of);
    for (int rank = 0; rank < job->ranks; rank++) job->devices += job->device_of[rank].leads;
    return true;
}

// Turns the facts of a job of one rank into those of so many like it, on so many nodes.
static void imagine_job(job_facts *job, int ranks, int nodes)
{
    const int on_node = (int)divide_up(ranks, nodes);
    job->ranks = ranks;
    job->entries = ranks > 1 ? 2 : 1;
    job->of[1] = job->of[0];
    job->of[1].rank = ranks - 1;
    job->of[1].node = 1;
    job->of[0].copies = on_node;
    if (!job->device_of) return;
    const int64_t used = min64(on_node, job->device_of[0].choices);
    job->device_of[0].sharers = (int)divide_up(on_node, used);
    job->device_of[1] = job->device_of[0];
    job->devices = (int)min64(ranks, used * nodes);
}

// Collective.
static bool survey_job(MPI_Comm comm, MPI_Comm node, const board_request *request, job_facts *job,
                       halolife_error *error)
{
    const int rank = ranks_own(comm);
    const bool on_device = request->kernel && strcmp(request->kernel, DEVICE_KERNEL) == 0;
    rank_facts own = {rank, request->threads, .node = rank, .copies = 1,
                      .other_bytes = (double)request->other_bytes};
    job->entries = job->ranks = ranks_count(comm);
    job->of = calloc(job->ranks + 1U, sizeof *job->of);
    const bool ok = check_threads(comm, request->threads, error) &&
                    (on_device || kernel_choose(request->kernel, &own, error)) &&
                    (job->of || error_no_memory(error));
    if (!error_agree(comm, ok, error) ||
        !survey_devices(comm, node, on_device ? request->device : DEVICE_NONE, job, error))
        return false;
    own.memory = memory_survey();
    ranks_reduce(node, &own.node, 1, MPI_INT, MPI_MIN);
    ranks_gather(comm, &own, sizeof own, job->of);
    if (request->planned_ranks) imagine_job(job, request->planned_ranks, request->planned_nodes);
    return true;
}

const board_plan *board_make_plan(MPI_Comm comm, MPI_Comm node, const board_request *request,
                                  halolife_error *error)
{
    job_facts job = {.backends = backends_of_build()};
    const board_plan *plan = survey_job(comm, node, request, &job, error)
                                 ? plan_make(request, &job, ranks_own(comm), error)
                                 : NULL;
    free(job.of);
    free(job.device_of);
    if (error_agree(comm, plan, error)) return plan;
    plan_free(plan);
    return NULL;
}
