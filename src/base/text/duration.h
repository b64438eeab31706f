// Spans of time as users type them: 250us, 1.5 ms, 1e-2s, 1/30s or 2min.
#pragma once

#include "base/error.h"

#include <stdint.h>

// count / per seconds. One that is zeroed stands for a time that wasn't given.
typedef struct {
    int64_t count, per;
} duration_fraction;

typedef enum {
    DURATION_SIGNED,
    DURATION_FROM_ZERO,
    DURATION_POSITIVE,
    DURATION_PERIOD, // positive, and it may be given as a frequency, such as 30Hz
} duration_kind;

// Reads a time as a fraction in lowest terms. A decimal of 12 digits or more is taken to be
// rounded, so 0.033333333333333s is 1/30s. `name` is for error messages.
bool duration_read(const char *name, const char *text, duration_kind kind, duration_fraction *time,
                   halolife_error *error);

// Reads a time in whole microseconds, from `low` up.
bool duration_parse(const char *name, const char *text, int64_t low, int64_t *microseconds,
                    halolife_error *error);

typedef struct {
    char text[48];
} duration_words;

// A time as text that can be typed back in: in the largest unit that keeps it whole, or a fraction.
duration_words duration_text(duration_fraction time);

static inline duration_words duration_us(int64_t microseconds)
{
    return duration_text((duration_fraction){microseconds, 1000000});
}

static inline double duration_seconds(duration_fraction time)
{
    return (double)time.count / (double)time.per;
}
