// The life cycle of the public interface, on any number of ranks.
#include "check.h"

#include <halolife/sync.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

enum { ASSETS = 2, STEP = 10, MAX_DELAY = 50 };

typedef enum { NOWHERE, IN_INITIALISE, IN_STEP, IN_RESET } place;

typedef struct {
    int initialised, resets;
    int64_t time, finish_at;
    place fails, hangs;
    pthread_t thread;
    sem_t *stepping;
} probe;

typedef struct {
    int rank, ranks;
    probe probes[ASSETS];
    probe *odd; // one asset of the last rank, where things go wrong
    probe elsewhere;
    halolife_sync_asset assets[ASSETS];
    halolife_sync_config config;
    halolife_sync *sync;
    halolife_error error;
} fixture;

static bool misbehave(const probe *p, place here, halolife_error *error)
{
    while (p->hangs == here) pause();
    if (p->fails == here) snprintf(error->message, sizeof error->message, "no\nfuel");
    return p->fails != here;
}

static bool on_initialise(void *context, halolife_error *error)
{
    probe *p = context;
    p->initialised++;
    p->thread = pthread_self();
    return misbehave(p, IN_INITIALISE, error);
}

static halolife_sync_outcome on_step(void *context, int64_t time, halolife_error *error)
{
    probe *p = context;
    CHECK(time == p->time + STEP && pthread_equal(p->thread, pthread_self()));
    if (time == 100 && p->stepping) sem_post(p->stepping);
    if (time == 100 && !misbehave(p, IN_STEP, error)) return HALOLIFE_SYNC_FAILED;
    p->time = time;
    return time == p->finish_at ? HALOLIFE_SYNC_FINISHED : HALOLIFE_SYNC_CONTINUE;
}

static bool on_reset(void *context, halolife_error *error)
{
    probe *p = context;
    p->resets++;
    p->time = 0;
    return misbehave(p, IN_RESET, error);
}

static bool create(fixture *f)
{
    f->sync = halolife_sync_create(MPI_COMM_WORLD, &f->config, f->assets, ASSETS, &f->error);
    return f->sync != NULL;
}

static bool run(fixture *f, int64_t until)
{
    return halolife_sync_start(f->sync, until, &f->error) && halolife_sync_wait(f->sync, &f->error);
}

static bool says(const fixture *f, halolife_status status, const char *words)
{
    if (f->error.status == status && strstr(f->error.message, words)) return true;
    fprintf(stderr, "%d: %s\n", f->error.status, f->error.message);
    return false;
}

static void goes_on_and_resets(fixture *f)
{
    f->odd->finish_at = 30;
    CHECK(create(f));
    for (int round = 1; round <= 2; round++) {
        CHECK(run(f, 205) && f->probes[0].time == 200);
        CHECK(run(f, 100) && f->probes[0].time == 200);
        CHECK(run(f, 500) && f->probes[0].time == 500 && f->probes[0].initialised == round);
        CHECK(halolife_sync_measure(f->sync).steps == 50 * (ASSETS * f->ranks - 1) + 3);
        CHECK(halolife_sync_reset(f->sync, &f->error) && f->probes[1].resets == round);
        CHECK(halolife_sync_measure(f->sync).steps == 0);
    }
}

static void one_rank_stops_all(fixture *f)
{
    sem_t stepping;
    sem_init(&stepping, 0, 0);
    f->probes[0].stepping = &stepping;
    CHECK(create(f));
    halolife_sync_stop(f->sync);
    CHECK(halolife_sync_start(f->sync, HALOLIFE_SYNC_MAX_TIME, &f->error));
    CHECK(!halolife_sync_start(f->sync, 10, &f->error) && says(f, HALOLIFE_INVALID, "still on"));
    if (f->rank == f->ranks - 1) {
        sem_wait(&stepping);
        halolife_sync_stop(f->sync);
    }
    CHECK(halolife_sync_wait(f->sync, &f->error));
    CHECK(f->probes[0].time >= 100 - MAX_DELAY);
    CHECK(llabs(f->probes[0].time - f->probes[1].time) <= MAX_DELAY);
    CHECK(!halolife_sync_wait(f->sync, &f->error) && says(f, HALOLIFE_INVALID, "no run"));
    CHECK(halolife_sync_start(f->sync, HALOLIFE_SYNC_MAX_TIME, &f->error));
    CHECK(halolife_sync_destroy(f->sync));
    f->sync = NULL;
}

static void stop_ends_pacing(fixture *f)
{
    f->config.realtime = 1e-12;
    CHECK(create(f) && halolife_sync_start(f->sync, 100, &f->error));
    if (f->rank == 0) halolife_sync_stop(f->sync);
    CHECK(halolife_sync_wait(f->sync, &f->error) && halolife_sync_measure(f->sync).steps == 0);
}

static void failures(fixture *f)
{
    CHECK(create(f));
    f->odd->fails = IN_INITIALISE;
    CHECK(!run(f, 1000) && says(f, HALOLIFE_FAILED, "(pump) failed to initialise: no?fuel"));
    CHECK(f->probes[0].time == 0);
    f->odd->fails = IN_RESET;
    CHECK(!halolife_sync_reset(f->sync, &f->error) && says(f, HALOLIFE_FAILED, "failed to reset"));
    f->odd->fails = IN_STEP;
    CHECK(halolife_sync_reset(f->sync, &f->error));
    CHECK(!run(f, 1000) && says(f, HALOLIFE_FAILED, "(pump) failed in its step to 100us: no?fuel"));
    CHECK(f->probes[0].time <= 90 + MAX_DELAY);
    CHECK(!run(f, 1000) && says(f, HALOLIFE_INVALID, "reset first"));
    f->odd->fails = NOWHERE;
    CHECK(halolife_sync_reset(f->sync, &f->error) && run(f, 1000) && f->probes[1].time == 1000);
}

static void own_thread(fixture *f)
{
    f->assets[1] = (halolife_sync_asset){"by hand", STEP};
    int64_t time = 0, steps = 0;
    CHECK(create(f) && !halolife_sync_advance(f->sync, 1, &time));
    CHECK(halolife_sync_start(f->sync, 300, &f->error));
    for (int other = -1; other <= ASSETS; other += 1 + (other == 0))
        CHECK(!halolife_sync_advance(f->sync, other, &time));
    while (halolife_sync_advance(f->sync, 1, &time)) CHECK(time == ++steps * STEP);
    CHECK(halolife_sync_wait(f->sync, &f->error) && steps == 30);

    CHECK(halolife_sync_start(f->sync, 1000, &f->error));
    while (halolife_sync_advance(f->sync, 1, &time))
        if (f->rank == f->ranks - 1) halolife_sync_finish(f->sync, 1, "lost");
    CHECK(!halolife_sync_wait(f->sync, &f->error));
    CHECK(says(f, HALOLIFE_FAILED, "(by hand) failed in its step to 310us: lost"));
}

static void refusals(fixture *f)
{
    bool last = f->rank == f->ranks - 1;
    halolife_sync_asset *pump = &f->assets[1];
    pump->step = last ? 0 : STEP;
    CHECK(!create(f) && says(f, HALOLIFE_INVALID, "(pump) must be from 1us"));
    pump->step = last ? INT64_MAX : STEP;
    CHECK(!create(f) && says(f, HALOLIFE_INVALID, "(pump) must be from 1us"));
    pump->step = last ? 47 : STEP;
    CHECK(!create(f) && says(f, HALOLIFE_INVALID, "smallest max delay that works is 56us"));
    *pump = (halolife_sync_asset){"pump", STEP, .on_reset = on_reset};
    CHECK(!create(f) && says(f, HALOLIFE_INVALID, "no on_step"));
    *pump = f->assets[0];
    f->config.realtime = NAN;
    CHECK(!create(f) && says(f, HALOLIFE_INVALID, "real-time"));
    f->config = (halolife_sync_config){.max_delay = MAX_DELAY + f->rank};
    CHECK(f->ranks == 1 || (!create(f) && says(f, HALOLIFE_INVALID, "the ranks differ in")));
    f->config.max_delay = MAX_DELAY;
    CHECK(!halolife_sync_create(MPI_COMM_WORLD, &f->config, NULL, 0, &f->error));
    CHECK(says(f, HALOLIFE_INVALID, "no assets"));
    CHECK(!halolife_sync_create(MPI_COMM_WORLD, &f->config, NULL, 4097, &f->error));
    CHECK(says(f, HALOLIFE_INVALID, "0 to 4096 assets"));
    CHECK(create(f) && !run(f, INT64_MAX) && says(f, HALOLIFE_INVALID, "end time"));
}

static void expect_stall(fixture *f, place where)
{
    f->config.stall_timeout = 0.4;
    f->odd->hangs = where;
    CHECK(create(f) && !(run(f, 1000) && halolife_sync_reset(f->sync, &f->error)));
    CHECK(says(f, HALOLIFE_FAILED, "(pump) stalled"));
    CHECK(!run(f, 1000) && says(f, HALOLIFE_INVALID, "has stalled"));
    CHECK(!halolife_sync_destroy(f->sync));
    f->sync = NULL;
}

static void stall_in_initialise(fixture *f)
{
    expect_stall(f, IN_INITIALISE);
}

static void stall_in_reset(fixture *f)
{
    expect_stall(f, IN_RESET);
}

static void stall_of_a_thread_that_never_calls(fixture *f)
{
    if (f->rank == f->ranks - 1) f->assets[1] = (halolife_sync_asset){"pump", STEP};
    expect_stall(f, NOWHERE);
}

int main(int argc, char **argv)
{
    static void (*const cases[])(fixture *) = {goes_on_and_resets,
                                               one_rank_stops_all,
                                               stop_ends_pacing,
                                               failures,
                                               own_thread,
                                               refusals,
                                               stall_in_initialise,
                                               stall_in_reset,
                                               stall_of_a_thread_that_never_calls};
    enum { CASES = sizeof cases / sizeof *cases };
    static fixture fixtures[CASES]; // stalled callbacks keep theirs

    CHECK(!create(fixtures) && says(fixtures, HALOLIFE_INVALID, "MPI_Init"));
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    for (int i = 0; i < CASES; i++) {
        fixture *f = &fixtures[i];
        MPI_Comm_rank(MPI_COMM_WORLD, &f->rank);
        MPI_Comm_size(MPI_COMM_WORLD, &f->ranks);
        f->odd = f->rank == f->ranks - 1 ? &f->probes[1] : &f->elsewhere;
        f->config.max_delay = MAX_DELAY;
        for (int a = 0; a < ASSETS; a++)
            f->assets[a] = (halolife_sync_asset){a ? "pump" : NULL, STEP,    &f->probes[a],
                                                 on_initialise,     on_step, on_reset};
        cases[i](f);
        CHECK(halolife_sync_destroy(f->sync));
    }
    if (fixtures->rank == 0) printf("%d cases passed\n", CASES);
    MPI_Finalize();
}
