// Whether two paths name one file, however they are spelled.
#pragma once

#include "base/error.h"

typedef struct {
    const char *option, *path; // the path may be NULL
} named_file;

bool identity_is_same(const char *a, const char *b);
bool identity_check_distinct(named_file a, named_file b, halolife_error *error);
