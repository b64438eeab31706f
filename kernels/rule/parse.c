// Reading a rule's name. The functions that return text give NULL for a rule that we compute, and
// otherwise what is wrong with it.
#include "kernels/rule/rule.h"

#include "base/error.h"
#include "kernels/rule/notation.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { LONGEST_RULE = 255 };

static const char MANY_STATES[] = "has more than two states";

static const char *const USUAL_NAMES[][2] = {
    {"2x2", "b36/s125"},
    {"34life", "b34/s34"},
    {"amoeba", "b357/s1358"},
    {"anneal", "b4678/s35678"},
    {"antilife", "b0123478/s01234678"},
    {"conway", "b3/s23"},
    {"conwayslife", "b3/s23"},
    {"coral", "b3/s45678"},
    {"dayandnight", "b3678/s34678"},
    {"daynight", "b3678/s34678"},
    {"diamoeba", "b35678/s5678"},
    {"drylife", "b37/s23"},
    {"fredkin", "b1357/s02468"},
    {"gnarl", "b1/s1"},
    {"highlife", "b36/s23"},
    {"justfriends", "b2-a/s12"},
    {"life", "b3/s23"},
    {"lifewithoutdeath", "b3/s012345678"},
    {"longlife", "b345/s5"},
    {"maze", "b3/s12345"},
    {"mazectric", "b3/s1234"},
    {"morley", "b368/s245"},
    {"move", "b368/s245"},
    {"pedestrianlife", "b38/s23"},
    {"persianrug", "b234/s"},
    {"plowworld", "b378/s012345678"},
    {"replicator", "b1357/s1357"},
    {"seeds", "b2/s"},
    {"serviettes", "b234/s"},
    {"tlife", "b3/s2-i34q"},
};

// The spelling that a usual name stands for, or else the text itself.
static const char *look_up(const char *text)
{
    char bare[LONGEST_RULE + 1] = "";
    for (size_t i = 0, length = 0; text[i]; i++)
        if (!strchr("-_&'", text[i])) bare[length++] = text[i];
    for (size_t i = 0; i < sizeof USUAL_NAMES / sizeof *USUAL_NAMES; i++)
        if (strcmp(bare, USUAL_NAMES[i][0]) == 0) return USUAL_NAMES[i][1];
    return text;
}

static const char *accept(life_rule *rule, rule_notation notation, rule_table table)
{
    *rule = rule_of_table(&table);
    rule->notation = (int)notation;
    return NULL;
}

// MCell and Golly both begin these with a range, such as R2.
static const char *judge_ranged(const char *text)
{
    if (strstr(text, "/t")) return "is a cyclic rule";
    const bool has_area = strstr(text, "..") || strchr(text, '-') || strstr(text, ",n");
    if (strstr(text, ",w") || (strstr(text, ",m") && !has_area))
        return "is a one-dimensional rule of MCell's";
    return "is a Larger than Life rule";
}

static bool names_more_states(const char *text)
{
    return strcasestr(text, "history") || strcasestr(text, "super") ||
           strcasestr(text, "investigator");
}

static const char *judge_name(const char *text)
{
    if (text[0] == 'r' && isdigit((unsigned char)text[1])) return judge_ranged(text);
    if (names_more_states(text)) return MANY_STATES;
    return isalpha((unsigned char)text[0]) ? "is unknown or names a rule table" : "is unknown";
}

static const char *read_wolfram(const char *digits, life_rule *rule)
{
    char *rest;
    const long number = strtol(digits, &rest, 10);
    if (*rest || number > 254 || number % 2)
        return "is a one-dimensional rule, but not one of the even W0 to W254";
    return accept(rule, NOTATION_WOLFRAM, notation_of_wolfram((int)number));
}

// A Generations rule ends in its number of states, which may be 2.
static const char *skip_states(const char **text)
{
    if (**text != '/') return NULL;
    *text += 1 + ((*text)[1] == 'c' || (*text)[1] == 'g');
    if (strtol(*text, NULL, 10) > 2) return MANY_STATES;
    return *(*text)++ == '2' ? NULL : "is unknown";
}

// Base 64 has a slash of its own, so only the length shows where a number of states begins.
static const char *read_map(const char *digits, life_rule *rule)
{
    const int given = (int)strspn(digits, NOTATION_BASE_64);
    for (rule_notation notation = NOTATION_MAP; notation >= NOTATION_MAP_VON_NEUMANN; notation--) {
        const int length = notation_map_length(notation);
        if (given < length) continue;
        const char *rest = digits + length;
        if (strncmp(rest, "==", 2) == 0) rest += 2;
        if (!*rest || strcmp(rest, "/2") == 0)
            return accept(rule, notation, notation_of_map(notation, digits));
        if (names_more_states(rest) || (*rest == '/' && strtol(rest + 1, NULL, 10) > 2))
            return MANY_STATES;
        break;
    }
    return "needs 6, 22 or 86 characters of base 64 after MAP";
}

// The neighbour counts on one side of the slash.
typedef struct {
    char letter;     // 'b', 's', or 0 if it has none
    unsigned counts; // bit n is for the digit n
    shape_sets shapes;
    unsigned with, without; // the counts that have letters, without a minus and with one
    const char *fault;      // of its letters
} rule_half;

// A count that comes again without letters adds nothing, as in Golly.
static void read_count(const char **text, rule_half *half)
{
    const int count = *(*text)++ - '0';
    const bool negative = **text == '-', is_new = !(half->counts >> count & 1);
    const char *letters = *text + negative;
    *text = letters + strspn(letters, NOTATION_ALPHABET "omp"); // the last are hexagonal ones
    half->counts |= 1U << count;
    if (count > 8) return;

    unsigned *shapes = &half->shapes.of_count[count];
    if (!is_new && !negative && letters < *text && !((half->with | half->without) >> count & 1))
        half->fault = "has one count both alone and then with letters";
    if (is_new && (negative || letters == *text)) *shapes = notation_shapes_of(count);
    for (const char *c = letters; c < *text; c++) {
        const int letter = (int)strcspn(NOTATION_ALPHABET, (char[]){*c, '\0'});
        const unsigned shape = count % 8 ? notation_shapes_of(count) & 1U << letter : 0;
        if (!shape) half->fault = "has a letter that its count of neighbours lacks";
        *shapes = negative ? *shapes & ~shape : *shapes | shape;
        *(negative ? &half->without : &half->with) |= 1U << count;
    }
    if (half->with & half->without) half->fault = "has one count both with and without a minus";
}

static rule_half read_half(const char **text)
{
    rule_half half = {0};
    if (**text == 'b' || **text == 's') half.letter = *(*text)++;
    while (isdigit((unsigned char)**text)) read_count(text, &half);
    return half;
}

static const char *join_halves(const rule_half *birth, const rule_half *survival,
                               rule_notation notation, life_rule *rule)
{
    const unsigned counts[] = {birth->counts, survival->counts};
    const bool has_letters = birth->with | birth->without | survival->with | survival->without;
    if ((counts[0] | counts[1]) >> 9) return "counts 9 neighbours, of a cell's 8";
    if ((counts[0] | counts[1]) >> notation_cells_of(notation).count)
        return "counts more neighbours than the 6 of H or the 4 of V";
    if (!has_letters) return accept(rule, notation, notation_of_counts(notation, counts));
    if (notation != NOTATION_COUNTS) return "has letters with H or V, and must be given as a MAP";
    if (birth->fault || survival->fault) return birth->fault ? birth->fault : survival->fault;
    return accept(rule, NOTATION_LETTERS,
                  notation_of_shapes((shape_sets[]){birth->shapes, survival->shapes}));
}

// The text is in lower case.
static const char *read_plain(const char *text, life_rule *rule)
{
    if (text[0] == 'w' && isdigit((unsigned char)text[1])) return read_wolfram(text + 1, rule);
    const char *rest = text;
    const rule_half first = read_half(&rest);
    const bool divided = *rest == '/' || *rest == '_';
    rest += divided;
    const rule_half second = read_half(&rest);
    if (first.letter == second.letter && (first.letter || !divided)) return judge_name(text);

    const char *fault = skip_states(&rest);
    if (fault) return fault;
    const rule_notation notation = *rest == 'h'   ? NOTATION_COUNTS_HEXAGONAL
                                   : *rest == 'v' ? NOTATION_COUNTS_VON_NEUMANN
                                                  : NOTATION_COUNTS;
    if (rest[notation != NOTATION_COUNTS]) return judge_name(text);
    return first.letter == 'b' || second.letter == 's'
               ? join_halves(&first, &second, notation, rule)
               : join_halves(&second, &first, notation, rule);
}

static const char *read_rule(const char *text, life_rule *rule)
{
    char plain[LONGEST_RULE + 1] = ""; // without spaces
    size_t length = 0;
    for (const char *c = text; *c && length < LONGEST_RULE; c++)
        if (!isspace((unsigned char)*c)) plain[length++] = *c;
    if (length == LONGEST_RULE) return "is too long";
    if (strncasecmp(plain, "map", 3) == 0) return read_map(plain + 3, rule);
    for (char *c = plain; *c; c++) *c = (char)tolower((unsigned char)*c);
    return read_plain(look_up(plain), rule);
}

bool rule_parse(const char *text, life_rule *rule, halolife_error *error)
{
    const char *fault = read_rule(text, rule);
    return !fault || error_invalid(error,
                                   "the rule '%.100s' %s; halolife runs two-state rules on 3 x 3 "
                                   "cells, such as B3/S23, B2-a/S12 or B2/S34H",
                                   text, fault);
}

bool rule_check_dead_border(life_rule rule, halolife_error *error)
{
    if (!rule_has_b0(rule)) return true;
    char name[RULE_NAME_SIZE];
    rule_name(rule, name);
    return error_invalid(error,
                         "the rule %s has B0, birth with no neighbours, which makes a dead border "
                         "ambiguous; run it on a torus",
                         name);
}
