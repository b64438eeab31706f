// An FMU's shared library, and the functions of FMI that we call in it.
#pragma once

#include "fmi/archive.h"

#include <stdatomic.h>

// As both versions number them. Only FMI 2 has the last.
typedef enum { FMI_OK, FMI_WARNING, FMI_DISCARD, FMI_ERROR, FMI_FATAL, FMI_PENDING } fmi_status;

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
    fmi_transition *enter_initialisation;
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
    fmi_transition *enter_configuration, *exit_configuration;
    fmi_status (*enter_initialisation)(void *instance, bool has_tolerance, double tolerance,
                                       double start, bool has_stop, double stop);
    fmi_status (*do_step)(void *instance, double time, double step, bool no_going_back,
                          bool *has_event, bool *wants_to_end, bool *returned_early,
                          double *reached);
    fmi3_access *get[FMI_TYPES], *set[FMI_TYPES];
} fmi3_functions;

typedef struct {
    const fmi_description *description;
    void *library;
    char *resources; // as its version wants it: a URI, or a path or NULL
    fmi2_functions v2;
    fmi3_functions v3;
    fmi_transition *exit_initialisation, *terminate;
    void (*free_instance)(void *instance);

    // After a fatal error, no instance may be called again. Relaxed: it publishes nothing else.
    atomic_bool corrupt;
} fmi_binary;

// Unpacks the FMU under a new directory and loads it, which runs code of its own.
// binary_unload must follow either way, unless an instance may still be in a call.
bool binary_load(fmi_binary *binary, const fmi_archive *archive, const char *directory,
                 halolife_error *error);
void binary_unload(fmi_binary *binary);

// What follows Get or Set in the name of the function for a type.
const char *binary_type_word(int version, fmi_type type);
