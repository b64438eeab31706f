#include "fmi/scratch.h"

#include "base/integer.h"
#include "base/os/cpus.h"
#include "base/os/directory.h"
#include "base/os/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/memfd.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const unsigned char host_program[] = {
#include <src/fmi/host_program.inc>
};

// Returns 0 or an errno, as start_keeper does.
static int write_program(const char *path)
{
    FILE *file = fopen(path, "wxe");
    if (!file) return errno;
    const bool written =
        fwrite(host_program, sizeof host_program, 1, file) == 1 && fchmod(fileno(file), 0700) == 0;
    return fclose(file) == 0 && written ? 0 : errno;
}

// If the keeper dies, its hosts die too, and nobody would close their channels. This thread does.
static void *watch_keeper(void *argument)
{
    scratch_directory *scratch = argument;
    TEMP_FAILURE_RETRY(recv(scratch->socket, &(char){0}, 1, 0)); // until the other end closes
    for (int i = 0; i < HALOLIFE_SYNC_MAX_ASSETS; i++) {
        fmi_channel *channel = atomic_load(&scratch->mapped[i]);
        if (!channel || event_count(&channel->updates) == CHANNEL_CLOSED) continue;
        channel->wait_status = SIGKILL;
        event_raise(&channel->updates, CHANNEL_CLOSED);
    }
    return NULL;
}

static int start_keeper(scratch_directory *scratch, const char *program)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 ||
        (scratch->channels = (int)syscall(SYS_memfd_create, "halolife-fmus", MFD_CLOEXEC)) < 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, scratch->channels, HOST_CHANNELS_FD);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    char rank_pid[16];
    snprintf(rank_pid, sizeof rank_pid, "%d", getpid());
    char *const words[] = {HOST_PROGRAM, rank_pid, NULL};
    cpus_bind_thread(cpus_of_process()); // the hosts inherit our CPUs
    pid_t keeper;
    int failure = posix_spawn(&keeper, program, &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    scratch->socket = ends[1];
    if (!failure) failure = pthread_create(&scratch->watcher, NULL, watch_keeper, scratch);
    if (failure) {
        close(ends[1]);
        close(scratch->channels);
        return failure;
    }
    scratch->keeper = keeper;
    return 0;
}

bool scratch_make(scratch_directory *scratch, halolife_error *error)
{
    const char *place = getenv("TMPDIR");
    if (!place || !*place) place = "/tmp";
    char name[PATH_MAX], program[PATH_MAX + sizeof HOST_PROGRAM];
    // slurm/cosim.sbatch finds its job's directories by this name.
    snprintf(name, sizeof name, "%s/halolife-fmus-%lld-XXXXXX", place,
             (long long)environment_number("SLURM_JOB_ID", getpid()));
    int failure = mkdtemp(name) && realpath(name, scratch->path) ? 0 : errno;
    if (!failure) {
        snprintf(program, sizeof program, "%s/" HOST_PROGRAM, scratch->path);
        if (!(failure = write_program(program))) failure = start_keeper(scratch, program);
        if (!failure) return true;
        directory_remove(name);
    }
    return error_failed(error,
                        "can't unpack and start FMUs in %s: %s; TMPDIR can name another place, "
                        "where programs may run",
                        place, strerror(failure));
}

static bool send_request(const scratch_directory *scratch, const host_request *request)
{
    return TEMP_FAILURE_RETRY(send(scratch->socket, request, sizeof *request, MSG_NOSIGNAL)) > 0;
}

fmi_channel *scratch_start_host(scratch_directory *scratch, host_request request,
                                halolife_error *error)
{
    const long page = sysconf(_SC_PAGESIZE);
    request.offset = scratch->channel_bytes;
    scratch->channel_bytes += divide_up((int64_t)request.size, page) * page;
    fmi_channel *channel = ftruncate(scratch->channels, scratch->channel_bytes) == 0
                               ? mmap(NULL, request.size, PROT_READ | PROT_WRITE, MAP_SHARED,
                                      scratch->channels, request.offset)
                               : MAP_FAILED;
    if (channel != MAP_FAILED) {
        channel->batches.shared = channel->updates.shared = channel->taken.shared = true;
        atomic_store(&scratch->mapped[request.number], channel);
        if (send_request(scratch, &request)) return channel;
    }
    error_set(error, HALOLIFE_FAILED, "can't start a process for %s: %s", request.name,
              strerror(errno));
    return NULL;
}

void scratch_kill_host(const scratch_directory *scratch, int number)
{
    send_request(scratch, &(host_request){number, .kill = true});
}

void scratch_remove(scratch_directory *scratch)
{
    if (!scratch->keeper) return;
    shutdown(scratch->socket, SHUT_WR); // unlike close, this works even if an FMU has forked
    pthread_join(scratch->watcher, NULL);
    close(scratch->socket);
    close(scratch->channels);
    TEMP_FAILURE_RETRY(waitpid(scratch->keeper, NULL, 0));
    directory_remove(scratch->path); // in case the keeper was killed
    scratch->keeper = 0;
}
