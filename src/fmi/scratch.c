#include "fmi/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// A shell that waits until our end of a socket closes. It has a process group of its own, out of
// reach of Ctrl-C and of mpirun, and ignores what Slurm sends to all processes of a job.
static int hire_janitor(scratch_directory *scratch)
{
    char *script = "trap '' HUP INT TERM USR1; read -r line; command -p rm -rf -- \"$1\"";
    char *const words[] = {"sh", "-c", script, "halolife-janitor", scratch->path, NULL};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t janitor;
    const int failure =
        posix_spawn(&janitor, "/bin/sh", &actions, &attributes, words, (char *const[]){NULL});
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    if (failure) {
        close(ends[1]);
        return failure;
    }
    scratch->janitor = janitor;
    scratch->lifeline = ends[1];
    return 0;
}

bool scratch_make(scratch_directory *scratch, halolife_error *error)
{
    const char *place = getenv("TMPDIR");
    if (!place || !*place) place = "/tmp";
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/halolife-fmus-XXXXXX", place);
    if (!mkdtemp(name))
        return error_failed(error, "can't unpack FMUs into %s: %s; TMPDIR can name another place",
                            place, strerror(errno));
    const int failure = realpath(name, scratch->path) ? hire_janitor(scratch) : errno;
    if (!failure) return true;
    rmdir(name);
    return error_failed(error, "can't start the process that removes unpacked FMUs: %s",
                        strerror(failure));
}

void scratch_remove(scratch_directory *scratch)
{
    if (!scratch->janitor) return;
    shutdown(scratch->lifeline, SHUT_WR); // which holds even if an FMU has forked
    close(scratch->lifeline);
    while (waitpid(scratch->janitor, NULL, 0) < 0 && errno == EINTR) continue;
    scratch->janitor = 0;
}
