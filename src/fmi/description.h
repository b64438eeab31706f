// What an FMU's modelDescription.xml says, in the same terms for FMI 2 and 3.
#pragma once

#include "base/os/pool.h"

#include <stdint.h>

// The types of FMI 3. FMI 2's Real is a Float64, and its Integer an Int32.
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

// As that version of FMI spells it.
static inline const char *fmi_type_name(int version, fmi_type type)
{
    if (version == 2 && type == FMI_FLOAT64) return "Real";
    return version == 2 && type == FMI_INT32 ? "Integer" : fmi_types[type].name;
}

static inline bool fmi_is_number(fmi_type type)
{
    return type <= FMI_ENUMERATION;
}

typedef enum { FMI_INPUT, FMI_OUTPUT, FMI_STRUCTURAL, FMI_OTHER } fmi_causality;

enum { FMI_MOST_DIMENSIONS = 8 };

typedef struct {
    uint64_t size;
    int64_t variable; // the index of the variable that gives the size instead, or -1
} fmi_dimension;

enum { FMI_BASE_UNITS = 8 };

// In base units, a value is `factor * value + offset`.
typedef struct {
    const char *name;
    bool defined;                  // it has a BaseUnit
    int exponents[FMI_BASE_UNITS]; // of kg, m, s, A, K, mol, cd and rad
    double factor, offset;
} fmi_unit;

typedef struct {
    const char *name;
    int64_t value;
} fmi_item;

typedef struct {
    const char *name;
    fmi_item *items; // in the order of description_compare_items
    size_t count;
} fmi_enumeration;

typedef struct {
    uint32_t reference;
    fmi_type type;
    fmi_causality causality;
    bool takes_start; // it may be given a value before the simulation
    uint64_t start;   // of an integer, for when it is a dimension

    fmi_dimension *dimensions;
    int dimension_count;

    // An output's dependencies in initialisation are the variables with the sorted indices in
    // `needs`, or all variables with `needs_all`. In that case, `has_hint` says that `needs` lists
    // the dependencies of its steps instead.
    bool needs_all, has_hint;
    int64_t *needs;
    size_t need_count;

    // These are the variable's attributes, or else its declared type's. Only a real has a unit.
    const fmi_unit *unit;
    bool relative; // a difference, to which its unit's offset doesn't apply
    bool discrete; // its variability is anything but continuous
    bool independent;
    double min, max; // NAN where absent
    const fmi_enumeration *enumeration;

    // These are only shown to the user, in the standard's words.
    const char *causality_word, *variability_word, *comment;
    const char **starts; // a text for each string or binary value, or one with all the numbers
    size_t start_count;
} fmi_variable;

typedef struct {
    const char *name;
    size_t variable;
    const char *alias_of; // the variable's own name, or NULL if this is it
} fmi_name;

typedef enum { FMI_COSIMULATION, FMI_MODEL_EXCHANGE, FMI_SCHEDULED, FMI_KINDS } fmi_kind;
extern const char *const fmi_kind_words[FMI_KINDS];

typedef struct {
    int version;                    // 2 or 3
    const char *token, *identifier; // the identifier is NULL unless it is for co-simulation
    fmi_variable *variables;
    fmi_name *names;          // in the file's order
    const fmi_name **by_name; // sorted
    size_t count, name_count;

    struct {
        double start, stop, step, tolerance; // NAN where absent
    } experiment;
    double fixed_step;                          // fixedInternalStepSize, or NAN
    bool says_variable_steps, says_fixed_steps; // neither, if it doesn't say

    const char *version_text, *model_name, *comment, *exporter; // the last three may be NULL
    bool kinds[FMI_KINDS], has_clocks;
    const fmi_enumeration **enumerations; // sorted by name
    size_t enumeration_count;

    memory_pool pool; // holds all that the fields point to
} fmi_description;

// Reads the description of any kind of FMU. A malformed optional attribute counts as absent. An
// error's message begins with `path`. The caller frees the description's pool either way.
bool description_parse(const char *path, const char *xml, size_t size, fmi_description *description,
                       halolife_error *error);

// Fills in `by_name`, which must have room for all names.
void description_sort_names(fmi_description *description);

const fmi_variable *description_find(const fmi_description *description, const char *name);

// For qsort and bsearch: by value, and then by name.
int description_compare_items(const void *left, const void *right);
