// Whether a value means the same to two variables, by their units and their enumerations.
#pragma once

#include "fmi/description.h"

// x becomes (x * factor + offset) / divisor.
typedef struct {
    double factor, offset, divisor;
} units_conversion;

typedef enum {
    UNITS_SAME,    // or one of them has none
    UNITS_CONVERT, // they measure the same quantity
    UNITS_UNLIKE,
    UNITS_UNKNOWN, // a name that isn't understood leaves it open
} units_verdict;

// Reads only `unit` and `relative`. Without UNITS_CONVERT, the conversion changes nothing.
units_verdict units_compare(const fmi_variable *from, const fmi_variable *to,
                            units_conversion *conversion);

// Whether the unit is defined with another scale than its name implies, as by an exporter's slip.
bool units_contradicts_name(const fmi_unit *unit);

// An item of the source's enumeration that the target lacks under that name and value. NULL if
// there is none, or if either has no items.
const fmi_item *units_unlike_item(const fmi_variable *from, const fmi_variable *to);
