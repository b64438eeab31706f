#include "files/sidecar.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    MAX_LINKS = 40,
    MAX_ADDED = sizeof SIDECAR_PARTIAL + 2, // bytes that a sidecar's name adds to its owner's
    MAX_KEPT = NAME_MAX - MAX_ADDED,
    HASH_DIGITS = 8,
};

// The length of a path's directory with its closing slash, or 0 if the path has none.
static int directory_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

bool sidecar_find_target(const char *path, char target[PATH_MAX])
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

void sidecar_directory(const char *target, char name[PATH_MAX])
{
    snprintf(name, PATH_MAX, "%.*s.", directory_length(target), target);
}

void sidecar_name(const char *target, const char *suffix, char name[PATH_MAX])
{
    const int directory = directory_length(target);
    const char *own = target + directory;
    if (strlen(own) <= MAX_KEPT)
        snprintf(name, PATH_MAX, "%.*s.%s.%s", directory, target, own, suffix);
    else // the name must be cut, and a hash keeps it unique
        snprintf(name, PATH_MAX, "%.*s.%.*s%08x.%s", directory, target, MAX_KEPT - HASH_DIGITS, own,
                 (unsigned)XXH3_64bits(own, strlen(own)), suffix);
}

bool sidecar_find_owner(const char *entry, const char *suffix, char owner[NAME_MAX + 1])
{
    const int length = (int)strlen(entry) - (int)strlen(suffix) - 2;
    if (length < 1 || entry[0] != '.' || entry[length + 1] != '.' ||
        fnmatch(suffix, entry + length + 2, 0) != 0)
        return false;
    snprintf(owner, NAME_MAX + 1, "%.*s", length, entry + 1);
    return true;
}
