// The lists of an ensemble, from text such as "20,64", "1-10000" or "0.1-0.9:0.05".
#include "ensemble/spec.h"

#include "base/text/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    ensemble_spec *spec;
    spec_list list;
    char name[32];    // as in "each of --seeds"
    const char *item; // as it was written
    halolife_error *error;
} list_parser;

const char *spec_list_name(spec_list list)
{
    static const char *const names[SPEC_LISTS] = {"rules", "sizes", "densities", "seeds"};
    return names[list];
}

static bool refuse(const list_parser *p, const char *cause)
{
    return error_invalid(p->error, "'%s' in %s%s %s", p->item, p->spec->dashes,
                         spec_list_name(p->list), cause);
}

// For so many more keys, in so many runs.
static bool check_room(const list_parser *p, double keys, double runs)
{
    const key_list *list = &p->spec->lists[p->list];
    const double most_keys = p->list == LIST_SIZES ? ENSEMBLE_MAX_SIZES : ENSEMBLE_MAX_SOUPS;
    const bool too_many_keys = (double)list->count + keys > most_keys;
    if (!too_many_keys && (double)list->run_count + runs <= LIST_MAX_RUNS) return true;
    return error_invalid(p->error, "with '%s', %s%s has more than the limit of %s%s", p->item,
                         p->spec->dashes, spec_list_name(p->list),
                         number_rounded(too_many_keys ? most_keys : LIST_MAX_RUNS).text,
                         too_many_keys ? "" : " separate items");
}

static bool append(const list_parser *p, uint64_t first, uint64_t last)
{
    return check_room(p, (double)(last - first) + 1, 1) &&
           list_append(&p->spec->lists[p->list], first, last, p->error);
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text)) text++;
    for (char *end = strchr(text, '\0'); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static bool add_rule(const list_parser *p, const char *text)
{
    ensemble_spec *spec = p->spec;
    if (strcasecmp(text, "life-like") == 0) {
        spec->has_b0 = true;
        return append(p, 0, LIFE_LIKE_RULES - 1);
    }
    life_rule rule;
    unsigned counts[2];
    if (strpbrk(text, ".@"))
        return refuse(p, *spec->dashes ? "is no rule; a file of rules is given alone, as @FILE"
                                       : "is no rule; read a file's rules yourself, and list them");
    if (!rule_parse(text, &rule, p->error)) return false;
    spec->has_b0 |= rule_has_b0(rule);
    if (rule_has_counts(rule, counts))
        return append(p, key_of_counts(counts), key_of_counts(counts));

    const int64_t known = spec->other_names.count;
    if ((known & (known + 1)) == 0) { // the room is 1, 3, 7 and so on
        life_rule *rules = reallocarray(spec->other_rules, 2 * known + 1, sizeof *rules);
        if (!rules) return error_no_memory(p->error);
        spec->other_rules = rules;
    }
    spec->other_rules[known] = rule;
    char name[RULE_NAME_SIZE];
    rule_name(rule, name);
    const uint64_t hash = XXH3_64bits(name, strlen(name));
    return check_room(p, 1, (double)known + 1) &&
           append(p, LIFE_LIKE_RULES + known, LIFE_LIKE_RULES + known) &&
           list_append(&spec->other_names, hash, hash, p->error);
}

typedef struct {
    const char *first, *last, *step; // the last two may be NULL
} range_text;

// A minus at the start or in an exponent belongs to its number.
static range_text split_range(char *text)
{
    char *dash = text + 1;
    while ((dash = strchr(dash, '-')) && tolower((unsigned char)dash[-1]) == 'e') dash++;
    if (!dash) return (range_text){text};
    *dash++ = '\0';
    char *colon = strchr(dash, ':');
    if (colon) *colon++ = '\0';
    return (range_text){trim(text), trim(dash), colon ? trim(colon) : NULL};
}

static bool add_wholes(const list_parser *p, char *text, uint64_t low, uint64_t high)
{
    if (*text == '0' && strspn(text, "0123456789") == 3 && p->spec->lists[p->list].count)
        return refuse(p, "looks like part of a number; write 10000 for 10,000");
    if (strstr(text, "..") || (strchr(text, ':') && !strchr(text, '-')))
        return refuse(p, "is no range; write FIRST-LAST or FIRST-LAST:STEP");
    const range_text range = split_range(text);
    uint64_t first, last, step = 1;
    if (!number_read_whole(p->name, range.first, low, high, &first, p->error) ||
        !number_read_whole(p->name, range.last ? range.last : range.first, low, high, &last,
                           p->error) ||
        (range.step && !number_read_whole("a range's step", range.step, 1, high, &step, p->error)))
        return false;
    if (last < first) return refuse(p, "ends before it begins");
    if (p->list == LIST_SEEDS && step == 1) return append(p, first, last);
    const uint64_t steps = (last - first) / step;
    bool ok = check_room(p, (double)steps + 1, (double)steps + 1);
    for (uint64_t i = 0, value = first; ok && i <= steps; i++, value += step) {
        const uint64_t key = p->list == LIST_SIZES ? key_of_size(value, value) : value;
        ok = append(p, key, key);
    }
    return ok;
}

static bool add_sizes(const list_parser *p, char *text)
{
    char *times = strpbrk(text, "xX");
    if (!times) return add_wholes(p, text, 1, ENSEMBLE_MAX_SIDE);
    if (strchr(text, '-')) return refuse(p, "is neither ROWSxCOLS nor a range of squares' sides");
    *times++ = '\0';
    uint64_t rows, cols;
    return number_read_whole(p->name, trim(text), 1, ENSEMBLE_MAX_SIDE, &rows, p->error) &&
           number_read_whole(p->name, trim(times), 1, ENSEMBLE_MAX_SIDE, &cols, p->error) &&
           append(p, key_of_size(rows, cols), key_of_size(rows, cols));
}

static bool add_density(const list_parser *p, double density)
{
    const uint64_t key = (density_key){fabs(density)}.key; // -0 is 0
    return append(p, key, key);
}

// A range gives 0.3 as one would type it, and not the sum of 0.1 and 0.2.
static bool add_densities(const list_parser *p, char *text)
{
    const range_text range = split_range(text);
    double first, last, step;
    if (!number_read_real(p->name, range.first, 0, 1, &first, p->error)) return false;
    if (!range.last) return add_density(p, first);
    if (!range.step) return refuse(p, "needs a step, as in 0.1-0.9:0.05");
    if (!number_read_real(p->name, range.last, 0, 1, &last, p->error) ||
        !number_read_real("a range's step", range.step, 1e-12, 1, &step, p->error))
        return false;
    if (last < first) return refuse(p, "ends before it begins");
    const double count = floor((last - first) / step + 1e-6) + 1;
    bool ok = check_room(p, count, count);
    for (int i = 0; ok && i < count; i++) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.15g", fmin(first + i * step, last));
        ok = add_density(p, strtod(digits, NULL));
    }
    return ok;
}

static bool add_item(list_parser *p, char *text)
{
    char item[256];
    snprintf(item, sizeof item, "%s", text);
    p->item = item;
    const bool ok = !*text ? error_invalid(p->error, "%s%s has an empty item", p->spec->dashes,
                                           spec_list_name(p->list))
                    : p->list == LIST_RULES     ? add_rule(p, text)
                    : p->list == LIST_SIZES     ? add_sizes(p, text)
                    : p->list == LIST_DENSITIES ? add_densities(p, text)
                                                : add_wholes(p, text, 0, UINT64_MAX);
    p->item = NULL;
    return ok;
}

bool spec_add(ensemble_spec *spec, spec_list list, const char *text, halolife_error *error)
{
    list_parser parser = {spec, list, .error = error};
    snprintf(parser.name, sizeof parser.name, "each of %s%s", spec->dashes, spec_list_name(list));
    if (!*text) return error_invalid(error, "%s%s is empty", spec->dashes, spec_list_name(list));
    char *copy = strdup(text), *rest = copy;
    bool ok = copy || error_no_memory(error);
    while (ok && rest) ok = add_item(&parser, trim(strsep(&rest, ",")));
    free(copy);
    return ok;
}
