#include "cli/option.h"

#include "base/text/nearest.h"
#include "base/text/number.h"

#include <stdio.h>
#include <string.h>

bool option_check_path(const char *name, const char *text, halolife_error *error)
{
    // A script's unset variable gives an empty path, or lets the next option take the path's place.
    if (*text && strcmp(text, "-") != 0 && strncmp(text, "--", 2) != 0) return true;
    return error_invalid(error, "%s needs a path, not '%s'", name, text);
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
    case KIND_WHOLE: return number_read_whole(name, text, option->low, option->high, member, error);
    case KIND_REAL:
        return number_read_real(name, text, option->real_low, option->real_high, member, error);
    case KIND_TIME: return duration_read(name, text, option->time_kind, member, error);
    case KIND_MICROSECONDS: return duration_parse(name, text, (int64_t)option->low, member, error);
    case KIND_SECONDS:
        if (!duration_parse(name, text, 1, &microseconds, error)) return false;
        *(double *)member = 1e-6 * (double)microseconds;
    }
    return true;
}
