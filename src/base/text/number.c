#include "base/text/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 40 };

number_words number_exact(double number)
{
    number_words words;
    for (int decimals = 0; decimals <= MOST_DIGITS; decimals++) {
        const int length = snprintf(words.text, sizeof words.text, "%.*f", decimals, number);
        if (length <= MOST_DIGITS && strtod(words.text, NULL) == number) return words;
    }
    snprintf(words.text, sizeof words.text, "%.15g", number);
    if (strtod(words.text, NULL) != number)
        snprintf(words.text, sizeof words.text, "%.17g", number);
    return words;
}

static double round_to(double number, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, number);
    return strtod(text, NULL);
}

// Each unit is a thousand of the one before, and the list ends in NULL.
static number_words in_units(double number, int digits, const char *const *units)
{
    for (; round_to(number, digits) >= 1000 && units[1]; units++) number /= 1000;
    number_words words;
    snprintf(words.text, sizeof words.text, "%.*s%s", MOST_DIGITS,
             number_exact(round_to(number, digits)).text, *units);
    return words;
}

number_words number_of_bytes(double bytes)
{
    static const char *const units[] = {" bytes", " kB", " MB", " GB", " TB",
                                        " PB",    " EB", " ZB", NULL};
    return in_units(bytes, 3, units);
}

number_words number_rounded(double count)
{
    static const char *const units[] = {"",          " thousand",    " million",     " billion",
                                        " trillion", " quadrillion", " quintillion", NULL};
    return in_units(count, 4, units);
}

// Works on the digits, since a double holds only 15 of them. A point needs an exponent, because
// 1.000 is a thousand in many countries.
static bool parse_whole(const char *text, uint64_t *value)
{
    text += strspn(text, " \t");
    text += *text == '+';
    const size_t before_point = strspn(text, "0123456789");
    const bool has_point = text[before_point] == '.';
    const char *fraction = text + before_point + has_point;
    const long digits = (long)(before_point + strspn(fraction, "0123456789"));
    char *end = (char *)text + digits + has_point;
    const bool has_exponent = (*end == 'e' || *end == 'E') && isgraph((unsigned char)end[1]);
    const long exponent = has_exponent ? strtol(end + 1, &end, 10) : 0;
    if (*end || !digits || (has_point && !has_exponent) || exponent < -99 || exponent > 99)
        return false;

    const long whole_digits = (long)before_point + exponent;
    *value = 0;
    for (long i = 0; i < digits || i < whole_digits; i++) {
        const int digit = i < digits ? text[i + (i >= (long)before_point)] - '0' : 0;
        if (i >= whole_digits ? digit != 0 : *value > (UINT64_MAX - digit) / 10) return false;
        if (i < whole_digits) *value = 10 * *value + digit;
    }
    return true;
}

bool number_read_whole(const char *name, const char *text, uint64_t low, uint64_t high,
                       uint64_t *value, halolife_error *error)
{
    if (parse_whole(text, value) && *value >= low && *value <= high) return true;
    return error_invalid(error,
                         "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                         name, low, high, text);
}

bool number_read_real(const char *name, const char *text, double low, double high, double *value,
                      halolife_error *error)
{
    char *end;
    *value = strtod(text, &end);
    if (end != text && !*end && *value >= low && *value <= high) return true;
    return error_invalid(error, "%s must be a number from %s to %s, not '%s'", name,
                         number_exact(low).text, number_exact(high).text, text);
}
