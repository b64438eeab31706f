// Bounded-delay time sync: simulators, called assets, each run freely on a thread of their own,
// but never more than a chosen delay apart, in one process or across the ranks of an MPI job.
// Ports carry data between them, with the same result at any delay and on any ranks.
//
// Simulated times are in microseconds, from 0 to HALOLIFE_SYNC_MAX_TIME.
// A function that fails returns false or NULL and fills in `error`. A collective one must be called
// by all ranks of the communicator, by one thread at a time, and gives them all the same outcome.
// With several ranks, the library calls MPI from halolife_sync_start until halolife_sync_wait, on
// one thread at a time. That needs MPI_THREAD_SERIALIZED, or MPI_THREAD_MULTIPLE if you call MPI
// too.
#ifndef HALOLIFE_SYNC_H
#define HALOLIFE_SYNC_H

#include <halolife/error.h>
#include <halolife/version.h>
#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HALOLIFE_SYNC_MAX_ASSETS 4096 // per rank
#define HALOLIFE_SYNC_MAX_TIME INT64_C(1000000000000000000)
#define HALOLIFE_SYNC_MAX_NAME 127            // bytes in a port's name, and in its type
#define HALOLIFE_SYNC_MAX_PORT_SIZE (1 << 30) // bytes

typedef struct halolife_sync halolife_sync;

typedef enum {
    HALOLIFE_SYNC_CONTINUE,
    HALOLIFE_SYNC_FINISHED, // the step is done, and is the asset's last until a reset
    HALOLIFE_SYNC_FAILED,
} halolife_sync_outcome;

// An asset's callbacks all run on one thread, which the library owns. One that fails writes the
// cause into error->message. An asset with no callbacks is driven by halolife_sync_advance.
typedef struct {
    const char *name; // for messages; copied; may be NULL
    int64_t step;
    void *context;
    // Optional. All assets of the job are initialised before any steps, and again after a reset.
    bool (*on_initialise)(void *context, halolife_error *error);
    // Takes the asset from `time - step` to `time`.
    halolife_sync_outcome (*on_step)(void *context, int64_t time, halolife_error *error);
    // Optional.
    bool (*on_reset)(void *context, halolife_error *error);
} halolife_sync_asset;

// All ranks must give the same config. Only max_delay is needed: zero gives the others a default.
typedef struct {
    int64_t max_delay;
    int64_t core_step;    // by default the smallest step of the job
    bool classic;         // Hakoniwa's rules, which can overshoot, in place of look-ahead
    double realtime;      // the most simulated seconds per second of wall time; by default any
    double stall_timeout; // wall seconds that an asset may hold the clock; by default 60
    const char *trace;    // a directory for one CSV file per asset; by default none
} halolife_sync_config;

// The whole job's, since the last reset. Lag is core time minus asset time, after each step.
typedef struct {
    int64_t steps;
    double seconds; // of wall time, in runs
    double lag_mean;
    double lag_stddev; // each asset's own, averaged over the assets
    int64_t lag_max;
    int64_t violations; // steps with a lag below 0 or above max_delay
} halolife_sync_stats;

// Collective. Each rank gives its own assets, perhaps none. Refuses steps that could deadlock,
// and ranks that differ in their config or their version of the library.
halolife_sync *halolife_sync_create(MPI_Comm comm, const halolife_sync_config *config,
                                    const halolife_sync_asset *assets, int count,
                                    halolife_error *error);

// Ports are declared before the first start, by one thread. The next three functions are not
// collective and report nothing: halolife_sync_start refuses any mistake, by name and on all ranks.
//
// A port is `size` bytes of your memory at `value`, which only its asset may use during a run.
// `asset` is that asset's index on this rank. `name`, such as "tank.temperature", is the port's own
// among the job's outputs, or among its inputs. `type` is any text, such as "double[3]", or NULL;
// two ports that both have one connect only if it is the same. The texts are copied.

// The library samples an output after each step, and stamps it with the time reached. The sample
// stamped 0 is taken in the first start, and the first after each reset, after on_initialise.
void halolife_sync_output(halolife_sync *sync, int asset, const char *name, const char *type,
                          const void *value, size_t size);

// The library fills in an input before each step. One with no connection is left as it is.
void halolife_sync_input(halolife_sync *sync, int asset, const char *name, const char *type,
                         void *value, size_t size);

// Any rank may make a connection, and several may make the same one. A step from time t gets the
// newest sample stamped at or before max(t - delay, 0), and waits for it if need be. A finished
// asset holds its last sample.
void halolife_sync_connect(halolife_sync *sync, const char *output, const char *input,
                           int64_t delay);

// Collective. Initialises the assets if they need it, and returns while they run. Each goes on from
// where it is, and steps while it stays within `until`, which is the same on all ranks.
bool halolife_sync_start(halolife_sync *sync, int64_t until, halolife_error *error);

// Ends the run on all ranks, each asset after its current step; halolife_sync_wait then succeeds.
// One rank's call is enough, from any thread, callback or signal handler. Does nothing between
// runs.
void halolife_sync_stop(halolife_sync *sync);

// Collective, once for each start that succeeded. Returns when the run is over. Fails if a trace
// can't be written whole, if an asset failed, after which only a reset allows another start, or if
// an asset stalled, after which only halolife_sync_destroy is left.
bool halolife_sync_wait(halolife_sync *sync, halolife_error *error);

// Collective, between runs. Calls each on_reset and puts all assets back at time 0.
bool halolife_sync_reset(halolife_sync *sync, halolife_error *error);

// Call it between runs. Gives the figures as of the last halolife_sync_wait that succeeded.
halolife_sync_stats halolife_sync_measure(const halolife_sync *sync);

// Collective; takes NULL. Stops a run that is still on. No other thread of yours may be in one of
// these functions. Returns false after a stall: a callback may then still be running, so the
// library keeps its own memory, and you must not free the assets' contexts.
bool halolife_sync_destroy(halolife_sync *sync);

// Drives an asset with no callbacks, given by its index on this rank. Call it from one thread at a
// time, after halolife_sync_start has returned. It reports the previous step as done, and blocks
// until the asset may step to `*time`, with its inputs filled in. Call it until it returns false:
// the run is then over for this asset.
bool halolife_sync_advance(halolife_sync *sync, int asset, int64_t *time);

// Ends such an asset, in place of a further halolife_sync_advance. With NULL, it acts as
// HALOLIFE_SYNC_FINISHED from on_step does; with a cause, as HALOLIFE_SYNC_FAILED.
void halolife_sync_finish(halolife_sync *sync, int asset, const char *failure);

#ifdef __cplusplus
}
#endif

#endif
