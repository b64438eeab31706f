// Finding the variables that a user names. The system's assets and their files must be in place.
#pragma once

#include "cosim/system.h"

// What a variable is wanted for.
typedef enum { TO_READ, TO_WRITE, TO_START, TO_RECORD } variable_use;

bool variables_serve(const fmi_variable *variable, variable_use use);

// These refuse a variable that is unfit for the use, and suggest a name for an unknown one.
// variables_find takes tank.temperature, or with a single FMU also temperature.
bool variables_find_in(const cosim_system *system, int asset, const char *name, variable_use use,
                       cosim_variable *found, halolife_error *error);
bool variables_find(const cosim_system *system, const char *name, variable_use use,
                    cosim_variable *found, halolife_error *error);

// The asset that a name such as tank.temperature begins with, or -1.
int variables_owner(const cosim_system *system, const char *name);

// Fills in the variable's shape, and refuses a column with a bad cell. The start values of the
// asset's structural parameters must have been resolved.
bool variables_prepare(const cosim_system *system, cosim_variable *of, halolife_error *error);

value_words variables_type(const cosim_system *system, const cosim_variable *of);
