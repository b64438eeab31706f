// The room on a disk. Where a file system tells no size, it is infinite.
#pragma once

#include <sys/types.h>

typedef struct {
    dev_t device;
    double free_bytes, block_bytes;
} disk_space;

// That of a directory, or of the nearest above it that exists.
disk_space disk_of_directory(const char *path);
disk_space disk_of_file(const char *path);

double disk_file_bytes(const char *path); // 0 if there is no such file
