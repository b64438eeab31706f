// Runs seeded random configurations, and checks the bound from outside the clock: assets post their
// progress in memory that all ranks share, and each looks at all the others before every step.
// Usage: sync_random library|classic|strips FIRST_SEED COUNT
#include "base/integer.h"
#include "check.h"
#include "sync/clock.h"

#include <halolife/sync.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { MAX_ASSETS = 10, UNTIL = 240 };

// Relaxed, so that ThreadSanitizer sees no order between the assets but the clock's.
typedef _Atomic int64_t progress;

typedef struct trial trial;

typedef struct {
    trial *trial;
    int number; // in the job
    int64_t step, last_time;
    bool own_thread;
    pthread_t thread;
    int64_t time, steps, overshoots, at_the_bound;
    progress sent;
    bool reached[UNTIL + 1]; // plain memory that the clock alone makes safe to read
} actor;

struct trial {
    uint64_t seed;
    int rank, ranks, total, first, count;
    int64_t core_step, max_delay, stop_at, origin, from, to;
    bool classic;
    progress *posted;
    actor actors[MAX_ASSETS];
    halolife_sync *sync;
    sync_clock *clock;
    int owner[MAX_ASSETS];
};

// From 0 to below - 1, and the same on all ranks.
static int64_t draw(const trial *t, int64_t what, int64_t which, int64_t below)
{
    int64_t key[] = {what, which};
    return (int64_t)(XXH3_64bits_withSeed(key, sizeof key, t->seed) % (uint64_t)below);
}

static void take_step(actor *a, int64_t time)
{
    trial *t = a->trial;
    CHECK(time == a->time + a->step);
    int64_t floor = time - t->max_delay;
    for (int i = 0; i < t->total; i++) {
        int64_t other = atomic_load_explicit(&t->posted[i], memory_order_relaxed);
        a->overshoots += other < floor;
        a->at_the_bound += other == floor && i != a->number;
    }
    for (actor *b = t->actors + t->first; b < t->actors + t->first + t->count; b++)
        if (!t->classic && floor >= b->step && floor <= b->last_time)
            CHECK(b->reached[floor - floor % b->step]);
    if (draw(t, 100 + a->number, time, 40) == 0) usleep(draw(t, 200 + a->number, time, 1500));

    a->reached[a->time = time] = true;
    a->steps++;
    atomic_store_explicit(&t->posted[a->number], time == a->last_time ? INT64_MAX : time,
                          memory_order_relaxed);
}

static halolife_sync_outcome on_step(void *context, int64_t time, halolife_error *error)
{
    (void)error;
    actor *a = context;
    take_step(a, time);
    if (a->number == 0 && time == a->trial->stop_at) halolife_sync_stop(a->trial->sync);
    return time == a->last_time ? HALOLIFE_SYNC_FINISHED : HALOLIFE_SYNC_CONTINUE;
}

static void *drive(void *context)
{
    actor *a = context;
    int index = a->number - a->trial->first;
    for (int64_t time; halolife_sync_advance(a->trial->sync, index, &time);)
        if (on_step(a, time, NULL) == HALOLIFE_SYNC_FINISHED)
            halolife_sync_finish(a->trial->sync, index, NULL);
    return NULL;
}

static void run_own_threads(trial *t, void *(*body)(void *))
{
    actor *mine = t->actors + t->first;
    for (actor *a = mine; a < mine + t->count; a++)
        if (a->own_thread) CHECK(pthread_create(&a->thread, NULL, body, a) == 0);
    for (actor *a = mine; a < mine + t->count; a++)
        if (a->own_thread) pthread_join(a->thread, NULL);
}

static void run_library(trial *t)
{
    halolife_sync_asset assets[MAX_ASSETS];
    for (int i = 0; i < t->count; i++) {
        actor *a = &t->actors[t->first + i];
        assets[i] = (halolife_sync_asset){NULL, a->step, a, .on_step = a->own_thread ? 0 : on_step};
    }
    halolife_sync_config config = {t->max_delay, t->core_step, t->classic, .stall_timeout = 30};
    halolife_error error;
    CHECK(t->sync = halolife_sync_create(MPI_COMM_WORLD, &config, assets, t->count, &error));
    const int64_t ends[] = {draw(t, 9, 0, UNTIL), UNTIL, UNTIL}; // one may be stopped
    for (int run = 0; run < 3; run++) {
        CHECK(halolife_sync_start(t->sync, ends[run], &error));
        run_own_threads(t, drive);
        CHECK(halolife_sync_wait(t->sync, &error));
    }
    CHECK(t->classic || halolife_sync_measure(t->sync).violations == 0);
    CHECK(halolife_sync_destroy(t->sync));
}

static int remote_owner(const trial *t, int number)
{
    bool remote = number >= 0 && number < t->total && t->owner[number] != t->rank;
    return remote ? t->owner[number] : MPI_PROC_NULL;
}

// Through memory within a rank, as in Life. MPICH 4.0 hangs on messages between a rank's own
// threads.
static void meet_neighbours(actor *a, int64_t time)
{
    trial *t = a->trial;
    atomic_store_explicit(&a->sent, time, memory_order_relaxed);
    for (int side = -1; side <= 1; side += 2) {
        int from = a->number - side;
        MPI_Sendrecv(NULL, 0, MPI_BYTE, remote_owner(t, a->number + side), 0, NULL, 0, MPI_BYTE,
                     remote_owner(t, from), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (from < t->first || from >= t->first + t->count) continue;
        while (atomic_load_explicit(&t->actors[from].sent, memory_order_relaxed) < time)
            sched_yield();
    }
}

// As a strip of Life does: between the wait and the publishing, it blocks for its neighbours.
static void *strip(void *context)
{
    actor *a = context;
    trial *t = a->trial;
    for (int64_t time = t->from + a->step; time <= t->to; time += a->step) {
        CHECK(clock_wait(t->clock, a->number - t->first, t->origin + time));
        meet_neighbours(a, time);
        take_step(a, time);
        clock_publish(t->clock, a->number - t->first, t->origin + time);
    }
    clock_leave(t->clock, a->number - t->first);
    return NULL;
}

static void run_strips(trial *t)
{
    clock_config config = {MPI_COMM_WORLD,        t->count, t->first, 1, t->max_delay,
                           .oversubscribed = true};
    halolife_error error;
    CHECK(t->clock = clock_create(&config, &error));
    t->origin = draw(t, 10, 0, 2) ? 0 : INT64_MAX - 1 - UNTIL;
    for (t->from = 0; t->from < UNTIL; t->from = t->to) {
        t->to = min64(t->from + t->actors[0].step * (1 + draw(t, 11, t->from, 30)), UNTIL);
        clock_begin(t->clock, t->origin + t->from);
        if (draw(t, 12, t->from, 2)) clock_limit(t->clock, t->origin + t->to);
        run_own_threads(t, strip);
        clock_end(t->clock);
        CHECK(clock_measure(t->clock).violations == 0);
    }
    clock_destroy(t->clock);
}

static int64_t gcd(int64_t a, int64_t b)
{
    return b ? gcd(b, a % b) : a;
}

static void make_trial(trial *t, bool strips)
{
    t->total = 2 + (int)draw(t, 1, 0, MAX_ASSETS - 1);
    t->core_step = strips ? 1 : 1 + draw(t, 2, 0, 10);
    for (int i = 0; i < t->total; i++) {
        actor *a = &t->actors[i];
        *a = (actor){t, i, strips ? 3 + draw(t, 3, 0, 4) : 1 + draw(t, 3, i, 9), INT64_MAX,
                     .own_thread = strips || draw(t, 4, i, 3) == 0};
        if (!strips && draw(t, 5, i, 4) == 0) a->last_time = a->step * (1 + draw(t, 6, i, 20));
        t->max_delay = max64(t->max_delay, t->core_step + a->step - gcd(t->core_step, a->step));
        int previous = i ? t->owner[i - 1] : 0;
        t->owner[i] =
            (int)min64(previous + draw(t, 7, i, 8) / 4 + (draw(t, 7, i, 8) == 7), t->ranks - 1);
        t->first += t->owner[i] < t->rank;
        t->count += t->owner[i] == t->rank;
        if (t->rank == 0) atomic_store(&t->posted[i], 0);
    }
    if (draw(t, 8, 0, 2)) t->max_delay += draw(t, 8, 1, 30); // else on the edge of deadlock
    t->stop_at = t->actors[0].step * draw(t, 9, 1, 25);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int level, unit;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    CHECK(argc == 4);
    trial blank = {.classic = strcmp(argv[1], "classic") == 0};
    bool strips = strcmp(argv[1], "strips") == 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &blank.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &blank.ranks);
    MPI_Win window;
    MPI_Aint bytes = blank.rank == 0 ? MAX_ASSETS * sizeof(progress) : 0;
    MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &blank.posted, &window);
    MPI_Win_shared_query(window, 0, &bytes, &unit, &blank.posted);

    int64_t totals[3] = {0};
    for (uint64_t n = 0; n < strtoull(argv[3], NULL, 10); n++) {
        trial t = blank;
        t.seed = strtoull(argv[2], NULL, 10) + n;
        if (t.rank == 0) fprintf(stderr, "seed %" PRIu64 "\n", t.seed);
        make_trial(&t, strips);
        (strips ? run_strips : run_library)(&t);
        for (const actor *a = t.actors + t.first; a < t.actors + t.first + t.count; a++) {
            CHECK(a->steps == min64(a->last_time, UNTIL) / a->step);
            totals[0] += a->steps, totals[1] += a->overshoots, totals[2] += a->at_the_bound;
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, totals, 3, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (blank.rank == 0)
        printf("{\"steps\": %" PRId64 ", \"overshoots\": %" PRId64 ", \"at_the_bound\": %" PRId64
               "}\n",
               totals[0], totals[1], totals[2]);
    MPI_Win_free(&window);
    MPI_Finalize();
}
