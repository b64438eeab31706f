#include "formats/grid.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define CONWAY_MAP                                                                                 \
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA"

static life_rule parse(const char *text)
{
    life_rule rule;
    halolife_error error;
    cr_assert(rule_parse(text, &rule, &error), "%s", error.message);
    return rule;
}

Test(rule, spellings)
{
    // The text, its name, and Golly's name if that is another.
    static const char *const cases[][3] = {
        {"B3/S23", "B3/S23"},
        {"b3s23", "B3/S23"},
        {"S23/B3", "B3/S23"},
        {"23/3", "B3/S23"},
        {"Life", "B3/S23"},
        {"LIFE", "B3/S23"},
        {"s23b3", "B3/S23"},
        {"B3_S23", "B3/S23"},
        {" B3 / S32 ", "B3/S23"},
        {"B3/23", "B3/S23"},
        {"3/S23", "B3/S23"},
        {"S23/3", "B3/S23"},
        {"23/B3", "B3/S23"},
        {"23/3/2", "B3/S23"},
        {"B3/S23/C2", "B3/S23"},
        {"B2/S", "B2/S"},
        {"B2", "B2/S"},
        {"/2", "B2/S"},
        {"23/", "B/S23"},
        {"S0", "B/S0"},
        {"23/36", "B36/S23"},
        {"23B3", "B3/S23"},
        {"3S23", "B3/S23"},
        {"23/03", "B03/S23"},
        {"HighLife", "B36/S23"},
        {"Day & Night", "B3678/S34678"},
        {"3-4 Life", "B34/S34"},
        {"Seeds", "B2/S"},
        {"AntiLife", "B0123478/S01234678"},
        {"just_friends", "B2-a/S12"},
        {"B2nic/S", "B2cin/S"},
        {"B2CEIKN/S12", "B2-a/S12"},
        {"B4-qjrtwz/S", "B4aceikny/S"},
        {"B2aceikn3/S", "B23/S"},
        {"B2-3/S", "B23/S"},
        {"B2-aceikn3/S", "B3/S"},
        {"B2a2c/S", "B2ac/S"},
        {"B2-a2-c/S", "B2-ac/S"},
        {"B1-c/S7-e", "B1e/S7c"},
        {"B3_S23-a4ei6", "B3/S23-a4ei6"},
        {"2-i34q/3", "B3/S2-i34q"},
        {"b2s34h", "B2/S34H"},
        {"34/2/2H", "B2/S34H"},
        {"013/2v", "B2/S013V"},
        {"w110", "W110"},
        {"W0", "B/S012345678", "W0"},
        {"B/SH", "B/S", "B/SH"},
        {"B4e5c6cn7c8/S", "B4/SV", "B4e5c6cn7c8/S"},
        {CONWAY_MAP, "B3/S23", CONWAY_MAP},
        {CONWAY_MAP "==", "B3/S23", CONWAY_MAP},
        {"mapAAAAAf", "B/S4V", "MAPAAAAAQ"},
        {"MAP+/+/+w/2", "MAP+/+/+w"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char name[RULE_NAME_SIZE];
        rule_name(parse(cases[i][0]), name);
        cr_expect_str_eq(name, cases[i][1], "%s gave %s", cases[i][0], name);
        rule_name_for_golly(parse(cases[i][0]), name);
        cr_expect_str_eq(name, cases[i][cases[i][2] ? 2 : 1], "%s gave %s", cases[i][0], name);
    }
    cr_expect(rule_is_conway(parse("B3/S23")));
}

// With a share of births that goes from few to most, so that some rules are slow.
static life_rule random_rule(unsigned *seed)
{
    rule_table table = {0};
    const int share = 1 + rand_r(seed) % 40;
    for (int cells = 0; cells < TABLE_CASES; cells++)
        if (rand_r(seed) % share == 0) table_set(&table, cells);
    if (rand_r(seed) % 2)
        for (int word = 0; word < TABLE_WORDS; word++) table.words[word] = ~table.words[word];
    return rule_of_table(&table);
}

Test(rule, rules_are_read_back_from_their_names)
{
    unsigned seed = 1;
    for (unsigned bits = 0; bits < 1 << 18; bits += 37) {
        const life_rule rules[] = {rule_of_counts(bits % 512, bits / 512), random_rule(&seed)};
        cr_assert(rule_is_life_like(rules[0]));
        for (int i = 0; i < 2; i++) {
            char name[RULE_NAME_SIZE];
            rule_name(rules[i], name);
            if (!rule_equal(parse(name), rules[i])) cr_assert_fail("%s", name);
        }
    }
    cr_expect_not(rule_is_life_like(parse("B2/S34H")));
}

// Golly's help gives these examples.
Test(rule, stored_cells_follow_gollys_rules_without_b0)
{
    static const char *const cases[][3] = {
        {"B0123478/S01234678", "B3/S23", "B3/S23"},
        {"B03/S23", "B1245678/S0145678", "B56/S58"},
        {"B0124-k/S1c25", "B34k5678/S01e34678", "B367c/S4-k678"},
        {"B2-a/S12", "B2-a/S12", "B2-a/S12"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        for (int generation = 0; generation < 4; generation++) {
            const rule_table table = rule_table_at(parse(cases[i][0]), generation);
            cr_expect(rule_equal(rule_of_table(&table), parse(cases[i][1 + generation % 2])),
                      "%s at %d", cases[i][0], generation);
        }
}

// The stored cell at x, y after some generations. At first the cells with x + y > 0 are dead, and
// the six others that can reach 1, 1 in two generations are the bits of `front`. `turn` mirrors
// the two axes.
static bool front_cell(const rule_table tables[2], int front, int turn, int x, int y, int age)
{
    if (age == 0) return x + y <= 0 && front >> ((x + y + 2) * (x + y + 3) / 2 + x + 1) & 1;
    int cells = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (front_cell(tables, front, turn, x + dx, y + dy, age - 1))
                cells |= table_cell(turn & 1 ? 1 - dy : 1 + dy, turn & 2 ? 1 - dx : 1 + dx);
    return table_get(&tables[age - 1], cells);
}

static bool can_outrun_half_speed(life_rule rule)
{
    for (int generation = 0; generation < 2; generation++) {
        const rule_table tables[] = {rule_table_at(rule, generation),
                                     rule_table_at(rule, generation + 1)};
        for (int i = 0; i < 4 * 64; i++)
            for (int age = 1; age <= 2; age++)
                if (front_cell(tables, i % 64, i / 64, 1, 1, age)) return true;
    }
    return false;
}

Test(rule, slow_diagonals_are_slow)
{
    unsigned seed = 1;
    int slow[2] = {0}; // without B0, and with it
    for (int i = 0; i < 3000; i++) {
        const life_rule rule = random_rule(&seed);
        if (!rule_has_slow_diagonals(rule) || ++slow[rule_has_b0(rule)] > 100) continue;
        if (can_outrun_half_speed(rule)) cr_assert_fail("rule %d", i);
    }
    cr_expect(slow[0] > 50 && slow[1] > 50);
    // One change to Conway's rule is enough to speed up one of its fronts.
    int fast = 0;
    for (int cells = 1; cells < TABLE_CASES; cells++) {
        rule_table table = RULE_CONWAY.table;
        if (table_get(&table, cells) || __builtin_popcount(cells) > 6) continue;
        table_set(&table, cells);
        const bool is_fast = can_outrun_half_speed(rule_of_table(&table));
        if (is_fast == rule_has_slow_diagonals(rule_of_table(&table))) cr_assert_fail("%o", cells);
        fast += is_fast;
    }
    cr_expect_gt(fast, 0);
}

// A snapshot of the plane has the size that follows from this, so it must not change.
Test(rule, life_like_rules_are_slow_without_b1_b2_s4_and_s5)
{
    for (unsigned bits = 0; bits < 1 << 18; bits += 2 * 37) {
        const life_rule rule = rule_of_counts(bits % 512, bits / 512);
        if (rule_is_explosive(rule) != !!(bits & 6) ||
            rule_has_slow_diagonals(rule) != !(bits & (6 | 3 << (9 + 4))))
            cr_assert_fail("%#x", bits);
    }
}

Test(rule, refusals_name_the_kind)
{
    static const char *const cases[][2] = {
        {"B39/S23", "9 neighbours"},
        {"345/3/6", "more than two states"},
        {"B2/S/C3", "more than two states"},
        {"/2/25", "more than two states"},
        {"LifeHistory", "more than two states"},
        {"B2-a/S12/3", "more than two states"},
        {"B2/S34/3H", "more than two states"},
        {"B3-kq4j/S2-i34qInvestigator", "more than two states"},
        {CONWAY_MAP "/3", "more than two states"},
        {CONWAY_MAP "Super", "more than two states"},
        {"MAPARYXfhZofugWaH7oaIDogBZofuho", "6, 22 or 86"},
        {"MAPAAA-AA", "6, 22 or 86"},
        {"MAP", "6, 22 or 86"},
        {"B1a/S", "has a letter"},
        {"B5z/S", "has a letter"},
        {"B3/S8a", "has a letter"},
        {"B2o/S", "has a letter"},
        {"B2a2-c/S", "with and without a minus"},
        {"B2a-c/S", "unknown"},
        {"B2o/S2m34H", "letters with H"},
        {"B7/SH", "more neighbours"},
        {"B2/S5V", "more neighbours"},
        {"W111", "one-dimensional"},
        {"W256", "one-dimensional"},
        {"R1,W36", "one-dimensional"},
        {"R2,C0,M1,S2,S4,B2,B4", "one-dimensional"},
        {"R1/T3/C3/NM", "cyclic"},
        {"R2,C2,S6-9,B7-8", "Larger than Life"},
        {"B3/S23Super", "more than two states"},
        {"R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"},
        {"WireWorld", "rule table"},
        {"Banks-I", "rule table"},
        {"SDSR-Loop", "rule table"},
        {"B3/B3", "unknown"},
        {"23", "unknown"},
        {"B3/S232i", "both alone and then with letters"},
        {"B22c/S", "both alone and then with letters"},
        {"B3/S23/", "unknown"},
        {"", "unknown"},
        {"B3/S23:", "grid"},
        {"B3/S23:Q5", "grid"},
        {"B3/S23:T5x5", "grid"},
        {"B3/S23:T-5,5", "grid"},
        {"B3/S23:P5+1,5", "grid"},
        {"B3/S23:T5,2147483648", "at most 2147483647"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        life_rule rule;
        life_grid grid;
        halolife_error error;
        cr_assert_not(grid_parse_rule(cases[i][0], &rule, &grid, &error), "%s", cases[i][0]);
        cr_expect(strstr(error.message, cases[i][1]), "%s", error.message);
    }
}

Test(rule, grids)
{
    static const struct {
        const char *text;
        life_grid grid;
    } cases[] = {
        {"B3/S23", {GRID_NONE, 0, 0}},
        {"B3/S23:P9,7", {GRID_PLANE, 7, 9}},
        {"Life:t9, 7", {GRID_TORUS, 7, 9}},
        {"23/3:T10", {GRID_TORUS, 10, 10}},
        {"B3/S23:T0,68", {GRID_TORUS, 68, 0}},
        {"B3/S23:T30+0,20", {GRID_TORUS, 20, 30}},
        {"B3/S23:T30,20-2", {GRID_SHIFTED_TORUS, 20, 30}},
        {"B3/S23:K30*+1,20", {GRID_KLEIN_BOTTLE, 20, 30}},
        {"B3/S23:C30,20", {GRID_CROSS_SURFACE, 20, 30}},
        {"B3/S23:S30", {GRID_SPHERE, 30, 30}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        life_rule rule;
        life_grid grid;
        halolife_error error;
        cr_assert(grid_parse_rule(cases[i].text, &rule, &grid, &error), "%s", error.message);
        cr_expect(grid.shape == cases[i].grid.shape && grid.rows == cases[i].grid.rows &&
                      grid.cols == cases[i].grid.cols,
                  "%s", cases[i].text);
    }
}
