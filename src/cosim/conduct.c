#include "cosim/conduct.h"

#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "base/os/wall.h"

static const double look_gap = 0.005;
static const double patience_after_signal = 2; // a launcher won't wait much longer before it kills

// What each rank offers in a look, which finds the minimum of each over the job.
enum { LOOK_OVER, LOOK_REACHED, LOOK_ENDING, LOOK_MINUS_SIGNAL, LOOK_WRITTEN, LOOK_VALUES };

// In this order, so that a unit's time is never newer than what we know of its ending.
static void look(cosim_crew *crew, bool over, int signal, bool written, int64_t job[LOOK_VALUES])
{
    job[LOOK_OVER] = over;
    job[LOOK_REACHED] = crew->system->duration;
    for (int i = 0; i < crew->count; i++)
        job[LOOK_REACHED] = min64(
            job[LOOK_REACHED], atomic_load_explicit(&crew->units[i].reached, memory_order_acquire));
    job[LOOK_ENDING] = atomic_load(&crew->common.ending);
    job[LOOK_MINUS_SIGNAL] = -signal;
    job[LOOK_WRITTEN] = written;
    crew_reduce(crew, job, LOOK_VALUES, MPI_INT64_T, MPI_MIN);
    unit_offer_ending(&crew->common, job[LOOK_ENDING]);
}

// The asset whose ending it was.
static int find_ender(const cosim_crew *crew, int64_t ending)
{
    int first = INT_MAX;
    for (int i = crew->count; i-- > 0;)
        if (crew->units[i].ending == ending) first = crew->units[i].number;
    ranks_reduce(crew->comm, &first, 1, MPI_INT, MPI_MIN);
    return first;
}

static bool report_failure(const cosim_crew *crew, int asset, halolife_error *error)
{
    const cosim_unit *unit = crew->unit_of[asset];
    return error_agree(
        crew->comm,
        !unit ||
            error_failed(error, "%s failed in its step from %s: %s", unit->asset->name,
                         duration_text(system_time(crew->system, ending_time(unit->ending))).text,
                         unit->proxy.cause.message),
        error);
}

static bool conclude(cosim_crew *crew, const int64_t job[LOOK_VALUES], cosim_outcome *outcome,
                     halolife_error *error)
{
    const int64_t ending = job[LOOK_ENDING];
    const int signal = (int)-job[LOOK_MINUS_SIGNAL]; // after one, a long step fails as a stall
    if (ending_is_failure(ending) && !signal)
        return report_failure(crew, find_ender(crew, ending), error);
    if (ending_is_failure(ending) ||
        outcome->end < min64(ending_time(ending), crew->system->duration))
        outcome->signal = signal;
    else if (ending != ENDING_NONE)
        outcome->ended_by = find_ender(crew, ending);
    for (int i = 0; i < crew->count; i++) outcome->steps += crew->units[i].steps;
    ranks_reduce(crew->comm, &outcome->steps, 1, MPI_INT64_T, MPI_SUM);
    ranks_reduce(crew->comm, &outcome->seconds, 1, MPI_DOUBLE, MPI_MAX);
    outcome->clock = halolife_sync_measure(crew->sync);
    return true;
}

bool conduct_run(cosim_crew *crew, cosim_recorder *recorder, conduct_attendant *attend,
                 void *context, cosim_outcome *outcome, halolife_error *error)
{
    *outcome = (cosim_outcome){.ended_by = -1};
    const double began = wall_now();
    if (!halolife_sync_start(crew->sync, crew->system->duration, error)) return false;
    halolife_error unwritten;
    int64_t job[LOOK_VALUES];
    bool written = true, behind = false;
    do {
        const bool over = sync_is_over(crew->sync, behind ? 0 : look_gap);
        look(crew, over, attend(context, outcome->end), written, job);
        outcome->end = min64(job[LOOK_REACHED], ending_time(job[LOOK_ENDING]));
        const bool ended = ending_at(job[LOOK_REACHED], false) >= job[LOOK_ENDING];
        if (job[LOOK_MINUS_SIGNAL]) clock_lose_patience(crew->common.clock, patience_after_signal);
        if (ended || job[LOOK_MINUS_SIGNAL] || !job[LOOK_WRITTEN]) halolife_sync_stop(crew->sync);
        const bool recording = recorder && job[LOOK_WRITTEN];
        if (recording) written = recorder_write(recorder, outcome->end, &unwritten);
        behind = recording && recorder_is_behind(recorder, outcome->end);
        if (behind) outcome->end = (recorder->rows - 1) * recorder->every;
    } while (!job[LOOK_OVER] || (behind && !job[LOOK_MINUS_SIGNAL]));
    outcome->seconds = wall_now() - began;

    const bool sound = halolife_sync_wait(crew->sync, error);
    if (!written) *error = unwritten;
    if (!error_agree(crew->comm, written, error)) return false;
    if (sound) return conclude(crew, job, outcome, error);
    outcome->signal = (int)-job[LOOK_MINUS_SIGNAL]; // and a stall in this process
    return outcome->signal;
}
