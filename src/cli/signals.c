// A handler alone won't do, as any library may replace it at any time: LLVM, under an OpenCL
// driver, takes SIGUSR1, and UCX takes SIGHUP. So the signals are blocked before there are other
// threads, and stay pending whatever is installed. The handler is for a thread that unblocks them
// even so.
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

// Any thread may run the handler. Relaxed, because the number is all that it publishes.
static atomic_int caught;

static void note(int number)
{
    atomic_store_explicit(&caught, number, memory_order_relaxed);
}

#if !HALOLIFE_SIMULATED // a module can't have this section
static void look_at_start(void)
{
    for (int i = 0; i < STOPS; i++) {
        struct sigaction action;
        sigaction(stops[i].number, NULL, &action);
        ignored_at_start[i] = action.sa_handler == SIG_IGN;
    }
}

// This runs before the libraries' constructors, one of which is where UCX takes SIGHUP.
__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = look_at_start;
#endif

// Under nohup, the user has asked for the run to go on.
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
    // Ctrl-C also ends a `tee` that takes the log, and a message must not end the run unsaved.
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
            continue; // a library that takes one of these cleans up, and then ends the process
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
