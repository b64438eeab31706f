#include "files/replace.h"

#include "files/sidecar.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse(const replacement *file, const char *cause, halolife_error *error)
{
    return error_failed(error, "can't write %s: %s", file->path, cause);
}

// Refuses what rename must not replace: a write-protected file, a device, or another user's file in
// a sticky directory. `mode` is for the new file, until it gets the old one's permissions.
static bool check_target(const replacement *file, mode_t *mode, halolife_error *error)
{
    struct stat old, directory;
    *mode = 0666;
    if (!*file->path) return error_failed(error, "can't write a file with an empty name");
    if (stat(file->path, &old) != 0) return errno == ENOENT || error_cant_write(error, file->path);
    *mode = 0600;
    if (S_ISDIR(old.st_mode)) return refuse(file, strerror(EISDIR), error);
    if (!S_ISREG(old.st_mode)) return refuse(file, "it isn't a regular file", error);

    char name[PATH_MAX];
    sidecar_directory(file->target, name);
    if (access(file->target, W_OK) != 0 || stat(name, &directory) != 0)
        return error_cant_write(error, file->path);
    uid_t user = geteuid();
    if (directory.st_mode & S_ISVTX && user != 0 && user != old.st_uid && user != directory.st_uid)
        return refuse(file, "only its owner may replace it in this directory", error);
    return true;
}

static bool create_temporary(replacement *file, mode_t mode, halolife_error *error)
{
    uint64_t token;
    if (getrandom(&token, sizeof token, 0) != sizeof token)
        return error_cant_write(error, file->path);
    char suffix[sizeof SIDECAR_PARTIAL];
    snprintf(suffix, sizeof suffix, "%016" PRIx64 ".partial", token);
    sidecar_name(file->target, suffix, file->temporary);
    file->fd = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return file->fd >= 0 || error_cant_write(error, file->path);
}

bool replace_begin(replacement *file, const char *path, halolife_error *error)
{
    *file = (replacement){.path = path, .fd = -1};
    mode_t mode;
    if (!sidecar_find_target(path, file->target)) return error_cant_write(error, file->path);
    return check_target(file, &mode, error) && create_temporary(file, mode, error);
}

// Copies the old file's owner, group and mode, as far as this user and this file system allow.
static void inherit_permissions(const replacement *file)
{
    struct stat old;
    if (stat(file->target, &old) != 0) return;
    bool same_group =
        fchown(file->fd, old.st_uid, old.st_gid) == 0 || fchown(file->fd, -1, old.st_gid) == 0;
    fchmod(file->fd, old.st_mode & (same_group ? 0777 : 0707));
}

static bool sync_directory(const replacement *file, halolife_error *error)
{
    char name[PATH_MAX];
    sidecar_directory(file->target, name);
    int fd = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno == EACCES || error_cant_write(error, file->path); // a write-only directory
    bool ok = fsync(fd) == 0 || errno == EINVAL || error_cant_write(error, file->path);
    close(fd);
    return ok;
}

bool replace_end(replacement *file, bool ok, halolife_error *error)
{
    if (ok) inherit_permissions(file);
    ok = ok && (fsync(file->fd) == 0 || error_cant_write(error, file->path));
    if (close(file->fd) != 0 && ok) ok = error_cant_write(error, file->path);
    ok = ok && (rename(file->temporary, file->target) == 0 || error_cant_write(error, file->path));
    if (!ok) unlink(file->temporary);
    return ok && sync_directory(file, error);
}

bool replace_begin_shared(MPI_Comm comm, replacement *file, const char *path, halolife_error *error)
{
    const int rank = ranks_own(comm);
    *file = (replacement){.path = path, .fd = -1};
    if (!error_agree(comm, rank != 0 || replace_begin(file, path, error), error)) return false;
    ranks_broadcast(comm, file->temporary, PATH_MAX, 0);
    if (rank != 0) file->fd = open(file->temporary, O_WRONLY | O_CLOEXEC);
    bool ok =
        file->fd >= 0 ||
        error_failed(error, "can't write %s from rank %d: %s; all ranks must share its directory",
                     path, rank, strerror(errno));
    return error_agree(comm, ok, error) || replace_end_shared(comm, file, false, error);
}

bool replace_end_shared(MPI_Comm comm, replacement *file, bool ok, halolife_error *error)
{
    const int rank = ranks_own(comm);
    if (rank != 0 && file->fd >= 0 && close(file->fd) != 0 && ok)
        ok = error_cant_write(error, file->path);
    ok = error_agree(comm, ok, error);
    if (rank == 0) ok = replace_end(file, ok, error);
    return error_agree(comm, ok, error);
}

static bool looks_replaceable(const char *path, halolife_error *error)
{
    replacement file = {.path = path};
    if (!sidecar_find_target(path, file.target)) return error_cant_write(error, path);
    char directory[PATH_MAX];
    sidecar_directory(file.target, directory);
    return check_target(&file, &(mode_t){0}, error) &&
           (access(directory, W_OK | X_OK) == 0 || error_cant_write(error, path));
}

static bool proves_replaceable(MPI_Comm comm, const char *path, halolife_error *error)
{
    replacement file;
    if (!replace_begin_shared(comm, &file, path, error)) return false;
    replace_end_shared(comm, &file, false, &(halolife_error){HALOLIFE_OK});
    return true;
}

bool replace_check(MPI_Comm comm, const char *path, check_means means, halolife_error *error)
{
    const bool ok = means == BY_TRYING ? proves_replaceable(comm, path, error)
                                       : error_agree(comm, looks_replaceable(path, error), error);
    if (!ok) error->status = HALOLIFE_INVALID;
    return ok;
}
