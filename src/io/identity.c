#include "io/identity.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// The nearest thing on a path that exists, and the rest.
typedef struct {
    struct stat existing;
    const char *rest;
} file_identity;

static file_identity identify(const char *path)
{
    file_identity identity = {.rest = ""};
    if (stat(path, &identity.existing) == 0) return identity;
    const char *slash = strrchr(path, '/');
    identity.rest = slash ? slash + 1 : path;
    char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%.*s.", (int)(identity.rest - path), path);
    if (stat(directory, &identity.existing) != 0) identity = (file_identity){.rest = path};
    return identity;
}

bool identity_check_distinct(named_file a, named_file b, halolife_error *error)
{
    if (!a.path || !b.path) return true;
    file_identity first = identify(a.path), second = identify(b.path);
    return first.existing.st_dev != second.existing.st_dev ||
           first.existing.st_ino != second.existing.st_ino ||
           strcmp(first.rest, second.rest) != 0 ||
           error_invalid(error, "%s and %s both name %s; give each its own", a.option, b.option,
                         b.path);
}
