#include "cli/cosim/guard.h"

#include "cli/print.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_bool guarding; // read by whichever thread calls exit; it orders nothing

static void notice_exit(int status, void *unused)
{
    (void)unused;
    if (!atomic_load(&guarding)) return;
    fflush(stdout);
    print_own_message("an FMU has ended the process, by calling exit(%d)", status);
    _exit(HALOLIFE_FAILED);
}

process_guard guard_begin(bool in_process)
{
    atomic_store(&guarding, in_process);
    if (in_process) on_exit(notice_exit, NULL);
    const process_guard guard = {in_process ? open(".", O_PATH | O_CLOEXEC) : -1,
                                 fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
    if (guard.results >= 0) dup2(STDERR_FILENO, STDOUT_FILENO);
    return guard;
}

void guard_end(const process_guard *guard)
{
    atomic_store(&guarding, false);
    if (guard->directory >= 0) close(guard->directory);
    if (guard->results >= 0) close(guard->results);
}

bool guard_return(const process_guard *guard, halolife_error *error)
{
    return guard->directory < 0 || fchdir(guard->directory) == 0 ||
           error_failed(error, "can't return to the working directory: %s", strerror(errno));
}

void guard_open_results(const process_guard *guard)
{
    fflush(stdout);
    if (guard->results >= 0) dup2(guard->results, STDOUT_FILENO);
}

bool guard_close_results(halolife_error *error)
{
    const bool written = print_flush(error);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return written;
}
