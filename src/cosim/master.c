#include "cosim/master.h"

#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "base/os/wall.h"

static const double poll_seconds = 0.005;
static const double stall_timeout_after_signal = 2; // seconds; a launcher soon kills the job

// The values of a poll, which takes the minimum of each over all ranks.
enum { POLL_OVER, POLL_REACHED, POLL_ENDING, POLL_MINUS_SIGNAL, POLL_WRITTEN, POLL_VALUES };

// An instance offers its ending before it stores `reached`. Loading `reached` first therefore never
// gives a time without the ending that belongs to it.
static void poll_job(cosim_instances *local, bool over, int signal, bool written,
                     int64_t job[POLL_VALUES])
{
    job[POLL_OVER] = over;
    job[POLL_REACHED] = local->system->duration;
    for (int i = 0; i < local->count; i++)
        job[POLL_REACHED] =
            min64(job[POLL_REACHED],
                  atomic_load_explicit(&local->instances[i].reached, memory_order_acquire));
    job[POLL_ENDING] = atomic_load(&local->shared.ending);
    job[POLL_MINUS_SIGNAL] = -signal;
    job[POLL_WRITTEN] = written;
    instances_reduce(local, job, POLL_VALUES, MPI_INT64_T, MPI_MIN);
    instance_offer_ending(&local->shared, job[POLL_ENDING]);
}

// Collective. The number of the first asset that has this ending.
static int find_ending_asset(const cosim_instances *local, int64_t ending)
{
    int first = INT_MAX;
    for (int i = local->count; i-- > 0;)
        if (local->instances[i].ending == ending) first = local->instances[i].number;
    ranks_reduce(local->comm, &first, 1, MPI_INT, MPI_MIN);
    return first;
}

static bool report_failure(const cosim_instances *local, int asset, halolife_error *error)
{
    const cosim_instance *instance = local->instance_of[asset];
    return error_agree(
        local->comm,
        !instance ||
            error_failed(
                error, "%s failed in its step from %s: %s", instance->asset->name,
                duration_text(system_time(local->system, ending_time(instance->ending))).text,
                instance->proxy.cause.message),
        error);
}

static bool fill_outcome(cosim_instances *local, const int64_t job[POLL_VALUES],
                         cosim_outcome *outcome, halolife_error *error)
{
    const int64_t ending = job[POLL_ENDING];
    const int signal = (int)-job[POLL_MINUS_SIGNAL]; // after a signal, a long step is killed
    if (ending_is_failure(ending) && !signal)
        return report_failure(local, find_ending_asset(local, ending), error);
    if (ending_is_failure(ending) ||
        outcome->end < min64(ending_time(ending), local->system->duration))
        outcome->signal = signal;
    else if (ending != ENDING_NONE)
        outcome->ended_by = find_ending_asset(local, ending);
    for (int i = 0; i < local->count; i++) outcome->steps += local->instances[i].steps;
    ranks_reduce(local->comm, &outcome->steps, 1, MPI_INT64_T, MPI_SUM);
    ranks_reduce(local->comm, &outcome->seconds, 1, MPI_DOUBLE, MPI_MAX);
    outcome->clock = halolife_sync_measure(local->sync);
    return true;
}

bool master_run(cosim_instances *local, cosim_recorder *recorder, master_callback *on_poll,
                void *context, cosim_outcome *outcome, halolife_error *error)
{
    *outcome = (cosim_outcome){.ended_by = -1};
    const double began = wall_now();
    if (!halolife_sync_start(local->sync, local->system->duration, error)) return false;
    halolife_error unwritten;
    int64_t job[POLL_VALUES];
    bool written = true, behind = false;
    do {
        const bool over = sync_is_over(local->sync, behind ? 0 : poll_seconds);
        poll_job(local, over, on_poll(context, outcome->end), written, job);
        outcome->end = min64(job[POLL_REACHED], ending_time(job[POLL_ENDING]));
        const bool ended = ending_at(job[POLL_REACHED], false) >= job[POLL_ENDING];
        if (job[POLL_MINUS_SIGNAL])
            clock_cap_stall_timeout(local->shared.clock, stall_timeout_after_signal);
        if (ended || job[POLL_MINUS_SIGNAL] || !job[POLL_WRITTEN]) halolife_sync_stop(local->sync);
        const bool recording = recorder && job[POLL_WRITTEN];
        if (recording) written = recorder_write(recorder, outcome->end, &unwritten);
        behind = recording && recorder_is_behind(recorder, outcome->end);
        if (behind) outcome->end = (recorder->rows - 1) * recorder->every;
    } while (!job[POLL_OVER] || (behind && !job[POLL_MINUS_SIGNAL]));
    outcome->seconds = wall_now() - began;

    const bool sound = halolife_sync_wait(local->sync, error);
    if (!written) *error = unwritten;
    if (!error_agree(local->comm, written, error)) return false;
    if (sound) return fill_outcome(local, job, outcome, error);
    outcome->signal = (int)-job[POLL_MINUS_SIGNAL]; // a stall after a signal counts as a stop
    return outcome->signal;
}
