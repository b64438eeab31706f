#include "base/text/duration.h"

#include "base/integer.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 18, ROUNDED_DIGITS = 12, MILLION = 1000000, BILLION = 1000000000 };
static const long double most_seconds = 1e12L, least_seconds = 1e-18L;

// digits * 10^exponent
typedef struct {
    int64_t digits;
    long exponent;
} decimal;

typedef struct {
    const char *name;
    int factor, exponent; // factor * 10^exponent seconds, or that many a second
    bool is_frequency;
} time_unit;

// "µs" is here twice: with the micro sign, and with the Greek letter mu.
static const time_unit units[] = {
    {"ns", 1, -9}, {"us", 1, -6},      {"µs", 1, -6},       {"μs", 1, -6},       {"ms", 1, -3},
    {"s", 1},      {"sec", 1},         {"m", 60},           {"min", 60},         {"h", 3600},
    {"d", 86400},  {"Hz", 1, 0, true}, {"kHz", 1, 3, true}, {"MHz", 1, 6, true}, {NULL}};

// This includes the no-break spaces that text pasted from a document has before a unit.
static const char *skip_spaces(const char *text)
{
    static const char *const spaces[] = {" ", "\t", "\u00a0", "\u202f"};
    for (size_t i = 0; i < sizeof spaces / sizeof *spaces; i++)
        if (strncmp(text, spaces[i], strlen(spaces[i])) == 0)
            return skip_spaces(text + strlen(spaces[i]));
    return text;
}

// Returns what follows the number and its spaces, or NULL if there is none.
static const char *take_decimal(const char *text, decimal *number)
{
    *number = (decimal){0};
    bool any = false, after_point = false;
    for (int kept = 0; isdigit((unsigned char)*text) || (*text == '.' && !after_point); text++) {
        after_point |= *text == '.';
        if (*text == '.') continue;
        any = true;
        const bool keeps = kept < MOST_DIGITS;
        if (keeps) number->digits = 10 * number->digits + (*text - '0');
        kept += number->digits != 0;
        number->exponent += !keeps - after_point;
    }
    if (tolower((unsigned char)*text) == 'e') {
        char *end;
        number->exponent += max64(-BILLION, min64(strtol(text + 1, &end, 10), BILLION));
        if (end == text + 1) return NULL;
        text = end;
    }
    for (; number->digits && number->digits % 10 == 0; number->digits /= 10) number->exponent++;
    return any ? skip_spaces(text) : NULL;
}

// top / bottom seconds
typedef struct {
    decimal top, bottom;
    const time_unit *unit;
    bool negative;
} typed_time;

static bool take_time(const char *text, typed_time *typed)
{
    text = skip_spaces(text);
    *typed = (typed_time){.bottom = {1}, .negative = *text == '-'};
    text = take_decimal(text + (*text == '-' || *text == '+'), &typed->top);
    if (text && *text == '/') text = take_decimal(skip_spaces(text + 1), &typed->bottom);
    for (const time_unit *unit = units; text && unit->name; unit++)
        if (strncmp(text, unit->name, strlen(unit->name)) == 0 &&
            !*skip_spaces(text + strlen(unit->name)))
            typed->unit = unit;
    if (!typed->unit) return false;
    typed->top.exponent += typed->unit->exponent;
    if (typed->unit->is_frequency)
        *typed = (typed_time){typed->bottom, typed->top, typed->unit, typed->negative};
    return typed->bottom.digits != 0;
}

// The first convergent of top / bottom that is within that relative error, or else the last that
// fits. With no error allowed, that is the fraction in lowest terms.
static duration_fraction simplify(__int128 top, __int128 bottom, long double error)
{
    const long double exact = (long double)top / (long double)bottom;
    duration_fraction last = {0, 1}, best = {1, 0};
    while (bottom != 0) {
        const __int128 whole = top / bottom, rest = top % bottom;
        const __int128 count = whole * best.count + last.count, per = whole * best.per + last.per;
        if (count > INT64_MAX || per > INT64_MAX) break;
        last = best;
        best = (duration_fraction){(int64_t)count, (int64_t)per};
        if (fabsl((long double)count / (long double)per - exact) < error * exact) break;
        top = bottom;
        bottom = rest;
    }
    return best;
}

// The time must be within the limits, so that its numerator and denominator fit in 128 bits.
static duration_fraction to_fraction(const typed_time *typed)
{
    __int128 top = (__int128)typed->top.digits * typed->unit->factor, bottom = typed->bottom.digits;
    for (long n = typed->top.exponent - typed->bottom.exponent; n != 0; n += n > 0 ? -1 : 1)
        *(n > 0 ? &top : &bottom) *= 10;
    const duration_fraction exact = simplify(top, bottom, 0);
    assert(exact.per > 0);
    const long double digits = max64(typed->top.digits, typed->bottom.digits);
    if (BILLION % exact.per == 0 || digits < powl(10, ROUNDED_DIGITS - 1)) return exact;
    return simplify(top, bottom, fmaxl(1 / digits, 0x1p-51L));
}

bool duration_read(const char *name, const char *text, duration_kind kind, duration_fraction *time,
                   halolife_error *error)
{
    typed_time typed;
    if (!take_time(text, &typed) || (typed.negative && kind != DURATION_SIGNED) ||
        (typed.unit->is_frequency && kind != DURATION_PERIOD))
        return error_invalid(error,
                             "%s needs a time with a unit (ns, us, ms, s, min, h or d), such as "
                             "10ms or 1/30s%s, not '%.100s'",
                             name, kind == DURATION_PERIOD ? ", or a rate such as 30Hz" : "", text);
    *time = (duration_fraction){0, 1};
    if (typed.top.digits == 0)
        return kind < DURATION_POSITIVE ||
               error_invalid(error, "%s must be more than 0, not '%.100s'", name, text);
    const long double seconds = (long double)typed.top.digits * typed.unit->factor /
                                typed.bottom.digits *
                                powl(10, typed.top.exponent - typed.bottom.exponent);
    if (seconds > most_seconds)
        return error_invalid(error, "%s %.100s is too long; the limit is 1000000000000s", name,
                             text);
    if (seconds < least_seconds)
        return error_invalid(error, "%s %.100s is too short; the limit is 1e-18s", name, text);
    *time = to_fraction(&typed);
    if (typed.negative) time->count = -time->count;
    return true;
}

bool duration_parse(const char *name, const char *text, int64_t low, int64_t *microseconds,
                    halolife_error *error)
{
    duration_fraction time;
    if (!duration_read(name, text, DURATION_FROM_ZERO, &time, error)) return false;
    if (MILLION % time.per != 0)
        return error_invalid(error, "%s %s is not a whole number of microseconds", name, text);
    *microseconds = time.count * (MILLION / time.per);
    return *microseconds >= low ||
           error_invalid(error, "%s must be at least %" PRId64 "us, not '%s'", name, low, text);
}

duration_words duration_text(duration_fraction time)
{
    const int64_t common = llabs(gcd64(time.count, time.per));
    const int64_t count = time.count / common, per = time.per / common;
    assert(per > 0);
    duration_words words;
    snprintf(words.text, sizeof words.text, "%" PRId64 "/%" PRId64 "s", count, per);
    static const char *const names[] = {"ns", "us", "ms", "s"};
    for (int64_t i = 0, parts = BILLION, whole; parts % per == 0 && parts > 0; i++, parts /= 1000)
        if (!__builtin_mul_overflow(count, parts / per, &whole))
            snprintf(words.text, sizeof words.text, "%" PRId64 "%s", whole, names[i]);
    return words;
}
