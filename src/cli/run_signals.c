#include "cli/run_signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

// Any thread may run the handler. Relaxed, because the number is all that it publishes.
static atomic_int pending;

static void note(int number)
{
    atomic_store_explicit(&pending, number, memory_order_relaxed);
}

void run_signals_catch(int argc, char **argv)
{
    bool wanted = false;
    for (int i = 1; i < argc; i++)
        wanted |= strncmp(argv[i], "--checkpoint", strlen("--checkpoint")) == 0;
    if (!wanted) return;

    // The handler stays: Slurm and mpirun repeat a signal, and that must not cut the write short.
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    // Ctrl-C also ends a `tee` that takes the log, and a message must not end the run unsaved.
    signal(SIGPIPE, SIG_IGN);
}

int run_signals_pending(void)
{
    return atomic_load_explicit(&pending, memory_order_relaxed);
}

const char *run_signals_name(int number)
{
    return number == SIGUSR1 ? "SIGUSR1" : number == SIGTERM ? "SIGTERM" : "SIGINT";
}
