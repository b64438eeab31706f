#include "files/disk.h"

#include "files/sidecar.h"

#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

disk_space disk_of_directory(const char *path)
{
    char copy[PATH_MAX], *name = copy;
    snprintf(copy, sizeof copy, "%s", path);
    struct stat status = {0};
    while (stat(name, &status) != 0 && strcmp(name, ".") != 0 && strcmp(name, "/") != 0)
        name = dirname(name);
    struct statvfs disk;
    if (statvfs(name, &disk) != 0 || disk.f_blocks == 0)
        return (disk_space){status.st_dev, INFINITY, 1};
    const double block = (double)disk.f_frsize;
    return (disk_space){status.st_dev, (double)disk.f_bavail * block, block};
}

disk_space disk_of_file(const char *path)
{
    char target[PATH_MAX], directory[PATH_MAX];
    sidecar_directory(sidecar_find_target(path, target) ? target : ".", directory);
    return disk_of_directory(directory);
}

double disk_file_bytes(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (double)status.st_size : 0;
}
