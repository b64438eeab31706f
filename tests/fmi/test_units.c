#include "fmi/units.h"

#include <criterion/criterion.h>
#include <math.h>

#define NAMED(name) (&(fmi_unit){name})
#define DEFINED(name, factor, offset, ...) (&(fmi_unit){name, true, {__VA_ARGS__}, factor, offset})

enum { KG, M, S, A, K, MOL, CD, RAD };

static units_verdict verdict(const fmi_unit *from, const fmi_unit *to)
{
    return units_compare(&(fmi_variable){.unit = from}, &(fmi_variable){.unit = to},
                         &(units_conversion){0});
}

static double converted(double x, const fmi_unit *from, const fmi_unit *to)
{
    units_conversion c;
    if (units_compare(&(fmi_variable){.unit = from}, &(fmi_variable){.unit = to}, &c) !=
        UNITS_CONVERT)
        return NAN;
    return (x * c.factor + c.offset) / c.divisor;
}

Test(units, round_numbers_stay_round)
{
    static const struct {
        double x;
        const char *from, *to;
        double y;
    } cases[] = {
        {0, "degC", "K", 273.15},
        {273.15, "K", "°C", 0},
        {100, "degC", "degF", 212},
        {-40, "°F", "degC", -40},
        {36, "km/h", "m/s", 10},
        {10, "m.s-1", "km / h", 36},
        {2, "bar", "kPa", 200},
        {1013, "hPa", "Pa", 101300},
        {50, "%", "1", 0.5},
        {180, "deg", "rad", M_PI},
        {60, "l/min", "dm3/s", 1},
        {1, "kW.h", "MJ", 3.6},
        {1, "g/cm³", "kg/m^3", 1000},
        {3, "µs", "ns", 3000},
        {12, "in", "ft", 1},
        {1, "degC/s", "K/min", 60},
        {1, "kJ/(kg.K)", "J/kg/degC", 1000},
        {2, "(mm/s)2", "um**2*s^(-2)", 2e6},
        {1, "kN·m", "N m", 1000},
        {1, "mAh", "C", 3.6},
        {60, "1/min", "Hz", 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const double y = converted(cases[i].x, NAMED(cases[i].from), NAMED(cases[i].to));
        cr_expect_eq(y, cases[i].y, "%s to %s gave %.17g", cases[i].from, cases[i].to, y);
    }
}

Test(units, derived_units_agree_with_each_other)
{
    static const char *const pairs[][2] = {
        {"N", "kg.m/s2"},   {"Pa", "N/m2"},  {"J", "N.m"},    {"W", "J/s"},     {"V", "W/A"},
        {"C", "A.s"},       {"F", "C/V"},    {"Ohm", "V/A"},  {"S", "1/Ω"},     {"Wb", "V.s"},
        {"T", "Wb/m2"},     {"H", "Wb/A"},   {"lx", "lm/m²"}, {"t", "Mg"},      {"psi", "lbf/in2"},
        {"rpm", "rev/min"}, {"kph", "km/h"}, {"Wh", "W.h"},   {"degC", " °C "}, {"kg/kg", "1"},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        cr_expect_eq(verdict(NAMED(pairs[i][0]), NAMED(pairs[i][1])), UNITS_SAME, "%s",
                     pairs[i][0]);
}

Test(units, names_that_are_not_understood)
{
    static const char *const names[] = {"furlong",
                                        "J/kg.K",
                                        "m/",
                                        "(m",
                                        "m)",
                                        "m^",
                                        "m^0.5",
                                        "m2.1",
                                        "10",
                                        "1m",
                                        "kmin",
                                        "dB",
                                        "µ",
                                        "\xc2",
                                        "m99999999999999999999",
                                        "((km20/m20)20)20",
                                        " "};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        cr_expect_eq(verdict(NAMED(names[i]), NAMED("m")), UNITS_UNKNOWN, "%s", names[i]);
        cr_expect_eq(verdict(NAMED(names[i]), NAMED(names[i])), UNITS_SAME, "%s", names[i]);
    }
}

Test(units, no_unit_fits_any)
{
    cr_expect_eq(verdict(NULL, NAMED("m")), UNITS_SAME);
    cr_expect_eq(verdict(NAMED("m"), NAMED("")), UNITS_SAME);
    cr_expect_eq(verdict(NAMED("m"), NAMED("1")), UNITS_UNLIKE);
}

Test(units, definitions_come_before_names)
{
    const fmi_unit *celsius = DEFINED("C", 1, 273.15, [K] = 1), *ton = DEFINED("t", 907, 0, 1);
    cr_expect_eq(converted(0, celsius, NAMED("K")), 273.15);
    cr_expect_eq(verdict(celsius, NAMED("m")), UNITS_UNLIKE);
    cr_expect_eq(verdict(celsius, NAMED("C")), UNITS_SAME);
    cr_expect_eq(verdict(celsius, DEFINED("C", 1, 0, [S] = 1, [A] = 1)), UNITS_UNLIKE);
    cr_expect_eq(converted(1, ton, DEFINED("t", 1000, 0, 1)), 0.907);
    cr_expect_eq(converted(1, DEFINED("bar", 1, 0, 0), NAMED("Pa")), 1e5);
    cr_expect_eq(verdict(DEFINED("count", 1, 0, 0), NAMED("1")), UNITS_SAME);
}

Test(units, printed_digits)
{
    const fmi_unit *exact = DEFINED("a", 5.0 / 9, 459.67 * 5 / 9, [K] = 1);
    cr_expect_eq(verdict(exact, DEFINED("b", 0.555556, 255.372, [K] = 1)), UNITS_SAME);
    cr_expect_eq(verdict(DEFINED("b", 0.55555556, 255.3722, [K] = 1), exact), UNITS_SAME);
    cr_expect_eq(verdict(DEFINED("survey", 0.3048006, 0, [M] = 1), NAMED("ft")), UNITS_CONVERT);
    cr_expect_eq(converted(36, DEFINED("km/h", 0.277778, 0, [M] = 1, [S] = -1), NAMED("m/s")), 10);
}

Test(units, a_difference_has_no_offset)
{
    units_conversion c;
    const fmi_variable rise = {.unit = NAMED("degC"), .relative = true};
    cr_expect_eq(units_compare(&(fmi_variable){.unit = NAMED("K")}, &rise, &c), UNITS_SAME);
    cr_expect_eq(units_compare(&rise, &(fmi_variable){.unit = NAMED("degF")}, &c), UNITS_CONVERT);
    cr_expect_eq((10 * c.factor + c.offset) / c.divisor, 18);
}

Test(units, angles_whoever_exported_them)
{
    const fmi_unit *speeds[] = {NAMED("rad/s"), DEFINED("rad/s", 1, 0, [S] = -1),
                                DEFINED("rad/s", 1, 0, [S] = -1, [RAD] = 1)};
    const fmi_unit *rpms[] = {DEFINED("rpm", 0.10472, 0, [S] = -1),
                              DEFINED("rpm", 1.0 / 60, 0, [S] = -1),
                              DEFINED("rpm", M_PI / 30, 0, [S] = -1, [RAD] = 1)};
    const fmi_unit *hertz = DEFINED("Hz", 1, 0, [S] = -1),
                   *turns = DEFINED("Hz", 2 * M_PI, 0, [S] = -1, [RAD] = 1);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            cr_expect_eq(verdict(speeds[i], speeds[j]), UNITS_SAME);
            cr_expect_eq(verdict(rpms[i], rpms[j]), UNITS_SAME);
            cr_expect_float_eq(converted(M_PI, speeds[i], rpms[j]), 30, 1e-13);
        }
        cr_expect_eq(verdict(hertz, speeds[i]), UNITS_UNLIKE);
        cr_expect_eq(converted(1, turns, speeds[i]), 2 * M_PI);
    }
    cr_expect_eq(verdict(turns, hertz), UNITS_SAME);
    cr_expect_eq(converted(500, turns, NAMED("kHz")), 0.5);
    cr_expect_eq(verdict(DEFINED("speed", 1, 0, [S] = -1), speeds[0]), UNITS_UNKNOWN);
}

Test(units, enumerations)
{
    fmi_item items[] = {{"open", 1}, {"closed", 2}, {"stuck", 3}},
             swapped[] = {{"closed", 1}, {"open", 2}};
    const fmi_variable two = {.enumeration = &(fmi_enumeration){"A", items, 2}};
    const fmi_variable three = {.enumeration = &(fmi_enumeration){"B", items, 3}};
    const fmi_variable other = {.enumeration = &(fmi_enumeration){"A", swapped, 2}};
    cr_expect_null(units_unlike_item(&two, &three));
    cr_expect_eq(units_unlike_item(&three, &two), &items[2]);
    cr_expect_eq(units_unlike_item(&two, &other), &items[0]);
    cr_expect_null(units_unlike_item(&two, &(fmi_variable){0}));
    cr_expect_null(units_unlike_item(&(fmi_variable){0}, &two));
}
