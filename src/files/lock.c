#include "files/lock.h"

#include "base/mpi/wait.h"
#include "base/os/directory.h"
#include "base/os/wall.h"
#include "files/identity.h"
#include "files/series.h"
#include "files/sidecar.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const double retry_seconds = 0.05, silent_seconds = 1;

struct file_lock {
    file_lock *next;
    lock_kind kind;
    bool held;           // no other run has a lock that conflicts with it
    bool stale;          // its file was left by a killed run, whose partial files may remain too
    int fd;              // holds the lock, or is -1
    char file[PATH_MAX]; // the lock file
    char path[];         // what it protects
};

static const char *const series_locks[] = {
    [LOCK_FRAMES] = ".halolife-frames.lock",
    [LOCK_TRACE] = ".halolife-trace.lock",
};

static bool is_in_series(lock_kind kind, const char *name)
{
    if (kind == LOCK_FRAMES) return series_number(SERIES_FRAME_NAME, name) >= 0;
    return series_number(SERIES_TRACE_NAME, name) >= 0 || strcmp(name, SERIES_TRACE_LEGEND) == 0;
}

// We use the locks of open file descriptions. Those of flock don't reach other nodes on GPFS, and a
// process would lose a plain fcntl lock on closing any descriptor of that file. Ours all cover one
// byte at a large offset, which tells them from the locks of other programs.
static struct flock lock_of_type(short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = INT32_MAX, .l_len = 1};
}

// False only if another process has the lock. Other failures mean a file system without locks.
static bool set_lock(int fd, short type)
{
    struct flock range = lock_of_type(type);
    return TEMP_FAILURE_RETRY(fcntl(fd, F_OFD_SETLK, &range)) == 0 ||
           (errno != EAGAIN && errno != EACCES);
}

static bool is_open_as(int fd, const char *name)
{
    struct stat open, named;
    return fstat(fd, &open) == 0 && stat(name, &named) == 0 && open.st_dev == named.st_dev &&
           open.st_ino == named.st_ino;
}

static bool is_ours(const lock_set *locks, const char *name)
{
    for (const file_lock *lock = locks->first; lock; lock = lock->next)
        if (lock->fd >= 0 && is_open_as(lock->fd, name)) return true;
    return false;
}

static void write_holder(int fd)
{
    fchmod(fd, 0666); // another user can only take a lock that they may open
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    if (ftruncate(fd, 0) == 0) dprintf(fd, "process %d on %s\n", (int)getpid(), host);
}

static bool refuse(const char *path, const char *holder, halolife_error *error)
{
    return error_invalid(error, "%s is in use by another run%s%.*s", path, *holder ? ", " : "",
                         (int)strcspn(holder, "\n"), holder);
}

static bool refuse_naming_holder(const char *path, int fd, halolife_error *error)
{
    char holder[128] = "";
    (void)!pread(fd, holder, sizeof holder - 1, 0);
    return refuse(path, holder, error);
}

// Refuses `path` if another run has a lock on the file `name`. Makes no file.
static bool test_lock(const lock_set *locks, const char *name, const char *path,
                      halolife_error *error)
{
    const int fd = is_ours(locks, name) ? -1 : open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) return true;
    const struct flock wanted = lock_of_type(F_WRLCK);
    struct flock found = wanted;
    const bool ok =
        fcntl(fd, F_OFD_GETLK, &found) != 0 || found.l_type == F_UNLCK ||
        found.l_start != wanted.l_start ||
        (found.l_type == F_RDLCK ? refuse(path, "which needs it as its input to resume", error)
                                 : refuse_naming_holder(path, fd, error));
    close(fd);
    return ok;
}

// Refuses `path` if another run will write `target`, by itself or as one of a series.
static bool test_writers(const lock_set *locks, const char *target, const char *path,
                         halolife_error *error)
{
    char name[PATH_MAX];
    sidecar_name(target, SIDECAR_LOCK, name);
    bool ok = test_lock(locks, name, path, error);
    const char *own = basename(target);
    for (lock_kind kind = LOCK_FRAMES; ok && kind <= LOCK_TRACE; kind++) {
        snprintf(name, sizeof name, "%.*s%s", (int)(own - target), target, series_locks[kind]);
        ok = !is_in_series(kind, own) || test_lock(locks, name, path, error);
    }
    return ok;
}

// Succeeds without a descriptor if the lock file can't be opened, or this set already holds it.
static bool take_lock_file(const lock_set *locks, file_lock *lock, halolife_error *error)
{
    const int flags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;
    if (lock->fd >= 0 || is_ours(locks, lock->file)) return true;
    int fd = open(lock->file, flags);
    lock->stale = fd >= 0;
    if (fd < 0 && errno == ENOENT) fd = open(lock->file, flags | O_CREAT, 0666);
    if (fd < 0) return true;
    // A holder removes the file before it unlocks, and a lock on a removed file keeps nobody out.
    if (set_lock(fd, F_WRLCK) && is_open_as(fd, lock->file)) {
        lock->fd = fd;
        write_holder(fd);
        return true;
    }
    refuse_naming_holder(lock->path, fd, error);
    close(fd);
    return false;
}

static void remove_partial_files(file_lock *lock)
{
    char path[PATH_MAX], owner[NAME_MAX + 1], locked[NAME_MAX + 1] = "";
    sidecar_directory(lock->file, path);
    sidecar_find_owner(basename(lock->file), SIDECAR_LOCK, locked);
    DIR *directory = opendir(path);
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (sidecar_find_owner(entry->d_name, SIDECAR_PARTIAL, owner) &&
            (lock->kind == LOCK_FILE ? strcmp(owner, locked) == 0
                                     : is_in_series(lock->kind, owner)))
            unlinkat(dirfd(directory), entry->d_name, 0);
    if (directory) closedir(directory);
    lock->stale = false;
}

// A pipe or a device needs no lock as an input, and is refused as a file to write.
static bool find_plain_target(const char *path, char target[PATH_MAX])
{
    struct stat file;
    return (stat(path, &file) != 0 || S_ISREG(file.st_mode)) && sidecar_find_target(path, target);
}

static bool try_file(const lock_set *locks, file_lock *lock, halolife_error *error)
{
    char target[PATH_MAX];
    if (!find_plain_target(lock->path, target)) return true;
    sidecar_name(target, SIDECAR_LOCK, lock->file);
    return take_lock_file(locks, lock, error) && test_writers(locks, target, lock->path, error) &&
           test_lock(locks, target, lock->path, error);
}

static bool try_input(const lock_set *locks, file_lock *lock, halolife_error *error)
{
    char target[PATH_MAX];
    if (!find_plain_target(lock->path, target)) return true;
    // A run that is ending may replace the file at any time, so each try opens it anew.
    if (lock->fd >= 0) close(lock->fd);
    lock->fd = open(target, O_RDONLY | O_CLOEXEC);
    if (lock->fd >= 0) set_lock(lock->fd, F_RDLCK);
    return test_writers(locks, target, lock->path, error) &&
           (lock->fd < 0 || is_open_as(lock->fd, target) || refuse(lock->path, "", error));
}

// A new directory must not take the name of a file that another run has yet to write.
static bool test_new_directory(const lock_set *locks, const char *directory, halolife_error *error)
{
    char path[PATH_MAX];
    for (size_t end = 1; end <= strlen(directory); end++) {
        if (directory[end] && directory[end] != '/') continue;
        snprintf(path, sizeof path, "%.*s", (int)end, directory);
        char target[PATH_MAX];
        if (access(path, F_OK) != 0)
            return !sidecar_find_target(path, target) || test_writers(locks, target, path, error);
    }
    return true;
}

// Refuses a series if another run has locked one of its files. A file that is a symbolic link is
// written at its target, so it gets a lock of its own.
static bool test_members(lock_set *locks, const file_lock *lock, halolife_error *error)
{
    bool ok = true;
    DIR *directory = opendir(lock->path);
    for (const struct dirent *entry; ok && directory && (entry = readdir(directory));) {
        char path[PATH_MAX + NAME_MAX], owner[NAME_MAX + 1];
        snprintf(path, sizeof path, "%s/%s", lock->path, entry->d_name);
        if (sidecar_find_owner(entry->d_name, SIDECAR_LOCK, owner))
            ok = !is_in_series(lock->kind, owner) || test_lock(locks, path, lock->path, error);
        else if ((entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN) &&
                 is_in_series(lock->kind, entry->d_name) && readlink(path, owner, 1) > 0)
            locks_add(locks, LOCK_FILE, path);
    }
    if (directory) closedir(directory);
    return ok;
}

static bool try_series(lock_set *locks, file_lock *lock, halolife_error *error)
{
    if (snprintf(lock->file, PATH_MAX, "%s/%s", lock->path, series_locks[lock->kind]) >= PATH_MAX)
        return true;
    return test_new_directory(locks, lock->path, error) && take_lock_file(locks, lock, error) &&
           test_members(locks, lock, error);
}

void locks_add(lock_set *locks, lock_kind kind, const char *path)
{
    if (!path || !*path) return;
    file_lock **end = &locks->first;
    for (; *end; end = &(*end)->next)
        if ((*end)->kind == kind && strcmp((*end)->path, path) == 0) return;
    const size_t size = strlen(path) + 1;
    *end = malloc(sizeof **end + size);
    locks->out_of_memory |= !*end;
    if (!*end) return;
    **end = (file_lock){.kind = kind, .fd = -1};
    memcpy((*end)->path, path, size);
}

bool locks_try(lock_set *locks, halolife_error *error)
{
    for (file_lock *lock = locks->first; lock; lock = lock->next) {
        if (lock->held) continue;
        const bool ok = lock->kind == LOCK_FILE    ? try_file(locks, lock, error)
                        : lock->kind == LOCK_INPUT ? try_input(locks, lock, error)
                                                   : try_series(locks, lock, error);
        if (!ok) return false;
        lock->held = lock->fd >= 0;
        if (lock->held && lock->stale) remove_partial_files(lock);
    }
    return !locks->out_of_memory || error_no_memory(error);
}

static bool take(lock_set *locks, halolife_error *error)
{
    const double began = wall_now();
    halolife_error cause;
    for (bool warned = false; !locks_try(locks, &cause); wall_nap(retry_seconds)) {
        const double waited = wall_now() - began;
        if (locks->out_of_memory) return error_no_memory(error);
        if (waited >= locks->timeout)
            return error_invalid(error, "%s; let that end, or give this one files of its own",
                                 cause.message);
        if (waited >= silent_seconds && !warned) {
            locks->warn("warning: %s; waiting up to %.0f s for that to end", cause.message,
                        locks->timeout);
            warned = true;
        }
        wait_poll_watchdog();
    }
    return true;
}

bool locks_take(MPI_Comm comm, lock_set *locks, halolife_error *error)
{
    return error_agree(comm, ranks_own(comm) != 0 || take(locks, error), error);
}

bool locks_take_with_directories(MPI_Comm comm, lock_set *locks, halolife_error *error)
{
    if (!locks_take(comm, locks, error)) return false;
    for (const file_lock *lock = locks->first; lock && ranks_own(comm) == 0; lock = lock->next)
        if (series_locks[lock->kind]) directory_make(lock->path); // its writer reports a failure
    return locks_take(comm, locks, error);
}

void locks_release(lock_set *locks)
{
    for (file_lock *lock; (lock = locks->first); free(lock)) {
        locks->first = lock->next;
        if (lock->fd < 0) continue;
        // A stale lock file stays, to tell the next run that there are partial files.
        if (lock->kind != LOCK_INPUT && !lock->stale) unlink(lock->file);
        close(lock->fd);
    }
}

bool lock_covers(lock_kind kind, const char *directory, const char *path)
{
    char target[PATH_MAX], member[2 * PATH_MAX];
    if (!directory || !path || !sidecar_find_target(path, target)) return false;
    const char *name = basename(target);
    int length = (int)strlen(directory); // one that doesn't exist yet is compared by its spelling
    while (length > 0 && directory[length - 1] == '/') length--;
    snprintf(member, sizeof member, "%.*s/%s", length, directory, name);
    return is_in_series(kind, name) && identity_is_same(member, target);
}
