// The stop signals are blocked before any other thread starts, and the run polls for pending ones.
// A handler alone isn't enough, because libraries replace handlers: LLVM, under an OpenCL driver,
// takes SIGUSR1, and UCX takes SIGHUP. Our handler is for a thread that unblocks them anyway.
#include "cli/signals.h"

#include "base/mpi/wait.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static const struct {
    int number;
    const char *name;
} stops[] = {{SIGUSR1, "SIGUSR1"}, {SIGTERM, "SIGTERM"}, {SIGINT, "SIGINT"}, {SIGHUP, "SIGHUP"}};
enum { STOPS = sizeof stops / sizeof *stops };

static bool ignored_at_start[STOPS];

// Any thread may run the handler. Access is relaxed, because no other data depends on the number.
static atomic_int caught;

static void note(int number)
{
    atomic_store_explicit(&caught, number, memory_order_relaxed);
}

#if !HALOLIFE_SIMULATED // SimGrid's module is a shared object, which can't have .preinit_array
static void look_at_start(void)
{
    for (int i = 0; i < STOPS; i++) {
        struct sigaction action;
        sigaction(stops[i].number, NULL, &action);
        ignored_at_start[i] = action.sa_handler == SIG_IGN;
    }
}

// look_at_start must run before the libraries' constructors, because UCX's takes SIGHUP.
__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = look_at_start;
#endif

// Under nohup, SIGHUP is ignored at the start, and then it doesn't stop the run.
static bool stops_the_run(int index)
{
    return stops[index].number != SIGHUP || !ignored_at_start[index];
}

static bool asks_to_end(int index)
{
    return stops[index].number == SIGTERM || stops[index].number == SIGINT;
}

void signals_arrange(bool saves)
{
    signal(SIGXFSZ, SIG_IGN); // a write past `ulimit -f` then fails like any other
    // Ctrl-C also ends a `tee` that reads the log. SIGPIPE would then kill the run before it saves.
    if (saves) signal(SIGPIPE, SIG_IGN);

    sigset_t held;
    sigemptyset(&held);
    for (int i = 0; i < STOPS; i++) {
        struct sigaction action = {.sa_handler = ignored_at_start[i] ? SIG_IGN : SIG_DFL,
                                   .sa_flags = SA_RESTART};
        if (saves && stops_the_run(i)) {
            action.sa_handler = note;
            sigaddset(&held, stops[i].number);
        } else if (asks_to_end(i)) {
            continue; // keep a library's handler, which cleans up and then ends the process
        }
        sigaction(stops[i].number, &action, NULL);
    }
    pthread_sigmask(SIG_BLOCK, &held, NULL);
}

void signals_let_through(void)
{
    sigset_t released;
    sigemptyset(&released);
    for (int i = 0; i < STOPS; i++) {
        if (!asks_to_end(i)) continue;
        signal(stops[i].number, ignored_at_start[i] ? SIG_IGN : SIG_DFL);
        sigaddset(&released, stops[i].number);
    }
    pthread_sigmask(SIG_UNBLOCK, &released, NULL);
}

int signals_pending(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (int i = 0; i < STOPS; i++)
        if (stops_the_run(i) && sigismember(&pending, stops[i].number)) return stops[i].number;
    return atomic_load_explicit(&caught, memory_order_relaxed);
}

const char *signals_name(int number)
{
    int i = 0;
    while (i + 1 < STOPS && stops[i].number != number) i++;
    return stops[i].name;
}
