// Checks what a user of the public interface asks for, and turns it into a clock's settings.
#pragma once

#include "base/text/duration.h"
#include "sync/clock.h"

#include <halolife/sync.h>

enum { PLAN_STALL_TIMEOUT = 60 }; // in seconds, by default

// Collective. Refuses on all ranks or none.
bool plan_clock(MPI_Comm comm, const halolife_sync_config *config, int64_t units_per_us,
                const halolife_sync_asset *assets, int count, clock_config *clock,
                halolife_error *error);

// The smallest max delay at which an asset with this step can always go on when it is the last.
int64_t plan_least_delay(const clock_config *clock, int64_t step);

// Collective.
bool plan_check_until(MPI_Comm comm, int64_t until, halolife_error *error);

// As duration_text, of microseconds and of a clock's time units.
duration_words plan_time(int64_t microseconds);
duration_words plan_clock_time(const clock_config *clock, int64_t time);

typedef struct {
    char text[128];
} plan_words;

// Such as "asset 3 (plant)". The name may be NULL.
plan_words plan_label(int number, const char *name);
