// Values of FMI's types: from a scenario's JSON, and as plain numbers.
#pragma once

#include "fmi/units.h"

#include <jansson.h>

typedef struct {
    int dimensions; // 0 for a scalar
    uint64_t sizes[FMI_MOST_DIMENSIONS];
    size_t count; // of values in all
} value_shape;

typedef struct {
    char text[256];
} value_words;

// In the words of that version of FMI, such as "Real" or "Float64[2,3]".
value_words values_describe(int version, fmi_type type, const value_shape *shape);

// An array is given as lists within lists, or as one list in which the last index runs fastest.
// A String points into the JSON. If it fails, `wanted` says what would have done.
bool values_take(const json_t *given, int version, fmi_type type, const value_shape *shape,
                 void *values, value_words *wanted);

// These read and write one value. A long double holds every type of number exactly.
long double values_at(fmi_type type, const void *values, size_t index);
void values_put(fmi_type type, void *values, size_t index, long double number);

typedef struct {
    long double least, most;
} value_range;

// What a type of number can hold.
value_range values_range(int version, fmi_type type);

// Whether all are within the variable's declared range. If not, `breach` has words such as
// "-5, below its min of 0".
bool values_within(const fmi_variable *variable, const void *values, size_t count,
                   value_words *breach);

void values_convert(const units_conversion *by, fmi_type type, void *values, size_t count);
