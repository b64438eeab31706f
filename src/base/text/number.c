#include "base/text/number.h"

#include <stdio.h>
#include <stdlib.h>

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
