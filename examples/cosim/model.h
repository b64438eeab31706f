// A small model, for fmi2.c or fmi3.c to turn into an FMU. All its variables are held as doubles,
// in the order of their value references, which its XML file gives.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MODEL_MOST_VARIABLES = 12 };

typedef struct {
    const char *token;
    unsigned count;
    double start[MODEL_MOST_VARIABLES];
    const char *(*initialise)(double *variables); // computes the outputs; NULL, or what is wrong
    void (*step)(double *variables, double time, double seconds);
} fmu_model;

extern const fmu_model model;

// The rest is for those two files. Both versions of FMI number their statuses alike.
enum { STATUS_OK = 0, STATUS_ERROR = 3 };

#define EXPORT __attribute__((visibility("default")))

// An FMU must have all of the standard's functions, even those that it has no use for.
#define ANSWER(name, status)                                                                       \
    EXPORT int name(void)                                                                          \
    {                                                                                              \
        return status;                                                                             \
    }
#define NOTHING_TO_DO(name) ANSWER(name, STATUS_OK)
#define UNSUPPORTED(name) ANSWER(name, STATUS_ERROR)

static inline bool model_has(const unsigned *references, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (references[i] >= model.count) return false;
    return true;
}
