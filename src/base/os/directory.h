// Making and removing directories. A function that fails has the cause in errno.
#pragma once

#include <stdbool.h>

// How to learn whether a place can be written. Only trying tells for sure, since the permission
// bits don't bind root, and say little on NFS. It leaves nothing behind. Looking writes nothing at
// all.
typedef enum { BY_TRYING, BY_LOOKING } check_means;

// Whether directory_make would succeed.
bool directory_check(const char *directory, check_means means);

// Makes a directory and its parents where they are missing. Fails unless it can then be written in.
bool directory_make(const char *directory);

// With all that is in it, as far as we may. It follows no link, and stays on one file system.
void directory_remove(const char *directory);
