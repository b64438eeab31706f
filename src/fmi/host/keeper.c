// The keeper is the parent of a rank's hosts, and adopts their orphans. It must outlive the rank,
// so it blocks all signals and has its own process group, out of reach of Ctrl-C and mpirun.
#include "fmi/host/host.h"

#include "base/os/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <halolife/sync.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    pid_t pid; // or 0
    off_t offset;
} host_process;

typedef struct {
    const char *directory, *rank_pid;
    char *library_path; // the user's, or NULL
    host_process hosts[HALOLIFE_SYNC_MAX_ASSETS];
    int count;
} keeper;

static void close_channel(host_process *host, int wait_status, int start_failure)
{
    host->pid = 0;
    fmi_channel *channel = mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED,
                                HOST_CHANNELS_FD, host->offset);
    if (channel == MAP_FAILED) return; // the rank then sees a stall instead
    channel->wait_status = wait_status;
    if (start_failure) channel->start_failure = start_failure;
    event_raise(&channel->updates, CHANNEL_CLOSED);
    munmap(channel, sizeof *channel);
}

// An FMU that starts MPI for itself must not take our rank's place in the job.
static void forget_launcher(void)
{
    static const char *const prefixes[] = {"OMPI_COMM_", "OMPI_MCA_", "PMI_", "PMIX_"};
    char **kept = environ;
    for (char **entry = environ; *entry; entry++) {
        bool ours = false;
        for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
            ours |= strncmp(*entry, prefixes[i], strlen(prefixes[i])) == 0;
        if (!ours) *kept++ = *entry;
    }
    *kept = NULL;
}

// Not every MPI library closes its sockets on exec.
static void close_inherited_files(void)
{
    DIR *files = opendir("/proc/self/fd");
    for (const struct dirent *entry; files && (entry = readdir(files));) {
        const int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > HOST_CHANNELS_FD && fd != dirfd(files)) close(fd);
    }
    if (files) closedir(files);
}

// The libraries in the FMU's own folder come first in the search path. Its TMPDIR is within our
// directory, so that its temporary files are removed with ours.
static bool set_paths(const keeper *self, const host_request *request)
{
    char temporary[PATH_MAX], *libraries;
    snprintf(temporary, sizeof temporary, "%s/tmp%d", self->directory, request->number);
    const char *users = self->library_path ? self->library_path : "";
    if (asprintf(&libraries, "%s/%d/binaries/%s%s%s", self->directory, request->number,
                 request->platform, *users ? ":" : "", users) < 0)
        return false;
    const bool ok = mkdir(temporary, 0700) == 0 && setenv("TMPDIR", temporary, 1) == 0 &&
                    setenv("LD_LIBRARY_PATH", libraries, 1) == 0;
    free(libraries);
    return ok;
}

static void start_host(keeper *self, host_request *request)
{
    char program[PATH_MAX], offset[24], size[24];
    snprintf(program, sizeof program, "%s/" HOST_PROGRAM, self->directory);
    snprintf(offset, sizeof offset, "%lld", (long long)request->offset);
    snprintf(size, sizeof size, "%zu", request->size);
    char *const words[] = {HOST_PROGRAM, request->name, (char *)self->rank_pid, offset, size, NULL};
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    host_process *host = &self->hosts[request->number];
    host->offset = request->offset;
    self->count = request->number + 1;
    const int failure = set_paths(self, request)
                            ? posix_spawn(&host->pid, program, NULL, &attributes, words, environ)
                            : errno;
    posix_spawnattr_destroy(&attributes);
    if (failure) close_channel(host, 0, failure);
}

static void reap(keeper *self)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        for (host_process *host = self->hosts; host < self->hosts + self->count; host++)
            if (host->pid == pid) close_channel(host, status, 0);
}

static void kill_host(const host_process *host)
{
    if (host->pid) kill(host->pid, SIGKILL);
}

// Returns when the rank has closed its end.
static void serve_rank(keeper *self, int socket)
{
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    struct pollfd sources[] = {{socket, POLLIN}, {signalfd(-1, &child_ended, SFD_CLOEXEC), POLLIN}};
    while (poll(sources, 2, -1) > 0 || errno == EINTR) {
        struct signalfd_siginfo notice;
        if (sources[1].revents && read(sources[1].fd, &notice, sizeof notice) > 0) reap(self);
        if (!sources[0].revents) continue;
        host_request request;
        if (read(socket, &request, sizeof request) != sizeof request) return;
        if (request.kill)
            kill_host(&self->hosts[request.number]);
        else
            start_host(self, &request);
    }
}

static pid_t parent_of(pid_t pid)
{
    char path[32], text[256] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    if (!file) return 0;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    const char *after_name = strrchr(text, ')');
    return after_name ? (pid_t)strtol(after_name + strlen(") S "), NULL, 10) : 0;
}

// Kills all children of this process. False if there was none that could be killed.
static bool kill_children(void)
{
    bool any = false;
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        any |= pid > 0 && parent_of(pid) == getpid() && kill(pid, SIGKILL) == 0;
    }
    if (processes) closedir(processes);
    return any;
}

// The files go first, as Slurm may kill the keeper a moment after the rank. A child that dies hands
// its own children to the keeper. Those may write more files, hence the second removal.
static void clean_up(keeper *self)
{
    for (int i = 0; i < self->count; i++) kill_host(&self->hosts[i]);
    directory_remove(self->directory);
    for (int i = 0; i < self->count; i++)
        if (self->hosts[i].pid) waitpid(self->hosts[i].pid, NULL, 0);
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (pid > 0) continue;
        if (!kill_children()) break;
        wait(NULL);
    }
    directory_remove(self->directory);
}

// When one rank dies, Slurm kills the others together with their keepers. A site that tracks a step
// by ancestry spares this orphan, which only removes the files once the keeper is gone. It inherits
// the socket to the rank, so the rank waits for it too.
static void leave_orphan(const keeper *self)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return;
    const pid_t child = fork();
    if (child == 0) {
        close(ends[1]);
        if (fork() == 0 && read(ends[0], &(char){0}, 1) == 0) directory_remove(self->directory);
        _exit(EXIT_SUCCESS);
    }
    close(ends[0]);
    if (child > 0) waitpid(child, NULL, 0);
}

int keeper_run(const char *directory, const char *rank_pid)
{
    static keeper self;
    const char *library_path = getenv("LD_LIBRARY_PATH");
    self = (keeper){directory, rank_pid, library_path ? strdup(library_path) : NULL};
    signal(SIGCHLD, SIG_DFL);
    close_inherited_files();
    if (getenv("SLURM_JOB_ID")) leave_orphan(&self);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    forget_launcher();

    // The hosts read nothing, and what they print goes to standard error.
    const int socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, HOST_CHANNELS_FD + 1);
    if (freopen("/dev/null", "r", stdin)) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        serve_rank(&self, socket);
    }
    clean_up(&self);
    return EXIT_SUCCESS;
}
