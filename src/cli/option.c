#include "cli/option.h"

#include "base/text/nearest.h"
#include "base/text/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

bool option_read_whole(const char *name, const char *text, uint64_t low, uint64_t high,
                       uint64_t *value, halolife_error *error)
{
    if (parse_whole(text, value) && *value >= low && *value <= high) return true;
    return error_invalid(error,
                         "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                         name, low, high, text);
}

bool option_check_path(const char *name, const char *text, halolife_error *error)
{
    // A script's unset variable gives an empty path, or lets the next option take the path's place.
    if (*text && strcmp(text, "-") != 0 && strncmp(text, "--", 2) != 0) return true;
    return error_invalid(error, "%s needs a path, not '%s'", name, text);
}

static bool read_real(const cli_option *option, const char *text, double *value,
                      halolife_error *error)
{
    const double low = option->real_low, high = option->real_high;
    char *end;
    *value = strtod(text, &end);
    if (end != text && !*end && *value >= low && *value <= high) return true;
    return error_invalid(error, "%s must be a number from %s to %s, not '%s'", option->name,
                         number_exact(low).text, number_exact(high).text, text);
}

static bool check_choice(const cli_option *option, const char *text, halolife_error *error)
{
    const char *second = strchr(option->value, '|') + 1;
    char first[32];
    snprintf(first, sizeof first, "%.*s", (int)(second - 1 - option->value), option->value);
    if (strcmp(text, first) == 0 || strcmp(text, second) == 0) return true;
    nearest_name nearest = {text};
    nearest_consider(&nearest, first);
    nearest_consider(&nearest, second);
    // Another word gets no hint: the nearest to "no" is "on".
    const bool is_typo = nearest.distance < (int)strlen(text);
    return error_invalid(error, "%s must be %s or %s, not '%s'%s", option->name, first, second,
                         text, is_typo ? nearest_hint(&nearest).text : "");
}

bool option_read(const cli_option *option, const char *text, void *settings, halolife_error *error)
{
    const char *name = option->name;
    if (option->read) return option->read(settings, name, text, error);
    void *member = (char *)settings + option->offset;
    int64_t microseconds;
    switch (option->kind) {
    case KIND_FLAG: *(bool *)member = true; break;
    case KIND_TEXT: *(const char **)member = text; break;
    case KIND_PATH: *(const char **)member = text; return option_check_path(name, text, error);
    case KIND_CHOICE: *(const char **)member = text; return check_choice(option, text, error);
    case KIND_SWITCH:
        *(bool *)member = strcmp(text, "on") == 0;
        return check_choice(option, text, error);
    case KIND_WHOLE: return option_read_whole(name, text, option->low, option->high, member, error);
    case KIND_REAL: return read_real(option, text, member, error);
    case KIND_TIME: return duration_read(name, text, option->time_kind, member, error);
    case KIND_MICROSECONDS: return duration_parse(name, text, (int64_t)option->low, member, error);
    case KIND_SECONDS:
        if (!duration_parse(name, text, 1, &microseconds, error)) return false;
        *(double *)member = 1e-6 * (double)microseconds;
    }
    return true;
}
