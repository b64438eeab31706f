// An FMU's shared library, and the functions of FMI that we call in it.
#pragma once

#include "fmi/call.h"

// FMI 2's Boolean is an int.
typedef struct {
    void (*log)(void *environment, const char *instance, fmi_status status, const char *category,
                const char *format, ...);
    void *(*allocate)(size_t count, size_t size);
    void (*release)(void *memory);
    void (*step_finished)(void *environment, fmi_status status);
    void *environment;
} fmi2_callbacks;

typedef void fmi3_logger(void *environment, fmi_status status, const char *category,
                         const char *message);

typedef fmi_status fmi_transition(void *instance);
typedef fmi_status fmi2_access(void *instance, const uint32_t *references, size_t count,
                               void *values);
typedef fmi_status fmi3_access(void *instance, const uint32_t *references, size_t count,
                               void *values, size_t value_count);

typedef struct {
    void *(*instantiate)(const char *name, int interface, const char *guid, const char *resources,
                         const fmi2_callbacks *callbacks, int visible, int logging);
    fmi_status (*setup_experiment)(void *instance, int has_tolerance, double tolerance,
                                   double start, int has_stop, double stop);
    fmi_status (*do_step)(void *instance, double time, double step, int no_going_back);
    fmi_status (*get_real_status)(void *instance, int kind, double *value);
    fmi_status (*get_boolean_status)(void *instance, int kind, int *value);
    fmi2_access *get[FMI_TYPES], *set[FMI_TYPES];
} fmi2_functions;

typedef struct {
    void *(*instantiate)(const char *name, const char *token, const char *resources, bool visible,
                         bool logging, bool event_mode, bool early_return,
                         const uint32_t *intermediates, size_t intermediate_count,
                         void *environment, fmi3_logger *log, void (*intermediate_update)(void));
    fmi_status (*enter_initialisation)(void *instance, bool has_tolerance, double tolerance,
                                       double start, bool has_stop, double stop);
    fmi_status (*do_step)(void *instance, double time, double step, bool no_going_back,
                          bool *has_event, bool *wants_to_end, bool *returned_early,
                          double *reached);
    fmi3_access *get[FMI_TYPES], *set[FMI_TYPES];
} fmi3_functions;

typedef struct {
    fmi2_functions v2;
    fmi3_functions v3;
    fmi_transition *transitions[CALL_FREE]; // the functions that take nothing but the instance
    void (*free_instance)(void *instance);
} fmi_binary;

// Runs code of the FMU. The library stays until the process ends. `library` is a path within the
// directory that the FMU is unpacked in.
bool binary_load(fmi_binary *binary, const fmi_traits *traits, const char *directory,
                 const char *library, char cause[FMI_MESSAGE_BYTES]);
