#include "fmi/units.h"

#include "fmi/units_name.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RAD = FMI_BASE_UNITS - 1 };

static bool rounds_to(double number, double rounded)
{
    for (int digits = 6; digits <= 7; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == rounded) return true;
    }
    return false;
}

// Exporters round factors to six digits or more. Rounding to eight or more, or to a float, is
// within the relative tolerance; rounds_to covers six and seven.
static bool is_near(long double a, long double b)
{
    return fabsl(a - b) <= 1e-7 * fabsl(a) || rounds_to((double)a, (double)b) ||
           rounds_to((double)b, (double)a);
}

static bool same_scale(const units_meaning *a, const units_meaning *b)
{
    return is_near(a->factor / a->divisor, b->factor / b->divisor) &&
           is_near(a->offset / a->divisor, b->offset / b->divisor);
}

static bool alike_but_for_rad(const units_meaning *a, const units_meaning *b)
{
    return memcmp(a->exponents, b->exponents, RAD * sizeof *a->exponents) == 0;
}

// Whether the unit has a BaseUnit that says more than the defaults.
static bool is_spelled_out(const fmi_unit *unit)
{
    static const int none[FMI_BASE_UNITS];
    return unit->defined && (unit->factor != 1 || unit->offset != 0 ||
                             memcmp(unit->exponents, none, sizeof none) != 0);
}

// A unit's definition takes precedence over its name. But the name is used where both agree, since
// its factor is exact, and where an exporter has left rad out of the definition.
static bool find_meaning(const fmi_unit *unit, units_meaning *meaning)
{
    units_meaning named;
    *meaning = (units_meaning){unit->factor, 1, unit->offset};
    memcpy(meaning->exponents, unit->exponents, sizeof unit->exponents);
    if (!units_name_parse(unit->name, &named)) return unit->defined;
    const bool lacks_angle = named.exponents[RAD] && !unit->exponents[RAD];
    if (!is_spelled_out(unit) ||
        (alike_but_for_rad(&named, meaning) && (lacks_angle || same_scale(&named, meaning))))
        *meaning = named;
    return true;
}

bool units_contradicts_name(const fmi_unit *unit)
{
    units_meaning named, meant;
    return units_name_parse(unit->name, &named) && find_meaning(unit, &meant) &&
           memcmp(named.exponents, meant.exponents, sizeof named.exponents) == 0 &&
           !same_scale(&named, &meant);
}

static bool has_unit(const fmi_variable *variable)
{
    return variable->unit && variable->unit->name && *variable->unit->name;
}

// With UNITS_CONVERT, the scales in `a` and `b` have yet to be compared.
static units_verdict compare_quantities(const fmi_unit *from, const fmi_unit *to, units_meaning *a,
                                        units_meaning *b)
{
    const bool same_name = strcmp(from->name, to->name) == 0;
    if (same_name && !(is_spelled_out(from) && is_spelled_out(to))) return UNITS_SAME;
    if (!find_meaning(from, a) || !find_meaning(to, b)) return UNITS_UNKNOWN;
    if (!alike_but_for_rad(a, b)) return UNITS_UNLIKE;
    if (a->exponents[RAD] == b->exponents[RAD]) return UNITS_CONVERT;

    // Some define Hz as 2 pi rad/s and others as 1/s, so only the names can tell.
    if (same_name) return UNITS_SAME;
    if (!units_name_parse(from->name, a) || !units_name_parse(to->name, b)) return UNITS_UNKNOWN;
    return memcmp(a->exponents, b->exponents, sizeof a->exponents) == 0 ? UNITS_CONVERT
                                                                        : UNITS_UNLIKE;
}

units_verdict units_compare(const fmi_variable *from, const fmi_variable *to,
                            units_conversion *conversion)
{
    *conversion = (units_conversion){1, 0, 1};
    if (!has_unit(from) || !has_unit(to)) return UNITS_SAME;
    units_meaning a, b;
    const units_verdict verdict = compare_quantities(from->unit, to->unit, &a, &b);
    if (verdict != UNITS_CONVERT) return verdict;
    if (from->relative || to->relative) a.offset = b.offset = 0;
    if (same_scale(&a, &b)) return UNITS_SAME;
    *conversion = (units_conversion){(double)(a.factor * b.divisor),
                                     (double)(a.offset * b.divisor - b.offset * a.divisor),
                                     (double)(a.divisor * b.factor)};
    return UNITS_CONVERT;
}

const fmi_item *units_unlike_item(const fmi_variable *from, const fmi_variable *to)
{
    const fmi_enumeration *source = from->enumeration, *target = to->enumeration;
    if (!source || !target || !target->count || source == target) return NULL;
    for (size_t i = 0; i < source->count; i++)
        if (!bsearch(&source->items[i], target->items, target->count, sizeof(fmi_item),
                     description_compare_items))
            return &source->items[i];
    return NULL;
}
