#include "cli/timeline/timeline.h"

#include "base/integer.h"
#include "cli/timeline/events.h"
#include "files/replace.h"

#include <string.h>
#include <strings.h>

// The first bounds a lane, and the second the job. docs/guides/timeline.md gives the sizes.
enum { MOST_LANE_PIECES = 4096, MOST_JOB_PIECES = 131072 };

// The report finds a timeline by this ending, and another would promise another format.
static bool check_name(const char *path, halolife_error *error)
{
    const char *ending = strrchr(path, '.');
    return (ending && strcasecmp(ending, ".json") == 0) ||
           error_invalid(error, "--timeline is '%s'; end its name in .json", path);
}

bool timeline_check(const cli_job *job, const char *path, const char *trace, check_means means,
                    halolife_error *error)
{
    if (!path) return true;
    const bool ok = job->rank != 0 ||
                    (check_name(path, error) && (directory_will_hold(trace, path) ||
                                                 replace_check(MPI_COMM_SELF, path, means, error)));
    return error_agree(job->comm, ok, error);
}

bool timeline_begin(job_timeline *timeline, const cli_job *job, const char *path, int lanes,
                    halolife_error *error)
{
    if (!path) return true;
    *timeline = (job_timeline){job, path};
    int64_t all = lanes;
    ranks_reduce(job->comm, &all, 1, MPI_INT64_T, MPI_SUM);
    const int64_t room =
        max64(LANE_LEAST_PIECES, min64(MOST_LANE_PIECES, MOST_JOB_PIECES / max64(all, 1)));
    lane_piece *pieces = NULL;
    const bool ok = pool_fill(&timeline->pool, timeline->set.lanes, lanes, error) &&
                    pool_fill(&timeline->pool, pieces, lanes * room, error);
    if (!error_agree(job->comm, ok, error) ||
        !skew_measure(job->comm, job->node, &timeline->skew, error))
        return false;
    ranks_barrier(job->comm);
    timeline->origin = wall_now();
    ranks_broadcast(job->comm, &timeline->origin, sizeof timeline->origin, 0);
    const double now = wall_now();
    for (int i = 0; i < lanes; i++)
        lane_begin(&timeline->set.lanes[i], pieces + i * room, (int)room, now);
    timeline->set.count = lanes;
    return true;
}

bool timeline_write(job_timeline *timeline, const char *command, halolife_error *error)
{
    if (!timeline->path) return true;
    const cli_job *job = timeline->job;
    rank_events events = {job, command, timeline->set, timeline->origin, timeline->skew};
    if (!skew_measure(job->comm, job->node, &events.last, error)) return false;
    for (int i = 0; i < timeline->set.count; i++) lane_flush(&timeline->set.lanes[i]);
    return events_write(&events, timeline->path, error);
}

void timeline_free(job_timeline *timeline)
{
    pool_free(&timeline->pool);
}
