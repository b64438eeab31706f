#include "base/duration.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool duration_parse(const char *name, const char *text, int64_t low, int64_t *microseconds,
                    halolife_error *error)
{
    static const struct {
        const char *name;
        int64_t microseconds;
    } units[] = {{"us", 1}, {"ms", 1000}, {"s", 1000000}, {"m", 60000000}, {"h", 3600000000}};
    const char *unit = text + strspn(text, "0123456789.");
    int64_t scale = 0;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcmp(unit, units[i].name) == 0) scale = units[i].microseconds;
    char *end;
    long double exact = strtold(text, &end) * scale;
    if (end == text || end != unit || !scale)
        return error_invalid(
            error, "%s needs a time with a unit (us, ms, s, m or h), such as 10ms, not '%s'", name,
            text);
    if (exact > 1e18L)
        return error_invalid(error, "%s %s is too long; the limit is 1000000000000s", name, text);
    *microseconds = (int64_t)(exact + 0.5L);
    long double rest = exact - *microseconds;
    if (rest * rest > 1e-12L + exact * exact * 1e-36L)
        return error_invalid(error, "%s %s is not a whole number of microseconds", name, text);
    if (*microseconds < low)
        return error_invalid(error, "%s must be at least %" PRId64 "us, not '%s'", name, low, text);
    return true;
}
