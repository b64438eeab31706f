#include "base/os/directory.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_DIRECTORIES = 16, WALK = FTW_PHYS | FTW_MOUNT };

static bool end_in_slash(const char *directory, char path[PATH_MAX])
{
    errno = *directory ? ENAMETOOLONG : ENOENT;
    return *directory && snprintf(path, PATH_MAX, "%s/", directory) < PATH_MAX;
}

bool directory_check(const char *directory, check_means means)
{
    char path[PATH_MAX];
    if (!end_in_slash(directory, path)) return false;
    int existing = *path == '/'; // the length of the part that is there, with its slash
    bool missing = false;
    for (char *name = path + existing, *slash; (slash = strchr(name, '/')); name = slash + 1) {
        errno = ENAMETOOLONG;
        if (slash - name > NAME_MAX) return false;
        *slash = '\0';
        missing = missing || lstat(path, &(struct stat){0}) != 0;
        *slash = '/';
        if (!missing) existing = (int)(slash + 1 - path);
    }
    char probe[PATH_MAX + 32];
    snprintf(probe, sizeof probe, "%.*s.%s", existing, path,
             means == BY_TRYING ? "halolife-XXXXXX" : "");
    if (means == BY_LOOKING) return access(probe, W_OK | X_OK) == 0;
    if (mkdtemp(probe)) return rmdir(probe) == 0;
    return !missing && (errno == ENOSPC || errno == EDQUOT); // replacing its files may make room
}

bool directory_make(const char *directory)
{
    char path[PATH_MAX];
    if (!end_in_slash(directory, path)) return false;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST) return false;
    }
    return access(path, W_OK | X_OK) == 0;
}

static int make_accessible(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    if ((kind != FTW_D && kind != FTW_DNR) || (status->st_mode & S_IRWXU) == S_IRWXU) return 0;
    if (chmod(path, S_IRWXU) == 0 && kind == FTW_DNR)
        nftw(path, make_accessible, OPEN_DIRECTORIES, WALK);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void directory_remove(const char *directory)
{
    nftw(directory, make_accessible, OPEN_DIRECTORIES, WALK);
    nftw(directory, remove_entry, OPEN_DIRECTORIES, WALK | FTW_DEPTH);
}

bool directory_will_hold(const char *directory, const char *path)
{
    if (!directory || access(directory, F_OK) == 0) return false;
    size_t length = strlen(directory);
    while (length > 0 && directory[length - 1] == '/') length--;
    return strncmp(path, directory, length) == 0 && strrchr(path, '/') == path + length &&
           path[length + 1];
}
