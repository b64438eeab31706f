#include "fmi/units_name.h"

#include "base/text/scan.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 100, MOST_EXPONENT = 20 };

typedef struct {
    const char *words; // each between spaces
    int exponents[FMI_BASE_UNITS];
    long double factor, divisor, offset; // a factor or divisor of 0 stands for 1
} symbol;

// clang-format off
static const symbol prefixes[] = {
    {" p ", .divisor = 1e12}, {" n ", .divisor = 1e9}, {" u µ μ ", .divisor = 1e6},
    {" m ", .divisor = 1e3}, {" c ", .divisor = 100}, {" d ", .divisor = 10}, {" h ", .factor = 100},
    {" k ", .factor = 1e3}, {" M ", .factor = 1e6}, {" G ", .factor = 1e9}, {" T ", .factor = 1e12},
    {0}};
static const symbol metric[] = {
    {" g ", {1}, 1, 1000}, {" m ", {0, 1}}, {" s sec ", {0, 0, 1}}, {" A ", {[3] = 1}},
    {" K ", {[4] = 1}}, {" mol ", {[5] = 1}}, {" cd lm ", {[6] = 1}}, {" rad ", {[7] = 1}},
    {" Hz ", {0, 0, -1}}, {" N ", {1, 1, -2}}, {" Pa ", {1, -1, -2}}, {" J Nm ", {1, 2, -2}},
    {" W VA var ", {1, 2, -3}}, {" C ", {0, 0, 1, 1}}, {" V ", {1, 2, -3, -1}},
    {" F ", {-1, -2, 4, 2}}, {" Ohm ohm Ω ", {1, 2, -3, -2}}, {" S ", {-1, -2, 3, 2}},
    {" Wb ", {1, 2, -2, -1}}, {" T ", {1, 0, -2, -1}}, {" H ", {1, 2, -2, -2}},
    {" lx ", {0, -2, [6] = 1}}, {" l L ", {0, 3}, 1, 1000}, {" bar ", {1, -1, -2}, 1e5},
    {" Wh ", {1, 2, -2}, 3600}, {" Ah ", {0, 0, 1, 1}, 3600}, {0}};
static const symbol others[] = {
    {" % percent ", {0}, 1, 100}, {" ppm ", {0}, 1, 1e6}, {" kg ", {1}}, {" t ", {1}, 1000},
    {" min ", {0, 0, 1}, 60}, {" h hr ", {0, 0, 1}, 3600}, {" d day ", {0, 0, 1}, 86400},
    {" degC °C ℃ ", {[4] = 1}, 1, 1, 273.15L}, {" degF °F ", {[4] = 1}, 5, 9, 5 * 459.67L},
    {" deg ° ", {[7] = 1}, M_PIl, 180}, {" rev ", {[7] = 1}, 2 * M_PIl},
    {" rpm RPM ", {0, 0, -1, [7] = 1}, M_PIl, 30}, {" kph ", {0, 1, -1}, 1000, 3600},
    {" in ", {0, 1}, 254, 1e4}, {" ft ", {0, 1}, 3048, 1e4}, {" mph ", {0, 1, -1}, 44704, 1e5},
    {" lbm ", {1}, 0.45359237L}, {" lbf ", {1, 1, -2}, 4.4482216152605L},
    {" psi ", {1, -1, -2}, 4.4482216152605L, 0.0254L * 0.0254L}, {" atm ", {1, -1, -2}, 101325}, {0}};
// clang-format on

static const units_meaning one = {1, 1};

static bool look_up(const symbol *table, const char *word, size_t length, units_meaning *meaning)
{
    char spaced[MOST_BYTES + 3] = " ";
    memcpy(mempcpy(spaced + 1, word, length), " ", 2);
    while (table->words && !strstr(table->words, spaced)) table++;
    *meaning = (units_meaning){table->factor ? table->factor : 1,
                               table->divisor ? table->divisor : 1, table->offset};
    memcpy(meaning->exponents, table->exponents, sizeof table->exponents);
    return table->words;
}

// Drops the offset: within degC/s, a temperature is a difference.
static bool multiply(units_meaning *product, const units_meaning *by, int power)
{
    product->factor *= powl(power < 0 ? by->divisor : by->factor, abs(power));
    product->divisor *= powl(power < 0 ? by->factor : by->divisor, abs(power));
    product->offset = 0;
    for (int i = 0; i < FMI_BASE_UNITS; i++)
        if (abs(product->exponents[i] += power * by->exponents[i]) > MOST_EXPONENT) return false;
    return fmaxl(product->factor, product->divisor) < 1e100;
}

static bool take_symbol(const char **text, units_meaning *meaning)
{
    const char *word = *text;
    for (const char *next = word; isalpha((unsigned char)*next) || *next == '%' || !isascii(*next);
         *text = ++next)
        if (scan_prefix(&next, "²") || scan_prefix(&next, "³") || scan_prefix(&next, "·")) break;
    const size_t length = *text - word;
    if (look_up(others, word, length, meaning) || look_up(metric, word, length, meaning))
        return true;
    units_meaning prefix;
    const size_t split = isascii(*word) ? 1 : 2;
    return length > split && look_up(prefixes, word, split, &prefix) &&
           look_up(metric, word + split, length - split, meaning) && multiply(meaning, &prefix, 1);
}

// Reads an exponent as in m2, s-1, m^2, s^(-1) or m². Gives 1 if there is none, and 0 if malformed.
static int take_exponent(const char **text)
{
    if (scan_prefix(text, "²")) return 2;
    if (scan_prefix(text, "³")) return 3;
    const bool bracket = scan_prefix(text, "^("),
               marked = bracket || scan_prefix(text, "^") || scan_prefix(text, "**");
    if (!marked && !isdigit((unsigned char)(*text)[**text == '-' || **text == '+'])) return 1;
    char *end;
    const long exponent = strtol(*text, &end, 10);
    *text = end;
    const bool fraction = *end == '.' && isdigit((unsigned char)end[1]);
    return !fraction && exponent >= -MOST_EXPONENT && exponent <= MOST_EXPONENT &&
                   (!bracket || scan_prefix(text, ")"))
               ? (int)exponent
               : 0;
}

// Refuses J/kg.K, which people read in two ways.
static bool take_product(const char **text, units_meaning *product)
{
    *product = one;
    for (int sign = 1;;) {
        units_meaning part = one;
        *text += strspn(*text, " ");
        if (scan_prefix(text, "(")   ? !take_product(text, &part) || !scan_prefix(text, ")")
            : scan_prefix(text, "1") ? isalnum((unsigned char)**text)
                                     : !take_symbol(text, &part))
            return false;
        const int exponent = take_exponent(text);
        if (!exponent || !multiply(product, &part, sign * exponent)) return false;
        const bool spaced = **text == ' ';
        *text += strspn(*text, " ");
        if (!**text || **text == ')') return true;
        if (scan_prefix(text, "/"))
            sign = -1;
        else if (sign < 0 || !(scan_prefix(text, ".") || scan_prefix(text, "*") ||
                               scan_prefix(text, "·") || spaced))
            return false;
    }
}

bool units_name_parse(const char *name, units_meaning *meaning)
{
    if (strlen(name) > MOST_BYTES) return false;
    const char *rest = name + strspn(name, " ");
    if (take_symbol(&rest, meaning) && !rest[strspn(rest, " ")]) return true; // with its offset
    return take_product(&name, meaning) && !*name;
}
