// Taking a line of text apart. Each call skips leading blanks, and advances only if it succeeds.
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// Ignores case.
static inline bool scan_word(const char **text, const char *word)
{
    const char *start = *text + strspn(*text, " \t");
    if (strncasecmp(start, word, strlen(word)) != 0) return false;
    *text = start + strlen(word);
    return true;
}

// Unlike the others, this skips no blanks, and the case must match.
static inline bool scan_prefix(const char **text, const char *prefix)
{
    if (strncmp(*text, prefix, strlen(prefix)) != 0) return false;
    *text += strlen(prefix);
    return true;
}

static inline bool scan_integer(const char **text, int64_t least, int64_t most, int64_t *value)
{
    char *end;
    errno = 0;
    const long long number = strtoll(*text, &end, 10);
    if (end == *text || errno || number < least || number > most) return false;
    *value = number;
    *text = end;
    return true;
}

static inline bool scan_end(const char *text)
{
    return text[strspn(text, " \t")] == '\0';
}
