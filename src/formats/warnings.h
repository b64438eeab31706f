// What the user should know about a file that was read all the same.
#pragma once

#include <halolife/error.h>

enum { INPUT_MAX_WARNINGS = 4 };

typedef struct {
    int count;
    char lines[INPUT_MAX_WARNINGS][sizeof(halolife_error)];
} input_warnings;
