// One option or operand of a command: its name, its help, and how its value is read.
#pragma once

#include "base/text/duration.h"
#include "base/text/number.h"

#include <stddef.h>

// A row of a command's table. A row with only `help` is a heading, and a zeroed row ends the table.
typedef struct {
    const char *name;  // such as "--rows", or "ROWS" for an operand
    const char *value; // as the help shows it, such as "FILE" or "on|off"; NULL for a flag
    const char *help;
    const char *needs; // another option that must be given with this one, or NULL

    // A row either has its own reader, or gets the remaining members from one of the macros below.
    bool (*read)(void *settings, const char *name, const char *text, halolife_error *error);
    enum {
        KIND_FLAG,
        KIND_CHOICE,
        KIND_SWITCH,
        KIND_TEXT,
        KIND_PATH,
        KIND_WHOLE,
        KIND_REAL,
        KIND_TIME,
        KIND_MICROSECONDS,
        KIND_SECONDS,
    } kind;
    duration_kind time_kind;
    size_t offset; // of the member of the settings that gets the value
    uint64_t low, high;
    double real_low, real_high;
} cli_option;

// NOLINTBEGIN(bugprone-macro-parentheses): a type can't have them
#define OPTION_OFFSET(type, member)                                                                \
    _Generic(((OPTION_SETTINGS *)0)->member, type : offsetof(OPTION_SETTINGS, member))
// NOLINTEND(bugprone-macro-parentheses)
#define OPTION_AT(as, type, member) .kind = (as), .offset = OPTION_OFFSET(type, member)

// A file with a table defines OPTION_SETTINGS as the struct that the table fills. A member whose
// type doesn't suit its macro fails to compile.
#define OPTION_FLAG(member) OPTION_AT(KIND_FLAG, bool, member)
#define OPTION_CHOICE(member) OPTION_AT(KIND_CHOICE, const char *, member) // one of `value`'s two
#define OPTION_SWITCH(member) OPTION_AT(KIND_SWITCH, bool, member)         // on or off
#define OPTION_TEXT(member) OPTION_AT(KIND_TEXT, const char *, member)
#define OPTION_PATH(member) OPTION_AT(KIND_PATH, const char *, member)
#define OPTION_WHOLE(member, from, to) OPTION_AT(KIND_WHOLE, int64_t, member), from, to
#define OPTION_SEED(member) OPTION_AT(KIND_WHOLE, uint64_t, member), 0, UINT64_MAX
#define OPTION_REAL(member, from, to) OPTION_AT(KIND_REAL, double, member), .real_low = (from), to
#define OPTION_TIME(member, as) OPTION_AT(KIND_TIME, duration_fraction, member), .time_kind = (as)
#define OPTION_MICROSECONDS(member, from) OPTION_AT(KIND_MICROSECONDS, int64_t, member), from
#define OPTION_SECONDS(member) OPTION_AT(KIND_SECONDS, double, member)

// Checks the value as it was typed, and stores it in the settings.
bool option_read(const cli_option *option, const char *text, void *settings, halolife_error *error);

// For rows with their own reader.
bool option_check_path(const char *name, const char *text, halolife_error *error);
