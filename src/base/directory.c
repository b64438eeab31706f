#include "base/directory.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool directory_make(const char *directory)
{
    char path[PATH_MAX];
    errno = *directory ? ENAMETOOLONG : ENOENT;
    if (!*directory || snprintf(path, sizeof path, "%s/", directory) >= PATH_MAX) return false;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST) return false;
    }
    return access(path, W_OK | X_OK) == 0;
}
