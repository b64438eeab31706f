// The names of the numbered files that runs write into a directory: frames and traces. One lock
// covers a whole series, so every run must know which names belong to each.
#pragma once

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

// Frames are named by generation, so that a resumed run neither skips nor repeats one.
#define SERIES_FRAME_NAME "frame-%012" PRId64 ".png"
#define SERIES_TRACE_NAME "asset-%" PRId64 "-measure.csv"
#define SERIES_TRACE_LEGEND "halolife-cosim.json" // names the assets of a co-simulation's trace

// The number for which one of these formats gives this name, or -1.
static inline int64_t series_number(const char *format, const char *name)
{
    char expected[NAME_MAX + 1];
    const int64_t number = strtoimax(name + strcspn(name, "0123456789"), NULL, 10);
    snprintf(expected, sizeof expected, format, number);
    return strcmp(expected, name) == 0 ? number : -1;
}
