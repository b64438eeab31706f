// Directories that a user names for results. Both functions fail with the cause in errno.
#pragma once

#include <stdbool.h>

// Whether directory_make would succeed. Leaves nothing behind.
bool directory_check(const char *directory);

// Makes a directory and its parents where they are missing. Fails unless it can then be written in.
bool directory_make(const char *directory);
