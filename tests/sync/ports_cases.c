// What ports refuse, and what ends a wait for data. The writer is on the last rank, and the reader
// on the first. The max delay is so large that the reader never waits for anything but data.
#include "base/mpi/memory.h"
#include "check.h"

#include <halolife/sync.h>
#include <string.h>
#include <unistd.h>

enum { STEP = 10, MAX_DELAY = 1000, TROUBLE_AT = 50, LARGE = 1 << 16 };

typedef enum { NO_TROUBLE, STOPS, FAILS, HANGS } trouble;

typedef struct {
    int rank, ranks;
    halolife_sync_config config;
    halolife_sync *sync;
    halolife_error error;
    trouble trouble;
    int64_t written[LARGE], read[LARGE], reader_time;
} fixture;

static halolife_sync_outcome write_step(void *context, int64_t time, halolife_error *error)
{
    fixture *f = context;
    f->written[0] = time;
    if (time != TROUBLE_AT || f->trouble == NO_TROUBLE) return HALOLIFE_SYNC_CONTINUE;
    usleep(50000); // until the reader sleeps
    if (f->trouble == STOPS) halolife_sync_stop(f->sync);
    while (f->trouble == HANGS) pause();
    snprintf(error->message, sizeof error->message, "a leak");
    return f->trouble == FAILS ? HALOLIFE_SYNC_FAILED : HALOLIFE_SYNC_CONTINUE;
}

static halolife_sync_outcome read_step(void *context, int64_t time, halolife_error *error)
{
    (void)error;
    fixture *f = context;
    CHECK(f->read[0] == time - STEP);
    f->reader_time = time;
    return HALOLIFE_SYNC_CONTINUE;
}

static void create(fixture *f, size_t size)
{
    CHECK(halolife_sync_destroy(f->sync));
    const bool reads = f->rank == 0, writes = f->rank == f->ranks - 1;
    const halolife_sync_asset assets[] = {{"reader", STEP, f, .on_step = read_step},
                                          {"writer", STEP, f, .on_step = write_step}};
    f->sync = halolife_sync_create(MPI_COMM_WORLD, &f->config, assets + !reads, reads + writes,
                                   &f->error);
    CHECK(f->sync);
    if (reads) halolife_sync_input(f->sync, 0, "reader.time", "int64", f->read, size);
    if (writes) halolife_sync_output(f->sync, reads, "writer.time", "int64", f->written, size);
    halolife_sync_connect(f->sync, "writer.time", "reader.time", 0);
}

static bool run(fixture *f, int64_t until)
{
    return halolife_sync_start(f->sync, until, &f->error) && halolife_sync_wait(f->sync, &f->error);
}

static bool fails(fixture *f, halolife_status status, const char *words)
{
    const bool failed =
        !run(f, 200) && f->error.status == status && strstr(f->error.message, words);
    if (!failed) fprintf(stderr, "wanted \"%s\", got \"%s\"\n", words, f->error.message);
    return failed;
}

// The mistake is made on one rank, and all must hear of it.
#define REFUSED(words, mistake)                                                                    \
    do {                                                                                           \
        create(f, 8);                                                                              \
        if (f->rank == 0) (mistake);                                                               \
        CHECK(fails(f, HALOLIFE_INVALID, words) && f->reader_time == 0);                           \
    } while (0)

static void connect_other(fixture *f, const char *type, size_t size, const char *to)
{
    halolife_sync_output(f->sync, 0, "other", NULL, f->written, 8);
    halolife_sync_input(f->sync, 0, "reader.more", type, f->read, size);
    halolife_sync_connect(f->sync, strcmp(to, "reader.time") ? "writer.time" : "other", to, 0);
}

static void refusals(fixture *f)
{
    char long_name[HALOLIFE_SYNC_MAX_NAME + 2] = "";
    memset(long_name, 'x', HALOLIFE_SYNC_MAX_NAME + 1);
    REFUSED("needs a name", halolife_sync_input(f->sync, 0, NULL, NULL, f->read, 8));
    REFUSED("at most 127 bytes", halolife_sync_input(f->sync, 0, long_name, NULL, f->read, 8));
    REFUSED("input u is for asset 2", halolife_sync_input(f->sync, 2, "u", NULL, f->read, 8));
    REFUSED("output y has no memory", halolife_sync_output(f->sync, 0, "y", NULL, NULL, 8));
    REFUSED("output y must have 1 to", halolife_sync_output(f->sync, 0, "y", NULL, f->read, 0));
    REFUSED("two outputs are named writer.time",
            halolife_sync_output(f->sync, 0, "writer.time", NULL, f->read, 8));
    REFUSED("delay from a to b", halolife_sync_connect(f->sync, "a", "b", -1));
    REFUSED("no output is named writer.tmie; the nearest is writer.time",
            halolife_sync_connect(f->sync, "writer.tmie", "x", 0));
    REFUSED("no input is named reader.mor; the nearest is reader.more",
            connect_other(f, NULL, 8, "reader.mor"));
    REFUSED("reader.time has two sources", connect_other(f, NULL, 8, "reader.time"));
    REFUSED("has two delays", halolife_sync_connect(f->sync, "writer.time", "reader.time", 5));
    REFUSED("writer.time has 8 bytes, but the input reader.more has 4",
            connect_other(f, NULL, 4, "reader.more"));
    REFUSED("writer.time is int64, but the input reader.more is double",
            connect_other(f, "double", 8, "reader.more"));
}

static void refuses_what_memory_cannot_hold(fixture *f)
{
    f->config.max_delay = HALOLIFE_SYNC_MAX_TIME;
    create(f, 8);
    CHECK(fails(f, HALOLIFE_INVALID, "100000000000000001 samples of writer.time"));
}

static void refuses_a_late_port(fixture *f)
{
    create(f, 8);
    CHECK(run(f, 100));
    if (f->rank == 0) halolife_sync_input(f->sync, 0, "u", NULL, f->read, 8);
    CHECK(fails(f, HALOLIFE_INVALID, "input for u comes too late"));
}

static void a_stop_ends_the_wait(fixture *f)
{
    f->trouble = STOPS;
    create(f, 8);
    CHECK(run(f, 200) && f->reader_time <= TROUBLE_AT + STEP);
    CHECK(run(f, 200) && (f->rank > 0 || f->reader_time == 200));
}

static void a_failure_ends_the_wait(fixture *f)
{
    f->trouble = FAILS;
    create(f, 8);
    CHECK(fails(f, HALOLIFE_FAILED, "(writer) failed in its step to 50us: a leak"));
    CHECK(f->reader_time <= TROUBLE_AT);
    f->trouble = NO_TROUBLE;
    f->written[0] = 0;
    CHECK(halolife_sync_reset(f->sync, &f->error));
    CHECK(run(f, 200) && (f->rank > 0 || f->reader_time == 200));
}

// The reader stays asleep, and is not the one that gets named.
static void a_stall_ends_the_wait(fixture *f)
{
    f->trouble = HANGS;
    f->config.stall_timeout = 0.5;
    create(f, 8);
    CHECK(fails(f, HALOLIFE_FAILED, "(writer) stalled"));
    CHECK(!halolife_sync_destroy(f->sync));
    f->sync = NULL;
}

// 250 MB go through a connection that needs two slots.
static void memory_is_bounded(fixture *f)
{
    f->config.max_delay = STEP;
    create(f, sizeof f->written);
    CHECK(run(f, (int64_t)10 * STEP));
    const double before = memory_peak();
    CHECK(run(f, (int64_t)500 * STEP));
    CHECK(before > 0 && memory_peak() < before + 50e6);
}

int main(int argc, char **argv)
{
    static void (*const cases[])(fixture *) = {refusals,
                                               refuses_what_memory_cannot_hold,
                                               refuses_a_late_port,
                                               a_stop_ends_the_wait,
                                               a_failure_ends_the_wait,
                                               memory_is_bounded,
                                               a_stall_ends_the_wait};
    enum { CASES = sizeof cases / sizeof *cases };
    static fixture fixtures[CASES]; // a stalled callback keeps its own
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    for (int i = 0; i < CASES; i++) {
        fixture *f = &fixtures[i];
        MPI_Comm_rank(MPI_COMM_WORLD, &f->rank);
        MPI_Comm_size(MPI_COMM_WORLD, &f->ranks);
        f->config.max_delay = MAX_DELAY;
        cases[i](f);
        CHECK(halolife_sync_destroy(f->sync));
    }
    if (fixtures->rank == 0) printf("%d cases passed\n", CASES);
    MPI_Finalize();
}
