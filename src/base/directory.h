// Directories that a user names for results.
#pragma once

#include <stdbool.h>

// Makes a directory and its parents where they are missing. False, with the cause in errno, unless
// it can then be written in.
bool directory_make(const char *directory);
