// A component: an FMU that is loaded into this process, with the handle that instantiating it gave.
// It turns an fmi_call into the call of its version of FMI.
#pragma once

#include "fmi/binary.h"

// Starts zeroed, except for `report` and `context`. One thread makes all its calls. It must not
// move or be freed, as an FMU may log until the process ends.
typedef struct fmi_component {
    fmi_reporter *report; // or NULL
    void *context;
    struct fmi_component *next; // in the list of this process's components
    fmi_traits traits;
    fmi_binary binary;
    char *name, *token;
    char *resources;          // a URI in FMI 2; a path or NULL in FMI 3
    fmi2_callbacks callbacks; // the FMU may keep a pointer to them
    void *handle;
} fmi_component;

fmi_callee component_call; // the target is an fmi_component
