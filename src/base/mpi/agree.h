// Checking that all ranks were started with the same settings.
#pragma once

#include "base/mpi/ranks.h"

#include <stdint.h>

typedef struct {
    uint64_t hash;  // of the whole value
    char text[200]; // as much of it as a message shows
} setting_value;

typedef struct {
    const char *name; // such as "--seed" or "the max delay"
    setting_value value;
} shared_setting;

setting_value agree_text(const char *text); // NULL is "none"
setting_value agree_flag(bool on);
setting_value agree_integer(int64_t number);
setting_value agree_unsigned(uint64_t number);
setting_value agree_real(double number);

// Adds an item to a list of values, which starts zeroed.
void agree_append(setting_value *list, setting_value item);

// Collective. Refuses, naming the setting and two ranks, unless all ranks have the same version of
// halolife and the same values. Ranks must list the same names, up to the first value that differs.
bool agree_on(MPI_Comm comm, const shared_setting *settings, int count, halolife_error *error);
