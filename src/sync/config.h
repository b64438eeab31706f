// Checks what a user of the public interface asks for, and turns it into a clock's settings.
#pragma once

#include "base/text/duration.h"
#include "sync/clock.h"

enum { CONFIG_STALL_TIMEOUT = 60 }; // in seconds, by default

// Collective. Refuses on all ranks or none.
bool config_resolve(MPI_Comm comm, const halolife_sync_config *config, int64_t units_per_us,
                    const halolife_sync_asset *assets, int count, clock_config *clock,
                    halolife_error *error);

// The smallest max delay at which an asset with this step can't deadlock.
int64_t config_least_delay(const clock_config *clock, int64_t step);

// Collective. Refuses an end time that is out of range, or that differs between ranks.
bool config_check_until(MPI_Comm comm, int64_t until, halolife_error *error);

// As duration_text, for a time in the clock's units.
duration_words config_time(const clock_config *clock, int64_t time);

typedef struct {
    char text[128];
} config_words;

// Such as "asset 3 (plant)". The name may be NULL.
config_words config_label(int number, const char *name);
