// Making and removing directories. A function that fails has the cause in errno.
#pragma once

#include <stdbool.h>

// How to learn whether a path can be written. Trying creates a file and removes it, and is the only
// sure way, as permission bits don't bind root and say little on NFS. Looking writes nothing.
typedef enum { BY_TRYING, BY_LOOKING } check_means;

// Whether directory_make would succeed.
bool directory_check(const char *directory, check_means means);

// Makes a directory and its parents where they are missing. Fails unless it can then be written in.
bool directory_make(const char *directory);

// Whether the path is spelled as that of a file in a directory that doesn't exist yet. The
// directory may be NULL.
bool directory_will_hold(const char *directory, const char *path);

// Removes a directory tree, as far as permitted. It follows no link, and stays on one file system.
void directory_remove(const char *directory);
