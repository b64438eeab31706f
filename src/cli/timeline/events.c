#include "cli/timeline/events.h"

#include "base/integer.h"
#include "base/mpi/wait.h"
#include "cli/print.h"
#include "files/funnel.h"

#include <halolife/version.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const state_names[LANE_STATES] = {
    [LANE_COMPUTING] = "computing",
    [LANE_HALO_WAIT] = "waiting for halos",
    [LANE_INPUT_WAIT] = "waiting for inputs",
    [LANE_CLOCK_WAIT] = "waiting for the clock",
    [LANE_WRITER_WAIT] = "waiting for the writer",
    [LANE_EPOCH_WAIT] = "waiting for other workers",
    [LANE_MOVING] = "moving rows",
    [LANE_WRITING] = "writing",
    [LANE_OTHER] = "other work",
};

typedef struct {
    const rank_events *events;
    int first_thread;
} event_source;

static int put_json(const char *text, size_t size, void *out)
{
    funnel_put(out, text, size);
    return 0;
}

// Takes the value. False if there was no memory for it.
static bool put_value(text_funnel *out, const char *before, json_t *value)
{
    funnel_put(out, before, strlen(before));
    const bool ok =
        json_dump_callback(value, put_json, out, JSON_COMPACT | JSON_REAL_PRECISION(15)) == 0;
    json_decref(value);
    return ok;
}

static bool put_metadata(text_funnel *out, const char *before, const char *kind, int rank,
                         int thread, json_t *arguments)
{
    return put_value(out, before,
                     json_pack("{ss ss si si so}", "name", kind, "ph", "M", "pid", rank, "tid",
                               thread, "args", arguments));
}

static json_t *microseconds(double seconds)
{
    return json_real(round(seconds * 1e9) / 1e3);
}

// Perfetto ignores the sort index, and goes by the count of slices and then by name. So the ranks'
// numbers are padded.
static bool put_process(text_funnel *out, const rank_events *events, int thread)
{
    const int rank = events->job->rank;
    host_name host;
    ranks_name_host(host);
    char name[sizeof host + 32];
    const int digits = snprintf(NULL, 0, "%d", events->job->ranks - 1);
    snprintf(name, sizeof name, "rank %0*d on %s", digits, rank, host);
    json_t *about = json_pack(
        "{so so so sf so}", "name", print_name_as_json(name), "host", print_name_as_json(host),
        "clock_offset_us", microseconds(0 - events->first.seconds), "clock_drift",
        1 / (1 + skew_drift(events->first, events->last)) - 1, "clock_error_us",
        microseconds(fmax(events->first.error, events->last.error)));
    return put_metadata(out, rank ? ",\n" : "", "process_name", rank, thread, about) &&
           put_metadata(out, ",\n", "process_sort_index", rank, thread,
                        json_pack("{si}", "sort_index", rank));
}

// Nanoseconds on the file's axis.
static int64_t place(const rank_events *events, double time)
{
    const wall_skew first = events->first;
    const double since = time - first.at;
    return llround(1e9 * (first.at + first.seconds - events->origin +
                          since * (1 + skew_drift(first, events->last))));
}

// As microseconds. With printf, this would be most of a timeline's cost.
static char *print_time(char *text, int64_t nanoseconds)
{
    char digits[24], *first = digits + sizeof digits;
    for (int count = 0; count < 4 || nanoseconds > 0; count++, nanoseconds /= 10) {
        if (count == 3) *--first = '.';
        *--first = (char)('0' + nanoseconds % 10);
    }
    return mempcpy(text, first, digits + sizeof digits - first);
}

static void put_slice(text_funnel *out, const char *ids, lane_state state, bool summed,
                      int64_t begin, int64_t end)
{
    char text[256], *next = stpcpy(stpcpy(text, ",\n{\"name\":\""), state_names[state]);
    next = stpcpy(next, summed ? "\",\"cat\":\"summed\"," : "\",\"cat\":\"exact\",");
    next = print_time(stpcpy(next, ids), begin);
    next = print_time(stpcpy(next, ",\"dur\":"), end - begin);
    *next++ = '}';
    funnel_put(out, text, next - text);
}

// The states of a summed piece follow one another, each with its total time.
static void put_slices(text_funnel *out, const rank_events *events, const timeline_lane *lane,
                       int thread)
{
    char ids[64];
    snprintf(ids, sizeof ids, "\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"ts\":", events->job->rank,
             thread);
    double piece_begin = lane->begin;
    int64_t begin = max64(place(events, piece_begin), 0);
    for (const lane_piece *piece = lane->pieces; piece < lane->pieces + lane->count; piece++) {
        double seconds = 0;
        for (lane_state state = 0; state < LANE_STATES; state++) {
            if (piece->seconds[state] == 0) continue;
            seconds += piece->seconds[state];
            const int64_t end = place(events, piece_begin + seconds);
            if (end <= begin) continue;
            if (state != LANE_IDLE) put_slice(out, ids, state, piece->summed, begin, end);
            begin = end;
        }
        piece_begin = piece->end;
    }
}

static bool put_rank(text_funnel *out, const void *context)
{
    const event_source *source = context;
    const rank_events *events = source->events;
    const cli_job *job = events->job;
    bool ok = true;
    if (job->rank == 0) {
        ok =
            put_value(out, "{\"otherData\":",
                      json_pack("{ss ss ss sb}", "program", "halolife", "version", HALOLIFE_VERSION,
                                "command", events->command, "simulated", HALOLIFE_SIMULATED));
        const char list[] = ",\n\"traceEvents\":[\n";
        funnel_put(out, list, strlen(list));
    }
    ok = ok && put_process(out, events, source->first_thread);
    for (int i = 0; ok && i < events->set.count; i++) {
        const timeline_lane *lane = &events->set.lanes[i];
        const int thread = source->first_thread + i;
        ok = put_metadata(out, ",\n", "thread_name", job->rank, thread,
                          json_pack("{so so}", "name", print_name_as_json(lane->name),
                                    "resolution_us", microseconds(lane->resolution)));
        put_slices(out, events, lane, thread);
    }
    if (job->rank == job->ranks - 1) funnel_put(out, "\n]}\n", 4);
    return ok;
}

// Viewers take the numbers for Linux's, where a thread's is unique and that of no other process.
bool events_write(const rank_events *events, const char *path, halolife_error *error)
{
    const cli_job *job = events->job;
    const event_source source = {events,
                                 job->ranks + ranks_sum_before(job->comm, events->set.count)};
    return funnel_write(job->comm, path, put_rank, &source, error);
}
