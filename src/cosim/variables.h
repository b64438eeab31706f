// Finding the variables that a user names. The system's assets and their files must be in place.
#pragma once

#include "cosim/system.h"

// What a variable is wanted for.
typedef enum { TO_READ, TO_WRITE, TO_START, TO_RECORD } variable_use;

bool variables_serve(const fmi_variable *variable, variable_use use);

// These two refuse one that doesn't serve, and name the nearest in place of an unknown one. The
// second takes a name such as tank.temperature. With one FMU and no scenario, temperature will do.
bool variables_find_in(const cosim_system *system, int asset, const char *name, variable_use use,
                       cosim_variable *found, halolife_error *error);
bool variables_find(const cosim_system *system, const char *name, variable_use use,
                    cosim_variable *found, halolife_error *error);

// The asset whose name and a dot begin this one, or -1.
int variables_owner(const cosim_system *system, const char *name);

// Fills in its shape, and refuses a column with a bad cell. The asset's structural parameters must
// be among its starts.
bool variables_prepare(const cosim_system *system, cosim_variable *of, halolife_error *error);

value_words variables_type(const cosim_system *system, const cosim_variable *of);
