// An instance of an FMU in this process: it turns an fmi_call into the call of its version of FMI.
#pragma once

#include "fmi/binary.h"

// Starts zeroed, but for the first two. One thread makes all its calls. It must stay where it is
// until the process ends, as an FMU may log until then.
typedef struct fmi_component {
    fmi_reporter *report; // or NULL
    void *context;
    struct fmi_component *next; // among those of the process
    fmi_traits traits;
    fmi_binary binary;
    char *name, *token;
    char *resources;          // as its version wants it: a URI, or a path or NULL
    fmi2_callbacks callbacks; // the FMU may keep a pointer to them
    void *handle;
} fmi_component;

fmi_callee component_call; // of an fmi_component
