// The state of the parser for modelDescription.xml. A function that returns false or NULL for an
// error has left it in `cause`.
#pragma once

#include "fmi/description.h"

#include <expat.h>
#include <string.h>

typedef enum { ELSEWHERE, IN_UNITS, IN_TYPES, IN_VARIABLES, IN_STRUCTURE } section;

typedef struct {
    int64_t reference, index;
} known_reference;

// What both a type and a variable may state. The file's sections can come in any order, so names
// are looked up at its end.
typedef struct {
    const char *type_name, *unit_name; // or NULL
    bool relative, absolute;           // neither, if it doesn't say
    double min, max;                   // or NAN
    const fmi_unit *unit;
    fmi_enumeration *enumeration;
} type_facts;

typedef struct {
    XML_Parser xml;
    fmi_description *description;
    halolife_error cause;
    int depth;
    section section;
    bool in_entry; // of the section: a unit, a type or a variable
    bool in_outputs, in_initial_unknowns;
    known_reference *references; // FMI 3's, sorted, once the variables have all been read
    fmi_unit **units;
    type_facts *types, *stated; // `stated` has an entry for each variable
    size_t unit_count, type_count;
} parser;

typedef const XML_Char **attributes;

#define refuse(p, ...) error_invalid(&(p)->cause, __VA_ARGS__)

// These two allocate from the description's pool.
#define parse_extend(p, array, count)                                                              \
    pool_extend(&(p)->description->pool, array, count, &(p)->cause)
#define parse_keep(p, ...) pool_copy(&(p)->description->pool, __VA_ARGS__, &(p)->cause)

static inline bool is(const char *text, const char *word)
{
    return text && strcmp(text, word) == 0;
}

// parse_attributes.c

// These read optional attributes. One that is absent or malformed gives NULL, NAN or false.
const char *parse_attribute(attributes all, const char *name);
bool parse_text(parser *p, attributes all, const char *name, const char **kept);
double parse_real(attributes all, const char *name);
bool parse_says(attributes all, const char *name, bool value);

// These read required attributes, and refuse one that is absent or malformed.
bool parse_copy(parser *p, attributes all, const char *name, const char **copy);
bool parse_number(parser *p, attributes all, const char *name, uint64_t most, uint64_t *number);
// Moves `*text` past the number and the space around it.
bool parse_take_number(parser *p, const char **text, const char *name, uint64_t most,
                       uint64_t *number);

// parse_types.c

bool parse_in_units(parser *p, const char *element, attributes all);
bool parse_in_types(parser *p, const char *element, attributes all);
bool parse_facts(parser *p, attributes all, type_facts *facts);
// Gives each variable its unit, range and enumeration.
bool parse_apply_types(parser *p);

// parse_variables.c

bool parse_in_variables(parser *p, const char *element, attributes all);
bool parse_end_variable(parser *p);

// parse_structure.c

bool parse_end_variables(parser *p);
bool parse_in_structure(parser *p, const char *element, attributes all);
