// Runs seeded random graphs of ports, and compares every step with that of a sequential master.
// An asset's state is a hash of all that it has read, and its outputs are filled from its state.
// Usage: ports_random FIRST_SEED COUNT
#include "base/integer.h"
#include "check.h"

#include <halolife/sync.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { MAX_ASSETS = 7, OUTPUTS = 2, INPUTS = 3, UNTIL = 150, MAX_WORDS = 3000 };

typedef struct trial trial;

typedef struct {
    int asset, output; // its source; the asset is -1 for none
    int64_t delay;
    uint64_t value[MAX_WORDS];
} input;

typedef struct {
    trial *trial;
    int number, rank, index;
    int64_t step, last_time;
    bool own_thread;
    pthread_t thread;
    size_t words[OUTPUTS];
    uint64_t outputs[OUTPUTS][MAX_WORDS];
    input inputs[INPUTS];
    int64_t time;
    uint64_t state, expected[UNTIL + 1]; // by step
} actor;

struct trial {
    uint64_t seed;
    int rank, ranks, total;
    int64_t stop_at;
    actor actors[MAX_ASSETS];
    halolife_sync *sync;
};

// From 0 to below - 1, and the same on all ranks.
static int64_t draw(const trial *t, int64_t what, int64_t which, int64_t below)
{
    int64_t key[] = {what, which};
    return (int64_t)(XXH3_64bits_withSeed(key, sizeof key, t->seed) % (uint64_t)below);
}

static void fill(uint64_t *words, size_t count, uint64_t state, int output)
{
    for (size_t i = 0; i < count; i++) words[i] = state + OUTPUTS * i + output;
}

static uint64_t next_state(const actor *a, uint64_t state)
{
    for (const input *in = a->inputs; in < a->inputs + INPUTS; in++) {
        const size_t words = in->asset < 0 ? 1 : a->trial->actors[in->asset].words[in->output];
        state = XXH3_64bits_withSeed(in->value, words * sizeof *in->value, state);
    }
    return state;
}

// Takes the steps in the order of their starts, and keeps every sample.
static void run_master(trial *t)
{
    for (int64_t now = 0; now < UNTIL; now++)
        for (actor *a = t->actors; a < t->actors + t->total; a++) {
            if (now % a->step != 0 || now + a->step > min64(a->last_time, UNTIL)) continue;
            for (input *in = a->inputs; in < a->inputs + INPUTS; in++) {
                if (in->asset < 0) continue;
                const actor *source = &t->actors[in->asset];
                const int64_t seen = min64(max64(now - in->delay, 0), source->last_time);
                fill(in->value, source->words[in->output], source->expected[seen / source->step],
                     in->output);
            }
            a->expected[now / a->step + 1] = next_state(a, a->expected[now / a->step]);
        }
}

static void show(actor *a)
{
    for (int i = 0; i < OUTPUTS; i++) fill(a->outputs[i], a->words[i], a->state, i);
}

static bool on_initialise(void *context, halolife_error *error)
{
    (void)error;
    actor *a = context;
    a->time = 0;
    a->state = a->expected[0];
    show(a);
    return true;
}

static halolife_sync_outcome on_step(void *context, int64_t time, halolife_error *error)
{
    (void)error;
    actor *a = context;
    trial *t = a->trial;
    CHECK(time == a->time + a->step);
    if (draw(t, 100 + a->number, time, 25) == 0) usleep(draw(t, 200 + a->number, time, 1500));
    a->time = time;
    a->state = next_state(a, a->state);
    CHECK(a->state == a->expected[time / a->step]);
    show(a);
    if (a->number == 0 && time == t->stop_at) halolife_sync_stop(t->sync);
    return time == a->last_time ? HALOLIFE_SYNC_FINISHED : HALOLIFE_SYNC_CONTINUE;
}

static void *drive(void *context)
{
    actor *a = context;
    for (int64_t time; halolife_sync_advance(a->trial->sync, a->index, &time);)
        if (on_step(a, time, NULL) == HALOLIFE_SYNC_FINISHED)
            halolife_sync_finish(a->trial->sync, a->index, NULL);
    return NULL;
}

static void invent(trial *t)
{
    t->total = 1 + (int)draw(t, 0, 0, MAX_ASSETS);
    for (int i = 0; i < t->total; i++) {
        actor *a = &t->actors[i];
        *a = (actor){t,
                     i,
                     (int)draw(t, 1, i, t->ranks),
                     .step = 1 + draw(t, 2, i, 9),
                     .own_thread = draw(t, 3, i, 3) == 0,
                     .expected = {t->seed * 100 + i}};
        a->last_time = draw(t, 4, i, 4) ? INT64_MAX : a->step * (1 + draw(t, 5, i, 15));
        for (int o = 0; o < OUTPUTS; o++) // a few large samples fill a message
            a->words[o] = draw(t, 6 + o, i, 5) ? 1 + draw(t, 8 + o, i, 20) : MAX_WORDS;
        for (int n = 0; n < INPUTS; n++)
            a->inputs[n] =
                (input){(int)draw(t, 10 + n, i, t->total + 1) - 1, (int)draw(t, 20 + n, i, OUTPUTS),
                        draw(t, 30 + n, i, 2) * draw(t, 40 + n, i, 30)};
    }
    t->stop_at = t->actors[0].step * draw(t, 50, 0, 15);
}

static void declare_ports(trial *t, actor *a)
{
    char name[32], source[32];
    for (int o = 0; o < OUTPUTS && a->rank == t->rank; o++) {
        snprintf(name, sizeof name, "%d.%d", a->number, o);
        halolife_sync_output(t->sync, a->index, name, NULL, a->outputs[o], 8 * a->words[o]);
    }
    for (int n = 0; n < INPUTS; n++) {
        input *in = &a->inputs[n];
        snprintf(name, sizeof name, "%d.%d", a->number, n);
        snprintf(source, sizeof source, "%d.%d", in->asset, in->output);
        if (a->rank == t->rank)
            halolife_sync_input(t->sync, a->index, name, NULL, in->value,
                                in->asset < 0 ? 8 : 8 * t->actors[in->asset].words[in->output]);
        if (in->asset >= 0 && (t->rank == n % t->ranks || draw(t, 60 + n, a->number, 2)))
            halolife_sync_connect(t->sync, source, name, in->delay);
    }
}

// Half of the trials get the smallest max delay that is accepted.
static void create(trial *t)
{
    halolife_sync_asset assets[MAX_ASSETS];
    int count = 0;
    for (actor *a = t->actors; a < t->actors + t->total; a++) {
        if (a->rank != t->rank) continue;
        assets[a->index = count++] = (halolife_sync_asset){
            NULL, a->step, a, a->own_thread ? NULL : on_initialise, a->own_thread ? NULL : on_step};
    }
    halolife_sync_config config = {.max_delay = 1 + draw(t, 51, 0, 2) * draw(t, 52, 0, 60),
                                   .core_step = draw(t, 53, 0, 6),
                                   .classic = draw(t, 54, 0, 4) == 0};
    halolife_error error;
    while (!(t->sync = halolife_sync_create(MPI_COMM_WORLD, &config, assets, count, &error))) {
        CHECK(strstr(error.message, "deadlock"));
        config.max_delay++;
    }
    for (actor *a = t->actors; a < t->actors + t->total; a++) declare_ports(t, a);
}

static void run_to(trial *t, int64_t until)
{
    halolife_error error;
    CHECK(halolife_sync_start(t->sync, until, &error));
    for (actor *a = t->actors; a < t->actors + t->total; a++)
        if (a->rank == t->rank && a->own_thread) CHECK(!pthread_create(&a->thread, NULL, drive, a));
    for (actor *a = t->actors; a < t->actors + t->total; a++)
        if (a->rank == t->rank && a->own_thread) pthread_join(a->thread, NULL);
    CHECK(halolife_sync_wait(t->sync, &error));
}

// Two whole lives with a reset between, each in several starts, one of which may be stopped.
static int64_t run_trial(trial *t)
{
    invent(t);
    run_master(t);
    create(t);
    int64_t steps = 0;
    for (int life = 0; life < 2; life++) {
        for (actor *a = t->actors; a < t->actors + t->total; a++)
            if (a->own_thread) on_initialise(a, NULL);
        run_to(t, draw(t, 55, life, UNTIL));
        run_to(t, UNTIL);
        run_to(t, UNTIL);
        for (const actor *a = t->actors; a < t->actors + t->total; a++)
            CHECK(a->rank != t->rank || a->time == min64(a->last_time, UNTIL - UNTIL % a->step));
        steps += halolife_sync_measure(t->sync).steps;
        CHECK(halolife_sync_reset(t->sync, &(halolife_error){0}));
    }
    CHECK(halolife_sync_destroy(t->sync));
    return steps;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    static trial t;
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &t.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &t.ranks);
    const uint64_t first = strtoull(argv[1], NULL, 10), count = strtoull(argv[2], NULL, 10);
    long long steps = 0;
    for (t.seed = first; t.seed < first + count; t.seed++) steps += run_trial(&t);
    if (t.rank == 0) printf("%lld\n", steps);
    MPI_Finalize();
}
