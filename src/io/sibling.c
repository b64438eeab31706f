#include "io/sibling.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    MAX_LINKS = 40,
    MAX_ADDED = SIBLING_MAX_SUFFIX + 2, // by our names to the target's
    MAX_KEPT = NAME_MAX - MAX_ADDED,
    HASH_DIGITS = 8,
};

// With its closing slash; 0 for the working directory.
static int directory_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

bool sibling_find_target(const char *path, char target[PATH_MAX])
{
    char link[PATH_MAX];
    const char *next = path;
    size_t length = strlen(next);
    *target = '\0';
    for (int links = 0; links < MAX_LINKS; links++) {
        size_t kept = next[0] == '/' ? 0 : directory_length(target);
        errno = ENAMETOOLONG;
        if (kept + length + MAX_ADDED > PATH_MAX) return false;
        memcpy(target + kept, next, length);
        target[kept + length] = '\0';
        ssize_t found = readlink(target, link, sizeof link);
        if (found <= 0) return true;
        next = link;
        length = found;
    }
    errno = ELOOP;
    return false;
}

void sibling_directory(const char *target, char name[PATH_MAX])
{
    snprintf(name, PATH_MAX, "%.*s.", directory_length(target), target);
}

void sibling_name(const char *target, const char *suffix, char name[PATH_MAX])
{
    const int directory = directory_length(target);
    const char *own = target + directory;
    if (strlen(own) <= MAX_KEPT)
        snprintf(name, PATH_MAX, "%.*s.%s.%s", directory, target, own, suffix);
    else // a hash stands for the part that has to go
        snprintf(name, PATH_MAX, "%.*s.%.*s%08x.%s", directory, target, MAX_KEPT - HASH_DIGITS, own,
                 (unsigned)XXH3_64bits(own, strlen(own)), suffix);
}

bool sibling_lock_take(sibling_lock *lock, const char *target, const char *suffix, bool wait)
{
    sibling_name(target, suffix, lock->name);
    for (;;) {
        lock->fd = open(lock->name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (lock->fd < 0) return false;
        const bool locked =
            TEMP_FAILURE_RETRY(flock(lock->fd, wait ? LOCK_EX : LOCK_EX | LOCK_NB)) == 0;
        if (!locked && errno != EWOULDBLOCK) return true;
        struct stat held, named;
        if (locked && fstat(lock->fd, &held) == 0 && lstat(lock->name, &named) == 0 &&
            held.st_ino == named.st_ino)
            return true;
        close(lock->fd);
        lock->fd = -1;
        errno = EWOULDBLOCK;
        if (!locked) return false;
        // Otherwise the last holder has removed this file.
    }
}

void sibling_lock_release(sibling_lock *lock)
{
    if (lock->fd < 0) return;
    unlink(lock->name);
    close(lock->fd);
    lock->fd = -1;
}
