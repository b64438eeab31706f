// One instance of an FMU, taken through the standard's calling sequence for co-simulation, which
// is the order of this file. A function that fails says why in `cause`; instance_end must still
// follow. One thread makes all the calls.
#pragma once

#include "fmi/log.h"

typedef struct {
    fmi_binary *binary;
    fmi_log log;
    fmi2_callbacks callbacks; // the FMU may keep a pointer to them
    void *component;
    bool logging;
    bool may_terminate; // it is initialised, and has had no error
    bool was_fatal;     // it is the one that corrupted its binary
    halolife_error cause;
} fmi_instance;

// The instance must then stay where it is. `logging` asks for the FMU's debug messages too.
bool instance_create(fmi_instance *instance, fmi_binary *binary, const char *name, bool logging,
                     fmi_listener *listener);

// Around setting structural parameters, in FMI 3.
bool instance_configure(fmi_instance *instance, bool enter);

// Some variables of one type, with their values in a row.
typedef struct {
    fmi_type type;
    const uint32_t *references;
    size_t count, value_count;
    void *values;
} fmi_values;

// Getting is not allowed between setting and the next step, except in initialisation.
bool instance_set(fmi_instance *instance, const fmi_values *values);
bool instance_get(fmi_instance *instance, const fmi_values *values);

// At time 0, with no stop time and no tolerance.
bool instance_begin_initialisation(fmi_instance *instance);
bool instance_end_initialisation(fmi_instance *instance);

typedef enum { FMI_STEPPED, FMI_WANTS_TO_END, FMI_STEP_FAILED } fmi_step_outcome;

// In seconds. An FMU that wants to end says in `reached` how far it got.
fmi_step_outcome instance_step(fmi_instance *instance, double time, double step, double *reached);

// Terminates and frees it, as far as its state allows. Takes one that was zeroed and never created.
bool instance_end(fmi_instance *instance);
