#include "formats/grid.h"

#include <criterion/criterion.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

Test(rule, spellings)
{
    static const char *const cases[][2] = {
        {"B3/S23", "B3/S23"}, {"b3s23", "B3/S23"},  {"S23/B3", "B3/S23"},
        {"23/3", "B3/S23"},   {"Life", "B3/S23"},   {"LIFE", "B3/S23"},
        {"s23b3", "B3/S23"},  {"B3_S23", "B3/S23"}, {" B3 / S32 ", "B3/S23"},
        {"B3/23", "B3/S23"},  {"3/S23", "B3/S23"},  {"S23/3", "B3/S23"},
        {"23/B3", "B3/S23"},  {"23/3/2", "B3/S23"}, {"B3/S23/C2", "B3/S23"},
        {"B2/S", "B2/S"},     {"B2", "B2/S"},       {"/2", "B2/S"},
        {"23/", "B/S23"},     {"S0", "B/S0"},       {"23/36", "B36/S23"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        life_rule rule;
        halolife_error error;
        cr_assert(rule_parse(cases[i][0], &rule, &error), "%s", error.message);
        char name[RULE_NAME_SIZE];
        rule_name(rule, name);
        cr_expect_str_eq(name, cases[i][1], "%s gave %s", cases[i][0], name);
    }
}

Test(rule, every_rule_is_read_back_from_its_name)
{
    int wrong = 0;
    for (int birth = 0; birth < 512; birth += 2)
        for (int survival = 0; survival < 512; survival++) {
            char name[RULE_NAME_SIZE];
            rule_name((life_rule){birth, survival}, name);
            life_rule rule;
            halolife_error error;
            wrong += !rule_parse(name, &rule, &error) || rule.birth != birth ||
                     rule.survival != survival;
        }
    cr_expect_eq(wrong, 0);
}

Test(rule, refusals_name_the_kind)
{
    static const char *const cases[][2] = {
        {"B03/S23", "B0"},
        {"23/03", "B0"},
        {"B39/S23", "9 neighbours"},
        {"345/3/6", "more than two states"},
        {"B2/S/C3", "more than two states"},
        {"/2/25", "more than two states"},
        {"LifeHistory", "more than two states"},
        {"B2-a/S12", "non-totalistic"},
        {"B3_S23-a4ei6", "non-totalistic"},
        {"MAPARYXfhZofugWaH7oaIDogBZofuho", "non-totalistic"},
        {"B2/S34H", "hexagonal"},
        {"B2o/S2m34H", "hexagonal"},
        {"B2/S013V", "von Neumann"},
        {"W110", "one-dimensional"},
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
