// An instance of an FMU, as an asset of this rank: its step, and its samples for the recorder.
#pragma once

#include "cosim/bundle.h"
#include "sync/sync.h"

#include <stdalign.h>

// The samples of an asset that rows of the output need. The row at time t needs number t / period.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps two threads' data apart
typedef struct {
    const cosim_bundle *bundle;
    unsigned char *memory;
    int64_t slots, period, every;
    int64_t next_row; // the time of the first row that has no sample yet

    // The recorder raises this past the samples that it has copied; enqueue() waits for that.
    alignas(CACHE_LINES) sync_event released;
} sample_queue;

static inline unsigned char *queue_slot(const sample_queue *queue, int64_t row_time)
{
    return queue->memory + (size_t)(row_time / queue->period % queue->slots) * queue->bundle->size;
}

// An FMU that asks to end, or fails, doesn't stop the others at once. They go on to its time, in
// case one of them ends earlier still, so thread timing can't change how a run ends.
// An ending packs the time and whether it is a failure into one number, and the smallest counts.
#define ENDING_NONE INT64_MAX

static inline int64_t ending_at(int64_t time, bool failed)
{
    return 2 * time + failed;
}

static inline int64_t ending_time(int64_t ending)
{
    return ending / 2;
}

static inline bool ending_is_failure(int64_t ending)
{
    return ending != ENDING_NONE && ending % 2;
}

typedef struct cosim_instance cosim_instance;

// Work for an instance's thread between runs. If it fails, the proxy has the cause.
typedef bool instance_task(cosim_instance *instance);

// A connected input whose values are converted, or have a declared range.
typedef struct instance_check {
    struct instance_check *next;
    const cosim_connection *connection;
    void *values;
    bool warned;
} instance_check;

// What the instances of a rank share.
typedef struct {
    sync_clock *clock;
    const cosim_system *system;
    _Atomic int64_t ending; // the smallest known; `reached` orders it for the master
    sync_event done;        // counts finished tasks, and publishes their results
    void *task_context;     // for the tasks of initialise.c
} instance_shared;

void instance_offer_ending(instance_shared *shared, int64_t ending);

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps two threads' data apart
struct cosim_instance {
    instance_shared *shared;
    const cosim_asset *asset;
    int number, index; // in the system, and on this rank
    fmi_proxy proxy;
    cosim_bundle *inputs, *outputs;
    instance_check *checks;
    sample_queue *queue; // or NULL
    int64_t steps, ending;

    // For tasks.c. Raising `submitted` publishes `task` to the instance's thread.
    sync_event submitted;
    instance_task *task;
    int64_t tasks; // taken so far
    bool failed;

    // The time through which its samples are queued, or the duration once it takes no more steps.
    // Its release store publishes the samples and the ending to the acquire load in master.c.
    alignas(CACHE_LINES) _Atomic int64_t reached;
};

// Gets the outputs and the recorded variables from the FMU, as the sample of `time`.
bool instance_sample(cosim_instance *instance, int64_t time);

// An on_step, with an instance as its context.
halolife_sync_outcome instance_step(void *context, int64_t time, halolife_error *error);
