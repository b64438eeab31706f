// A call to an FMU as plain data, so that it can be made in this process or sent to another.
#pragma once

#include "fmi/description.h"

// In the order of the standard's calling sequence for co-simulation.
typedef enum {
    CALL_LOAD,
    CALL_INSTANTIATE,
    CALL_ENTER_CONFIGURATION,
    CALL_EXIT_CONFIGURATION,
    CALL_SETUP_EXPERIMENT, // FMI 2 only
    CALL_ENTER_INITIALISATION,
    CALL_EXIT_INITIALISATION,
    CALL_SET,
    CALL_STEP,
    CALL_GET, // not between setting and the next step, except in initialisation
    CALL_TERMINATE,
    CALL_FREE,
    CALL_EXIT, // ends the FMU's own process; component_call never gets it
} fmi_function;

// Some variables of one type, with their values in a row.
typedef struct {
    fmi_type type;
    const uint32_t *references;
    size_t count, value_count;
    void *values;
} fmi_values;

// The strings that are the values of CALL_LOAD. The library's path is within the directory.
enum { LOAD_NAME, LOAD_TOKEN, LOAD_DIRECTORY, LOAD_LIBRARY, LOAD_TEXTS };

typedef struct {
    int version;
    uint32_t types; // a bit for each that its variables have
    bool structural, logging;
} fmi_traits;

// Times are in seconds. The FMU isn't told a tolerance or a stop time that is NAN.
typedef struct {
    double tolerance, start, stop;
} fmi_experiment;

typedef struct {
    double time, size, end; // `end` is rounded once, unlike time + size
} fmi_step;

typedef struct {
    fmi_function function;
    fmi_values values; // to load, set or get
    union {
        fmi_traits traits;         // to load
        fmi_experiment experiment; // to set up, and to enter initialisation
        fmi_step step;
    };
} fmi_call;

typedef enum {
    // These have the same numbers in both versions of FMI. Only FMI 2 has FMI_PENDING.
    FMI_OK,
    FMI_WARNING,
    FMI_DISCARD,
    FMI_ERROR,
    FMI_FATAL,
    FMI_PENDING,

    // The rest are our own.
    FMI_WANTS_TO_END,
    FMI_RETURNED_EARLY,
    FMI_NOT_LOADED, // the cause is in the log
} fmi_status;

// Makes a call. A step that gives FMI_WANTS_TO_END also says how far it got.
typedef fmi_status fmi_callee(void *target, const fmi_call *call, double *reached);

// A callback for what an FMU logs. It may be called on any thread.
enum { FMI_MESSAGE_BYTES = 1500 };
typedef void fmi_reporter(void *context, fmi_status status, const char *message);

// The type as it appears in the name of a getter or setter, such as the Real of fmi2GetReal.
const char *call_type_word(int version, fmi_type type);

typedef struct {
    char text[48];
} call_words;

// Such as fmi2GetReal. The type matters only to setting and getting.
call_words call_name(int version, fmi_function function, fmi_type type);
