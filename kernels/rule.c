#include "kernels/rule.h"

#include "base/error.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_RULE = 255 };

static const char SHAPE_LETTERS[] = "cekainyqjrtwz-omp"; // Hensel's, and those of hexagonal rules

// The neighbour counts on one side of the slash.
typedef struct {
    char letter; // 'b', 's', or 0 if it has none
    uint16_t counts;
    bool has_shapes;
} rule_half;

static rule_half read_half(const char **text)
{
    rule_half half = {0};
    const char *c = *text;
    if (*c == 'b' || *c == 's') half.letter = *c++;
    for (; *c; c++) {
        if (isdigit((unsigned char)*c))
            half.counts |= 1 << (*c - '0');
        else if (half.counts && strchr(SHAPE_LETTERS, *c))
            half.has_shapes = true;
        else
            break;
    }
    *text = c;
    return half;
}

// These three return NULL for a rule that we compute, and otherwise what is wrong with it.

// MCell and Golly both begin these with a range, such as R2.
static const char *judge_ranged(const char *text)
{
    if (strstr(text, "/t")) return "is a cyclic rule";
    const bool has_area = strstr(text, "..") || strchr(text, '-') || strstr(text, ",n");
    if (strstr(text, ",w") || (strstr(text, ",m") && !has_area)) return "is a one-dimensional rule";
    return "is a Larger than Life rule";
}

static const char *judge_name(const char *text)
{
    if (strncmp(text, "map", 3) == 0) return "is a non-totalistic MAP rule";
    if (text[0] == 'w' && isdigit((unsigned char)text[1])) return "is a one-dimensional rule";
    if (text[0] == 'r' && isdigit((unsigned char)text[1])) return judge_ranged(text);
    if (strstr(text, "history") || strstr(text, "super") || strstr(text, "investigator"))
        return "has more than two states";
    return isalpha((unsigned char)text[0]) ? "is unknown or names a rule table" : "is unknown";
}

static const char *judge(const char *text, life_rule *rule)
{
    const char *rest = text;
    const rule_half first = read_half(&rest);
    const bool divided = *rest == '/' || *rest == '_';
    rest += divided;
    const rule_half second = read_half(&rest);
    if (first.letter ? first.letter == second.letter : !divided) return judge_name(text);

    if (*rest == '/') { // a Generations rule ends in its number of states
        rest += 1 + (rest[1] == 'c' || rest[1] == 'g');
        if (strtol(rest, NULL, 10) > 2) return "has more than two states";
        if (*rest++ != '2') return "is unknown";
    }
    if (strcmp(rest, "h") == 0) return "is hexagonal";
    if (strcmp(rest, "v") == 0) return "uses the von Neumann neighbourhood";
    if (*rest) return judge_name(text);
    if (first.has_shapes || second.has_shapes) return "is non-totalistic";

    const bool birth_first = first.letter == 'b' || second.letter == 's';
    rule->birth = birth_first ? first.counts : second.counts;
    rule->survival = birth_first ? second.counts : first.counts;
    if ((rule->birth | rule->survival) >> 9) return "counts 9 neighbours, of a cell's 8";
    if (rule->birth & 1) return "has B0, birth with no neighbours";
    return NULL;
}

bool rule_parse(const char *text, life_rule *rule, halolife_error *error)
{
    char plain[LONGEST_RULE + 1] = ""; // in lower case and without spaces
    size_t length = 0;
    for (const char *c = text; *c && length < LONGEST_RULE; c++)
        if (!isspace((unsigned char)*c)) plain[length++] = (char)tolower((unsigned char)*c);

    life_rule parsed = RULE_CONWAY;
    const char *fault = NULL;
    if (length == LONGEST_RULE)
        fault = "is too long";
    else if (strcmp(plain, "life") != 0)
        fault = judge(plain, &parsed);
    if (fault)
        return error_invalid(error,
                             "the rule '%.100s' %s; halolife runs Life-like rules such as B3/S23",
                             text, fault);
    *rule = parsed;
    return true;
}

static char *write_half(char *name, char letter, uint16_t counts)
{
    *name++ = letter;
    for (int n = 0; n <= 8; n++)
        if (counts >> n & 1) *name++ = (char)('0' + n);
    return name;
}

void rule_name(life_rule rule, char name[RULE_NAME_SIZE])
{
    char *end = write_half(name, 'B', rule.birth);
    *end++ = '/';
    *write_half(end, 'S', rule.survival) = '\0';
}

bool rule_is_explosive(life_rule rule)
{
    return rule.birth & (1 << 1 | 1 << 2);
}

// Without B1 and B2, a birth on the first empty diagonal takes all three cells behind it. Two such
// births side by side leave the cell behind both with four or five neighbours. Without S4 and S5
// that cell dies, and the birth beyond them lacks a parent.
bool rule_has_slow_diagonals(life_rule rule)
{
    return !rule_is_explosive(rule) && !(rule.survival & (1 << 4 | 1 << 5));
}
