#include "cosim/values.h"

#include "base/text/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any integer of 64 bits");

#define EACH_NUMBER(CASE)                                                                          \
    CASE(FMI_FLOAT32, float)                                                                       \
    CASE(FMI_FLOAT64, double)                                                                      \
    CASE(FMI_INT8, int8_t)                                                                         \
    CASE(FMI_UINT8, uint8_t)                                                                       \
    CASE(FMI_INT16, int16_t)                                                                       \
    CASE(FMI_UINT16, uint16_t)                                                                     \
    CASE(FMI_INT32, int32_t)                                                                       \
    CASE(FMI_UINT32, uint32_t)                                                                     \
    CASE(FMI_INT64, int64_t)                                                                       \
    CASE(FMI_UINT64, uint64_t)                                                                     \
    CASE(FMI_BOOLEAN, bool)                                                                        \
    CASE(FMI_ENUMERATION, int64_t)

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-branch-clone)
long double values_at(fmi_type type, const void *values, size_t index)
{
#define LOAD(name, c_type)                                                                         \
    case name: return ((const c_type *)values)[index];
    switch (type) {
        EACH_NUMBER(LOAD)
    default: return NAN;
    }
}

void values_put(fmi_type type, void *values, size_t index, long double number)
{
#define STORE(name, c_type)                                                                        \
    case name: ((c_type *)values)[index] = (c_type)number; break;
    switch (type) {
        EACH_NUMBER(STORE)
    default: break;
    }
}
// NOLINTEND(bugprone-macro-parentheses, bugprone-branch-clone)

value_range values_range(int version, fmi_type type)
{
    if (type == FMI_FLOAT32) return (value_range){-FLT_MAX, FLT_MAX};
    if (type == FMI_FLOAT64) return (value_range){-DBL_MAX, DBL_MAX};
    if (type == FMI_BOOLEAN) return (value_range){0, 1};
    if (type == FMI_ENUMERATION) type = version == 2 ? FMI_INT32 : FMI_INT64;
    const long double span = ldexpl(1, 8 * (int)fmi_types[type].size);
    const long double least = *fmi_types[type].name == 'U' ? 0 : -span / 2;
    return (value_range){least, least + span - 1};
}

// A Float32's limit is rounded to a float, as its values are.
static double limit_of(const fmi_variable *variable, double limit)
{
    return variable->type == FMI_FLOAT32 ? (float)limit : limit;
}

bool values_within(const fmi_variable *variable, const void *values, size_t count,
                   value_words *breach)
{
    for (size_t i = 0; !(isnan(variable->min) && isnan(variable->max)) && i < count; i++) {
        const double value = (double)values_at(variable->type, values, i);
        const bool below = value < limit_of(variable, variable->min);
        if (!below && !(value > limit_of(variable, variable->max))) continue;
        snprintf(breach->text, sizeof breach->text, "%s, %s of %s", number_exact(value).text,
                 below ? "below its min" : "above its max",
                 number_exact(below ? variable->min : variable->max).text);
        return false;
    }
    return true;
}

void values_convert(const units_conversion *by, fmi_type type, void *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double scaled = (double)values_at(type, values, i) * by->factor;
        values_put(type, values, i, (scaled + by->offset) / by->divisor);
    }
}

value_words values_describe(int version, fmi_type type, const value_shape *shape)
{
    value_words words;
    char *end = stpcpy(words.text, fmi_type_name(version, type));
    for (int i = 0; i < shape->dimensions; i++)
        end += sprintf(end, "%c%" PRIu64 "%s", i ? ',' : '[', shape->sizes[i],
                       i + 1 == shape->dimensions ? "]" : "");
    return words;
}

typedef struct {
    int version;
    fmi_type type;
    char *next; // where the next value goes
    value_words *wanted;
} value_taker;

static bool want(const value_taker *taker, const char *what)
{
    snprintf(taker->wanted->text, sizeof taker->wanted->text, "%s", what);
    return false;
}

static bool take_number(const value_taker *taker, const json_t *given, void *value)
{
    const fmi_type type = taker->type;
    const long double number =
        json_is_integer(given) ? (long double)json_integer_value(given) : json_number_value(given);
    if (type == FMI_FLOAT32 || type == FMI_FLOAT64) {
        if (!json_is_number(given)) return want(taker, "a number, such as 0.5 without quotes");
        if (type == FMI_FLOAT32 && isinf((float)number))
            return want(taker, "a number up to 3.4e38");
    } else {
        const value_range range = values_range(taker->version, type);
        snprintf(taker->wanted->text, sizeof taker->wanted->text,
                 "a whole number from %.0Lf to %.0Lf", range.least, range.most);
        if (!json_is_number(given) || number != floorl(number) || number < range.least ||
            number > range.most)
            return false;
    }
    values_put(taker->type, value, 0, number);
    return true;
}

static bool take_one(value_taker *taker, const json_t *given)
{
    void *value = taker->next;
    taker->next += fmi_types[taker->type].size;
    if (taker->type == FMI_STRING)
        return (*(const char **)value = json_string_value(given)) || want(taker, "text in quotes");
    if (taker->type != FMI_BOOLEAN) return take_number(taker, given, value);
    *(bool *)value = json_is_true(given);
    return json_is_boolean(given) || want(taker, "true or false");
}

static bool take_lists(value_taker *taker, const json_t *given, const uint64_t *sizes, int depth)
{
    if (depth == 0) return take_one(taker, given);
    if (!json_is_array(given) || json_array_size(given) != *sizes)
        return want(taker, "a list of that shape");
    for (size_t i = 0; i < *sizes; i++)
        if (!take_lists(taker, json_array_get(given, i), sizes + 1, depth - 1)) return false;
    return true;
}

bool values_take(const json_t *given, int version, fmi_type type, const value_shape *shape,
                 void *values, value_words *wanted)
{
    value_taker taker = {version, type, values, wanted};
    if (shape->dimensions > 1 && !json_is_array(json_array_get(given, 0)))
        return take_lists(&taker, given, &(uint64_t){shape->count}, 1);
    return take_lists(&taker, given, shape->sizes, shape->dimensions);
}
