// What an FMU's modelDescription.xml says, in the same terms for FMI 2 and 3.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

// FMI 3's. FMI 2's Real is a Float64, and its Integer an Int32.
typedef enum {
    FMI_FLOAT32,
    FMI_FLOAT64,
    FMI_INT8,
    FMI_UINT8,
    FMI_INT16,
    FMI_UINT16,
    FMI_INT32,
    FMI_UINT32,
    FMI_INT64,
    FMI_UINT64,
    FMI_BOOLEAN,
    FMI_ENUMERATION,
    FMI_STRING,
    FMI_BINARY,
    FMI_CLOCK,
    FMI_TYPES,
} fmi_type;

// A Boolean is held as a bool, an Enumeration as an int64_t, and a String as a pointer.
typedef struct {
    const char *name;
    size_t size;
} fmi_type_facts;
extern const fmi_type_facts fmi_types[FMI_TYPES];

static inline bool fmi_is_number(fmi_type type)
{
    return type <= FMI_ENUMERATION;
}

typedef enum { FMI_INPUT, FMI_OUTPUT, FMI_STRUCTURAL, FMI_OTHER } fmi_causality;

enum { FMI_MOST_DIMENSIONS = 8 };

typedef struct {
    uint64_t size;
    int64_t variable; // the index of one that gives the size instead, or -1
} fmi_dimension;

typedef struct {
    uint32_t reference;
    fmi_type type;
    fmi_causality causality;
    bool takes_start; // it may be given a value before the simulation
    uint64_t start;   // of an integer, for when it is a dimension

    fmi_dimension *dimensions;
    int dimension_count;

    // What an output is computed from in initialisation: anything, or the variables with these
    // indices, in rising order.
    bool needs_all;
    int64_t *needs;
    size_t need_count;
} fmi_variable;

typedef struct {
    char *name;
    size_t variable;
    bool alias;
} fmi_name;

typedef struct {
    int version; // 2 or 3
    char *token, *identifier;
    bool once_per_process;
    fmi_variable *variables;
    fmi_name *names;          // in the file's order
    const fmi_name **by_name; // sorted
    size_t count, name_count;
} fmi_description;

// Refuses what isn't a co-simulation FMU that we can run. A message begins with `path`.
// description_free must follow either way.
bool description_parse(const char *path, const char *xml, size_t size, fmi_description *description,
                       halolife_error *error);
void description_free(fmi_description *description);

const fmi_variable *description_find(const fmi_description *description, const char *name);

// Whether the output needs that input to be set before it has its initial value.
bool description_needs(const fmi_description *description, const fmi_variable *output,
                       const fmi_variable *input);
