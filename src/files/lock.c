#include "files/lock.h"

#include "base/mpi/wait.h"
#include "base/os/directory.h"
#include "base/os/wall.h"
#include "files/identity.h"
#include "files/sidecar.h"
#include "io/output.h"
#include "sync/trace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const double try_gap = 0.05, silent_seconds = 1;

struct file_claim {
    file_claim *next;
    claim_kind kind;
    bool held;      // every test has passed
    bool inherited; // from a killed run, whose partial files may still be there
    int fd;         // has the lock, or is -1
    char lock_name[PATH_MAX];
    char path[];
};

// The files of a directory that share one lock.
static const struct {
    const char *lock_name;
    bool (*has)(const char *name);
} series[] = {
    [CLAIM_FRAMES] = {".halolife-frames.lock", output_is_frame_name},
    [CLAIM_TRACE] = {".halolife-trace.lock", trace_is_file_name},
};

// These are the locks of open file descriptions. Those of flock don't reach other nodes on GPFS,
// and a process would lose a plain fcntl lock on closing any descriptor of that file.
// All are on one far byte, which tells them from the locks of other programs.
static struct flock lock_of_type(short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = INT32_MAX, .l_len = 1};
}

// False only if another has the lock: any other failure is of a file system without locks.
static bool set_lock(int fd, short type)
{
    struct flock lock = lock_of_type(type);
    return TEMP_FAILURE_RETRY(fcntl(fd, F_OFD_SETLK, &lock)) == 0 ||
           (errno != EAGAIN && errno != EACCES);
}

static bool is_open_as(int fd, const char *name)
{
    struct stat open, named;
    return fstat(fd, &open) == 0 && stat(name, &named) == 0 && open.st_dev == named.st_dev &&
           open.st_ino == named.st_ino;
}

static bool is_ours(const claim_set *claims, const char *name)
{
    for (const file_claim *claim = claims->first; claim; claim = claim->next)
        if (claim->fd >= 0 && is_open_as(claim->fd, name)) return true;
    return false;
}

static void sign(int fd)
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

static bool refuse_as_signed(const char *path, int fd, halolife_error *error)
{
    char holder[128] = "";
    (void)!pread(fd, holder, sizeof holder - 1, 0);
    return refuse(path, holder, error);
}

// Refuses `path` if another run has a lock on the file `name`. Makes no file.
static bool test_lock(const claim_set *claims, const char *name, const char *path,
                      halolife_error *error)
{
    const int fd = is_ours(claims, name) ? -1 : open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) return true;
    const struct flock wanted = lock_of_type(F_WRLCK);
    struct flock found = wanted;
    const bool ok =
        fcntl(fd, F_OFD_GETLK, &found) != 0 || found.l_type == F_UNLCK ||
        found.l_start != wanted.l_start ||
        (found.l_type == F_RDLCK ? refuse(path, "which needs it as its input to resume", error)
                                 : refuse_as_signed(path, fd, error));
    close(fd);
    return ok;
}

// Refuses `path` if another run will write `target`, by itself or as one of a series.
static bool test_writers(const claim_set *claims, const char *target, const char *path,
                         halolife_error *error)
{
    char name[PATH_MAX];
    sidecar_name(target, SIDECAR_LOCK, name);
    bool ok = test_lock(claims, name, path, error);
    const char *own = sidecar_base_name(target);
    for (claim_kind kind = CLAIM_FRAMES; ok && kind <= CLAIM_TRACE; kind++) {
        snprintf(name, sizeof name, "%.*s%s", (int)(own - target), target, series[kind].lock_name);
        ok = !series[kind].has(own) || test_lock(claims, name, path, error);
    }
    return ok;
}

// Leaves the claim without a descriptor if the lock file can't be had, or another claim has it.
static bool take_lock_file(const claim_set *claims, file_claim *claim, halolife_error *error)
{
    const int flags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;
    if (claim->fd >= 0 || is_ours(claims, claim->lock_name)) return true;
    int fd = open(claim->lock_name, flags);
    claim->inherited = fd >= 0;
    if (fd < 0 && errno == ENOENT) fd = open(claim->lock_name, flags | O_CREAT, 0666);
    if (fd < 0) return true;
    // A holder removes the file before it lets go, and a lock on a removed file keeps nobody out.
    if (set_lock(fd, F_WRLCK) && is_open_as(fd, claim->lock_name)) {
        claim->fd = fd;
        sign(fd);
        return true;
    }
    refuse_as_signed(claim->path, fd, error);
    close(fd);
    return false;
}

static void remove_partial_files(file_claim *claim)
{
    char path[PATH_MAX], owner[NAME_MAX + 1], locked[NAME_MAX + 1] = "";
    sidecar_directory(claim->lock_name, path);
    sidecar_find_owner(sidecar_base_name(claim->lock_name), SIDECAR_LOCK, locked);
    DIR *directory = opendir(path);
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (sidecar_find_owner(entry->d_name, SIDECAR_PARTIAL, owner) &&
            (claim->kind == CLAIM_FILE ? strcmp(owner, locked) == 0
                                       : series[claim->kind].has(owner)))
            unlinkat(dirfd(directory), entry->d_name, 0);
    if (directory) closedir(directory);
    claim->inherited = false;
}

// A pipe or a device needs no claim as an input, and is refused as a file to write.
static bool find_plain_target(const char *path, char target[PATH_MAX])
{
    struct stat file;
    return (stat(path, &file) != 0 || S_ISREG(file.st_mode)) && sidecar_find_target(path, target);
}

static bool try_file(const claim_set *claims, file_claim *claim, halolife_error *error)
{
    char target[PATH_MAX];
    if (!find_plain_target(claim->path, target)) return true;
    sidecar_name(target, SIDECAR_LOCK, claim->lock_name);
    return take_lock_file(claims, claim, error) &&
           test_writers(claims, target, claim->path, error) &&
           test_lock(claims, target, claim->path, error);
}

static bool try_input(const claim_set *claims, file_claim *claim, halolife_error *error)
{
    char target[PATH_MAX];
    if (!find_plain_target(claim->path, target)) return true;
    // A run that ends may replace the file: while we waited for it, or between these calls.
    if (claim->fd >= 0) close(claim->fd);
    claim->fd = open(target, O_RDONLY | O_CLOEXEC);
    if (claim->fd >= 0) set_lock(claim->fd, F_RDLCK);
    return test_writers(claims, target, claim->path, error) &&
           (claim->fd < 0 || is_open_as(claim->fd, target) || refuse(claim->path, "", error));
}

// A new directory must not take the name of a file that another run has yet to write.
static bool test_new_directory(const claim_set *claims, const char *directory,
                               halolife_error *error)
{
    char path[PATH_MAX];
    for (size_t end = 1; end <= strlen(directory); end++) {
        if (directory[end] && directory[end] != '/') continue;
        snprintf(path, sizeof path, "%.*s", (int)end, directory);
        char target[PATH_MAX];
        if (access(path, F_OK) != 0)
            return !sidecar_find_target(path, target) || test_writers(claims, target, path, error);
    }
    return true;
}

// Another run may hold one file of the series. And one that is a link is written where it leads.
static bool test_members(claim_set *claims, const file_claim *claim, halolife_error *error)
{
    bool ok = true;
    DIR *directory = opendir(claim->path);
    for (const struct dirent *entry; ok && directory && (entry = readdir(directory));) {
        char path[PATH_MAX + NAME_MAX], owner[NAME_MAX + 1];
        snprintf(path, sizeof path, "%s/%s", claim->path, entry->d_name);
        if (sidecar_find_owner(entry->d_name, SIDECAR_LOCK, owner))
            ok = !series[claim->kind].has(owner) || test_lock(claims, path, claim->path, error);
        else if ((entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN) &&
                 series[claim->kind].has(entry->d_name) && readlink(path, owner, 1) > 0)
            claims_add(claims, CLAIM_FILE, path);
    }
    if (directory) closedir(directory);
    return ok;
}

static bool try_series(claim_set *claims, file_claim *claim, halolife_error *error)
{
    if (snprintf(claim->lock_name, PATH_MAX, "%s/%s", claim->path, series[claim->kind].lock_name) >=
        PATH_MAX)
        return true;
    return test_new_directory(claims, claim->path, error) && take_lock_file(claims, claim, error) &&
           test_members(claims, claim, error);
}

void claims_add(claim_set *claims, claim_kind kind, const char *path)
{
    if (!path || !*path) return;
    file_claim **end = &claims->first;
    for (; *end; end = &(*end)->next)
        if ((*end)->kind == kind && strcmp((*end)->path, path) == 0) return;
    const size_t size = strlen(path) + 1;
    *end = malloc(sizeof **end + size);
    claims->out_of_memory |= !*end;
    if (!*end) return;
    **end = (file_claim){.kind = kind, .fd = -1};
    memcpy((*end)->path, path, size);
}

bool claims_try(claim_set *claims, halolife_error *error)
{
    for (file_claim *claim = claims->first; claim; claim = claim->next) {
        if (claim->held) continue;
        const bool ok = claim->kind == CLAIM_FILE    ? try_file(claims, claim, error)
                        : claim->kind == CLAIM_INPUT ? try_input(claims, claim, error)
                                                     : try_series(claims, claim, error);
        if (!ok) return false;
        claim->held = claim->fd >= 0;
        if (claim->held && claim->inherited) remove_partial_files(claim);
    }
    return !claims->out_of_memory || error_failed(error, "out of memory");
}

static bool take(claim_set *claims, halolife_error *error)
{
    const double began = wall_now();
    halolife_error cause;
    for (bool warned = false; !claims_try(claims, &cause); wall_nap(try_gap)) {
        const double waited = wall_now() - began;
        if (claims->out_of_memory) return error_failed(error, "out of memory");
        if (waited >= claims->patience)
            return error_invalid(error, "%s; let that end, or give this one files of its own",
                                 cause.message);
        if (waited >= silent_seconds && !warned) {
            claims->warn("warning: %s; waiting up to %.0f s for that to end", cause.message,
                         claims->patience);
            warned = true;
        }
        wait_attend();
    }
    return true;
}

bool claims_take(MPI_Comm comm, claim_set *claims, halolife_error *error)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    return error_agree(comm, rank != 0 || take(claims, error), error);
}

bool claims_take_with_directories(MPI_Comm comm, claim_set *claims, halolife_error *error)
{
    if (!claims_take(comm, claims, error)) return false;
    int rank;
    MPI_Comm_rank(comm, &rank);
    for (const file_claim *claim = claims->first; rank == 0 && claim; claim = claim->next)
        if (series[claim->kind].has) directory_make(claim->path); // its writer reports a failure
    return claims_take(comm, claims, error);
}

void claims_release(claim_set *claims)
{
    for (file_claim *claim; (claim = claims->first); free(claim)) {
        claims->first = claim->next;
        if (claim->fd < 0) continue;
        // An inherited lock file stays, to tell the next run that there are partial files.
        if (claim->kind != CLAIM_INPUT && !claim->inherited) unlink(claim->lock_name);
        close(claim->fd);
    }
}

bool claim_covers(claim_kind kind, const char *directory, const char *path)
{
    char target[PATH_MAX], member[2 * PATH_MAX];
    if (!directory || !path || !sidecar_find_target(path, target)) return false;
    const char *name = sidecar_base_name(target);
    int length = (int)strlen(directory); // one that doesn't exist yet is compared by its spelling
    while (length > 0 && directory[length - 1] == '/') length--;
    snprintf(member, sizeof member, "%.*s/%s", length, directory, name);
    return series[kind].has(name) && identity_is_same(member, target);
}
