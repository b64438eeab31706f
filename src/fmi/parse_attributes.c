// The attributes of an element as texts and numbers, and the memory for them.
#include "fmi/parse.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const char *parse_attribute(attributes all, const char *name)
{
    while (*all && !is(*all, name)) all += 2;
    return *all ? all[1] : NULL;
}

bool parse_copy(parser *p, attributes all, const char *name, const char **copy)
{
    const char *text = parse_attribute(all, name);
    if (!text) return refuse(p, "the attribute %s is missing", name);
    return (*copy = parse_keep(p, text, strlen(text) + 1));
}

bool parse_take_number(parser *p, const char **text, const char *name, uint64_t most,
                       uint64_t *number)
{
    const char *digits = *text + strspn(*text, " \t\n+");
    char *end;
    errno = 0;
    *number = strtoull(digits, &end, 10);
    if (!isdigit((unsigned char)*digits) || (*end && !isspace((unsigned char)*end)) || errno ||
        *number > most)
        return refuse(p, "%s can't be \"%.40s\"", name, *text);
    *text = end + strspn(end, " \t\n");
    return true;
}

bool parse_number(parser *p, attributes all, const char *name, uint64_t most, uint64_t *number)
{
    const char *text = parse_attribute(all, name);
    return text ? parse_take_number(p, &text, name, most, number)
                : refuse(p, "the attribute %s is missing", name);
}

bool parse_text(parser *p, attributes all, const char *name, const char **kept)
{
    const char *text = parse_attribute(all, name);
    *kept = NULL;
    return !text || !*text || (*kept = parse_keep(p, text, strlen(text) + 1));
}

double parse_real(attributes all, const char *name)
{
    const char *text = parse_attribute(all, name);
    if (!text) return NAN;
    char *end;
    const double number = strtod(text, &end);
    return end > text && !end[strspn(end, " ")] && isfinite(number) ? number : NAN;
}

bool parse_says(attributes all, const char *name, bool value)
{
    const char *text = parse_attribute(all, name);
    char word[8], more;
    return text && sscanf(text, "%7s %c", word, &more) == 1 &&
           (is(word, value ? "true" : "false") || is(word, value ? "1" : "0"));
}
