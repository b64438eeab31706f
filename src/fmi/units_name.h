// What the name of a unit means, such as "N.m/rad", "km/h" or "°C".
#pragma once

#include "fmi/description.h"

// In base units, x is (x * factor + offset) / divisor. The fraction and the extra digits keep round
// numbers round: 36 km/h is 10 m/s, and 100 degC is 212 degF.
typedef struct {
    long double factor, divisor, offset;
    int exponents[FMI_BASE_UNITS];
} units_meaning;

bool units_name_parse(const char *name, units_meaning *meaning);
