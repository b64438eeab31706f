// Spans of time as users type them.
#pragma once

#include "base/error.h"

#include <stdint.h>

// Such as 250us, 1.5ms, 30s, 10m or 2h, in whole microseconds, from `low` up. `name` is for a
// refusal.
bool duration_parse(const char *name, const char *text, int64_t low, int64_t *microseconds,
                    halolife_error *error);
