// Numbers that launchers and Slurm pass in the environment.
#pragma once

#include <stdint.h>
#include <stdlib.h>

// The whole number that a variable begins with, or `otherwise` if it isn't set or `name` is NULL.
static inline int64_t environment_number(const char *name, int64_t otherwise)
{
    const char *text = name ? getenv(name) : NULL;
    return text ? strtoll(text, NULL, 10) : otherwise;
}
