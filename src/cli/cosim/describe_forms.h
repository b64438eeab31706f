// The two forms in which an FMU is described, and what they share.
#pragma once

#include "base/text/number.h"
#include "fmi/archive.h"

#include <stdio.h>
#include <stdlib.h>

void describe_as_text(const fmi_archive *archive, const fmi_contents *contents);
void describe_as_json(const fmi_archive *archive, const fmi_contents *contents);

// Control characters become spaces. That includes U+0080 to U+009F, which error_set lets through.
void describe_make_plain(char *text);

// The shortest exact form. Unlike number_exact, it uses an exponent for a number such as 1e-15.
static inline number_words describe_number(double number)
{
    number_words words;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(words.text, sizeof words.text, "%.*g", digits, number);
        if (strtod(words.text, NULL) == number) break;
    }
    return words;
}

// A dimension's size with all structural parameters at their start values.
static inline uint64_t describe_size(const fmi_description *d, fmi_dimension dimension)
{
    return dimension.variable < 0 ? dimension.size : d->variables[dimension.variable].start;
}
