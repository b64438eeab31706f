#include "files/identity.h"

#include "files/sidecar.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// A file, or if it doesn't exist, its directory and its name in that.
typedef struct {
    struct stat existing;
    char rest[PATH_MAX];
} file_identity;

static file_identity identify(const char *path)
{
    file_identity identity = {.rest = ""};
    if (stat(path, &identity.existing) == 0) return identity;
    char target[PATH_MAX];
    if (!sidecar_find_target(path, target)) snprintf(target, sizeof target, "%s", path);
    char directory[PATH_MAX];
    sidecar_directory(target, directory);
    const bool placed = stat(directory, &identity.existing) == 0;
    if (!placed) identity.existing = (struct stat){0};
    snprintf(identity.rest, PATH_MAX, "%s", placed ? basename(target) : target);
    return identity;
}

bool identity_is_same(const char *a, const char *b)
{
    const file_identity first = identify(a), second = identify(b);
    return first.existing.st_dev == second.existing.st_dev &&
           first.existing.st_ino == second.existing.st_ino && strcmp(first.rest, second.rest) == 0;
}

bool identity_check_distinct(named_file a, named_file b, halolife_error *error)
{
    return !a.path || !b.path || !identity_is_same(a.path, b.path) ||
           error_invalid(error, "%s and %s both name %s; give each its own", a.option, b.option,
                         b.path);
}
