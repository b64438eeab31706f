#include "sync/trace.h"

#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
#include "base/os/wall.h"
#include "files/series.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// A rank may have more assets than file descriptors. So a file is open only while a buffer is
// written to it, and at most MAX_OPEN are open at once.
enum { BUFFER_BYTES = 16384, ROW_BYTES = 72, NAME_BYTES = 40, MAX_OPEN = 16 };

typedef struct {
    pthread_mutex_t lock; // a stalled asset's rows are written by another thread
    int failure;          // the first errno
    size_t used;
    char buffer[BUFFER_BYTES];
} trace_file;

struct sync_trace {
    char *path;
    DIR *directory;
    int first_asset, assets;
    int64_t units_per_us;
    int64_t epoch; // in microseconds, when wall_now showed `started`
    double started;
    sem_t open_slots;
    trace_file files[];
};

// Returns 0 or an errno.
static int write_file(int directory, const char *name, int flags, const char *bytes, size_t size)
{
    int file = openat(directory, name, O_WRONLY | O_CLOEXEC | flags, 0666);
    if (file < 0) return errno;
    int failure = 0;
    while (size > 0 && !failure) {
        ssize_t written = write(file, bytes, size);
        if (written >= 0)
            bytes += written, size -= written;
        else if (errno != EINTR)
            failure = errno;
    }
    return close(file) != 0 && !failure ? errno : failure;
}

static void drain(sync_trace *trace, int asset, int flags)
{
    trace_file *file = &trace->files[asset];
    if (file->used > 0 && !file->failure) {
        char name[NAME_BYTES];
        snprintf(name, sizeof name, SERIES_TRACE_NAME, (int64_t)trace->first_asset + asset);
        while (sem_wait(&trace->open_slots) != 0) continue;
        wait_begin_write();
        file->failure = write_file(dirfd(trace->directory), name, flags, file->buffer, file->used);
        wait_end_write();
        sem_post(&trace->open_slots);
    }
    file->used = 0;
}

static bool refuse_file(const char *directory, int64_t asset, int cause, halolife_error *error)
{
    return error_failed(error, "can't write the trace %s/" SERIES_TRACE_NAME ": %s", directory,
                        asset, strerror(cause));
}

static bool refuse_directory(const char *path, halolife_error *error)
{
    return error_failed(error, "can't use '%s' as the trace directory: %s", path, strerror(errno));
}

static bool drain_all(sync_trace *trace, int flags, halolife_error *error)
{
    bool ok = true;
    for (int i = 0; i < trace->assets; i++) {
        trace_file *file = &trace->files[i];
        pthread_mutex_lock(&file->lock);
        drain(trace, i, flags);
        if (ok && file->failure)
            ok = refuse_file(trace->path, trace->first_asset + i, file->failure, error);
        pthread_mutex_unlock(&file->lock);
    }
    return ok;
}

// The asset whose file has this name, or -1.
static int asset_of(const char *name)
{
    const int64_t asset = series_number(SERIES_TRACE_NAME, name);
    return asset <= INT_MAX ? (int)asset : -1;
}

// The asset of the directory's next trace file, or -1 at its end.
static int next_old_trace(DIR *directory, char name[NAME_BYTES])
{
    int asset = -1;
    for (const struct dirent *entry; asset < 0 && (entry = readdir(directory));)
        asset = asset_of(entry->d_name);
    snprintf(name, NAME_BYTES, SERIES_TRACE_NAME, (int64_t)asset);
    return asset;
}

// This rank will replace its own assets' files, and remove those from `surplus` on.
static bool check_old_traces(const char *path, int first_asset, int assets, int surplus,
                             halolife_error *error)
{
    DIR *directory = opendir(path);
    if (!directory) return errno == ENOENT || refuse_directory(path, error);
    bool ok = true;
    char name[NAME_BYTES];
    for (int asset; ok && (asset = next_old_trace(directory, name)) >= 0;) {
        const bool own = asset >= first_asset && asset - first_asset < assets;
        struct stat old;
        if ((!own && asset < surplus) ||
            fstatat(dirfd(directory), name, &old, own ? 0 : AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (S_ISDIR(old.st_mode))
            ok = refuse_file(path, asset, EISDIR, error);
        else if (own && S_ISFIFO(old.st_mode)) // opening it would wait for a reader
            ok = error_failed(error, "can't write the trace %s/%s: it is a pipe", path, name);
        else if (own && faccessat(dirfd(directory), name, W_OK, 0) != 0)
            ok = refuse_file(path, asset, errno, error);
    }
    closedir(directory);
    return ok;
}

// The files of an earlier run with more assets would look like part of this trace, so rank 0
// removes them. Returns the first asset number to remove, which is INT_MAX on other ranks.
static int first_surplus(MPI_Comm comm, int assets)
{
    ranks_reduce(comm, &assets, 1, MPI_INT, MPI_SUM);
    return ranks_own(comm) == 0 ? assets : INT_MAX;
}

bool trace_check(MPI_Comm comm, const char *directory, int first_asset, int assets,
                 check_means means, halolife_error *error)
{
    const int surplus = first_surplus(comm, assets);
    bool ok = (directory_check(directory, means) || refuse_directory(directory, error)) &&
              check_old_traces(directory, first_asset, assets, surplus, error);
    if (!ok) error->status = HALOLIFE_INVALID;
    return error_agree(comm, ok, error);
}

static bool open_directory(sync_trace *trace, halolife_error *error)
{
    if (directory_make(trace->path)) trace->directory = opendir(trace->path);
    return trace->directory || refuse_directory(trace->path, error);
}

static bool remove_surplus(sync_trace *trace, int surplus, halolife_error *error)
{
    if (surplus < INT_MAX) unlinkat(dirfd(trace->directory), SERIES_TRACE_LEGEND, 0);
    char name[NAME_BYTES];
    for (int asset; surplus < INT_MAX && (asset = next_old_trace(trace->directory, name)) >= 0;)
        if (asset >= surplus && unlinkat(dirfd(trace->directory), name, 0) != 0)
            return error_failed(error, "can't remove the old trace %s/%s: %s", trace->path, name,
                                strerror(errno));
    return true;
}

static sync_trace *allocate(const char *directory, int first_asset, int assets,
                            int64_t units_per_us)
{
    sync_trace *trace = calloc(1, sizeof *trace + assets * sizeof *trace->files);
    if (!trace) return NULL;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *trace = (sync_trace){.path = strdup(directory),
                          .first_asset = first_asset,
                          .assets = assets,
                          .units_per_us = units_per_us,
                          .epoch = now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000,
                          .started = wall_now()};
    sem_init(&trace->open_slots, 0, MAX_OPEN);
    for (trace_file *file = trace->files; file < trace->files + assets; file++) {
        pthread_mutex_init(&file->lock, NULL);
        file->used = snprintf(file->buffer, BUFFER_BYTES, "real-time, core-time, asset-time\n");
    }
    return trace;
}

sync_trace *trace_create(MPI_Comm comm, const char *directory, int first_asset, int assets,
                         int64_t units_per_us, halolife_error *error)
{
    const int surplus = first_surplus(comm, assets);
    sync_trace *trace = allocate(directory, first_asset, assets, units_per_us);
    bool ok = ((trace && trace->path) || error_failed(error, "no memory for the traces")) &&
              open_directory(trace, error) && drain_all(trace, O_CREAT | O_TRUNC, error) &&
              remove_surplus(trace, surplus, error);
    if (error_agree(comm, ok, error)) return trace;
    trace_destroy(trace);
    return NULL;
}

void trace_destroy(sync_trace *trace)
{
    if (!trace) return;
    for (int i = 0; i < trace->assets; i++) pthread_mutex_destroy(&trace->files[i].lock);
    sem_destroy(&trace->open_slots);
    if (trace->directory) closedir(trace->directory);
    free(trace->path);
    free(trace);
}

bool trace_add(sync_trace *trace, int asset, int64_t core_time, int64_t asset_time)
{
    int64_t now = trace->epoch + (int64_t)((wall_now() - trace->started) * 1e6);
    trace_file *file = &trace->files[asset];
    pthread_mutex_lock(&file->lock);
    file->used +=
        snprintf(file->buffer + file->used, ROW_BYTES, "%" PRId64 ", %" PRId64 ", %" PRId64 "\n",
                 now, core_time / trace->units_per_us, asset_time / trace->units_per_us);
    if (file->used > BUFFER_BYTES - ROW_BYTES) drain(trace, asset, O_APPEND);
    bool ok = !file->failure;
    pthread_mutex_unlock(&file->lock);
    return ok;
}

bool trace_flush(sync_trace *trace, halolife_error *error)
{
    return drain_all(trace, O_APPEND, error);
}
