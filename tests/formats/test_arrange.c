// Which board each mix of file and options gives.
#include "formats/arrange.h"
#include "tests/support/text_file.h"

#include <inttypes.h>

typedef struct {
    const char *text;
    input_request request;
    const char *expected;
} layout_case;

// Describes the board as "rule kind ROWSxCOLS at COLUMN,ROW", of the live cells' corner.
static bool plan(const layout_case *example, char *description, size_t size)
{
    const text_file file = text_file_create(example->text);
    parsed_request asked;
    pattern_facts pattern;
    arrangement layout;
    halolife_error error;
    const pattern_pass pass = {.any_rule = example->request.rule != NULL};
    if (!arrange_parse_request(&example->request, &asked, &error) ||
        !pattern_read(file.path, &pass, &pattern, &error) ||
        !arrange_pattern(file.path, &pattern, &asked, &layout, &error)) {
        snprintf(description, size, "%s", error.message);
        return false;
    }
    const life_metadata *metadata = &layout.metadata;
    char rule[RULE_NAME_SIZE];
    rule_name(metadata->rule, rule);
    const char *kind = metadata->torus ? "torus" : metadata->unbounded ? "plane" : "dead";
    snprintf(description, size, "%s %s %" PRId64 "x%" PRId64 " at %" PRId64 ",%" PRId64, rule, kind,
             metadata->rows, metadata->cols, layout.col + pattern.live.left,
             layout.row + pattern.live.top);
    return true;
}

static void expect_all(const layout_case *cases, size_t count, bool accepted)
{
    for (size_t i = 0; i < count; i++) {
        char found[sizeof(halolife_error)];
        const bool ok = plan(&cases[i], found, sizeof found);
        const bool matches = accepted ? strcmp(found, cases[i].expected) == 0
                                      : strstr(found, cases[i].expected) != NULL;
        cr_expect(ok == accepted && matches, "%s: %s, not %s", cases[i].text, found,
                  cases[i].expected);
    }
}

#define BODY "\nbo$2bo$3o!"
#define GLIDER "x = 3, y = 3" BODY
#define WITH_RULE(rule) "x = 3, y = 3, rule = " rule BODY
#define PICTURE "P1 4 3 0000 0100 0000"

Test(arrange, boards)
{
    static const layout_case cases[] = {
        {GLIDER, {0}, "B3/S23 plane 3x3 at 0,0"},
        {GLIDER,
         {.generations = INT64_MAX, .rule = "B1"},
         "B1/S plane 2147483647x2147483647 at 1073741822,1073741822"},
        {GLIDER, {.generations = 100, .boundary = "dead"}, "B3/S23 plane 105x105 at 51,51"},
        {GLIDER, {.generations = 100, .rule = "B2"}, "B2/S plane 203x203 at 100,100"},
        {WITH_RULE("B3/S234"), {.generations = 100}, "B3/S234 plane 203x203 at 100,100"},
        {"500o!", {.generations = 100}, "B3/S23 plane 201x600 at 50,100"},
        {"x = 0, y = 0\n!", {.generations = INT64_MAX}, "B3/S23 plane 1x1 at 0,0"},
        {"x = 0, y = 0\n!", {5, 6}, "B3/S23 dead 5x6 at 3,2"},

        {GLIDER, {7, 10}, "B3/S23 dead 7x10 at 4,2"},
        {GLIDER, {3, 3, .boundary = "torus"}, "B3/S23 torus 3x3 at 0,0"},
        {GLIDER, {7, .rule = "23/36:T10,7"}, "B36/S23 torus 7x10 at 4,2"},
        {GLIDER, {.cols = 10, .rule = "Life:T0,7"}, "B3/S23 torus 7x10 at 4,2"},
        {"x = 1, y = 99" BODY, {7, 10}, "B3/S23 dead 7x10 at 4,2"},
        {"x = 10, y = 7" BODY, {7, 10}, "B3/S23 dead 7x10 at 0,0"},
        {"!\n.O\n..O\nOOO\n\n\n", {7, 10}, "B3/S23 dead 7x10 at 4,2"},
        {"!\n..........\n.O\n.\n.\n.\n.\n.\n", {7, 10}, "B3/S23 dead 7x10 at 1,1"},
        {"#CXRLE Pos=-5,1\n" GLIDER, {7, 10}, "B3/S23 dead 7x10 at 0,4"},
        {"#Life 1.06\n-1 -1", {7, 10}, "B3/S23 dead 7x10 at 4,2"},

        {WITH_RULE("B3/S23:T10,7"), {0}, "B3/S23 torus 7x10 at 4,2"},
        {WITH_RULE("B3/S23:T10,7"), {.rows = 21}, "B3/S23 torus 21x10 at 4,9"},
        {WITH_RULE("B3/S23:T10,7"), {.boundary = "dead"}, "B3/S23 dead 7x10 at 4,2"},
        {WITH_RULE("B3/S23:T10,7"), {.rule = "B2"}, "B2/S torus 7x10 at 4,2"},
        {WITH_RULE("B3/S23:T10,7"), {.rule = "B2:P5"}, "B2/S dead 5x5 at 1,1"},
        {"x = 3, y = 3, rule = Life:P3\n3o!", {0}, "B3/S23 dead 3x3 at 0,0"},
        {"#r Life:T10,7\n3o!", {0}, "B3/S23 torus 7x10 at 5,3"},
        {"#r Life:T10,7\n8o!", {0}, "B3/S23 torus 7x10 at 1,3"},
        {"x = 1, y = 1, rule = Life:P3" BODY, {0}, "B3/S23 dead 3x3 at 0,0"},

        {WITH_RULE("LifeHistory:T10,7"), {.rule = "Life"}, "B3/S23 torus 7x10 at 4,2"},
        {WITH_RULE("B3/S23:K10*,7"), {.boundary = "torus"}, "B3/S23 torus 7x10 at 4,2"},
        {WITH_RULE("B3/S23:T0,7"), {.cols = 10}, "B3/S23 torus 7x10 at 4,2"},

        {"#MCell\n#BOARD 10x7\n#WRAP 1\n#L 2A", {0}, "B3/S23 torus 7x10 at 4,3"},
        {"#MCell\n#BOARD 10x7\n#L 9.A", {0}, "B3/S23 dead 7x10 at 9,3"},
        {"#MCell\n#GAME Generations\n#RULE /2/3\n#L A", {.rule = "B2"}, "B2/S plane 1x1 at 0,0"},

        {PICTURE, {.generations = 100}, "B3/S23 dead 3x4 at 1,1"},
        {PICTURE, {.cols = 10, .boundary = "torus"}, "B3/S23 torus 3x10 at 4,1"},
        {PICTURE, {1, 2}, "B3/S23 dead 1x2 at 0,0"},
    };
    expect_all(cases, COUNT(cases), true);
}

Test(arrange, refusals)
{
    static const layout_case cases[] = {
        {GLIDER, {.rows = 9}, "both --rows and --cols"},
        {GLIDER, {.boundary = "torus"}, "a torus needs both --rows and --cols"},
        {GLIDER, {.rows = 9, .rule = "Life:T8"}, "--rows contradicts"},
        {GLIDER, {.cols = 9, .rule = "Life:T8"}, "--cols contradicts"},
        {GLIDER, {.boundary = "dead", .rule = "Life:T8"}, "--boundary contradicts"},
        {GLIDER, {.rule = "Life:S8"}, "sphere"},
        {"o2147483644bo!", {.generations = 1}, "bound it with --rows and --cols"},

        {GLIDER, {2, 9}, "needs at least --rows 3 --cols 3"},
        {WITH_RULE("B3/S23:P2,9"), {0}, "needs at least --rows 3 --cols 3"},
        {"15bo!", {9, 9}, "needs at least --rows 1 --cols 16"},
        {"#CXRLE Pos=-6,2\n" GLIDER, {9, 11}, "needs at least --rows 9 --cols 12"},
        {"#CXRLE Pos=-6,2\n" GLIDER, {8, 12}, "needs at least --rows 9 --cols 12"},
        {"#CXRLE Pos=3000000000,0\no!", {9, 9}, "no board reaches"},
        {"#CXRLE Pos=2000000000000000000,0\nbo!", {0}, "limit of 2 x 10^18"},
        {"#CXRLE Pos=0,-2000000000000000000\n3o!", {.generations = 1}, "limit of 2 x 10^18"},
        {PICTURE, {1, 1}, "needs at least --rows 1 --cols 2"},

        {WITH_RULE("B3/S23:K10*,7"), {.rule = "Life"}, "Klein bottle"},
        {"#MCell\n#RULE /2/3\n#L AB", {.rule = "Life"}, "more than two states"},
        {WITH_RULE("B3/S23:C10,7"), {0}, "cross-surface"},
        {WITH_RULE("B3/S23:S10"), {0}, "sphere"},
        {WITH_RULE("B3/S23:T10+1,7"), {0}, "shifted torus"},
        {WITH_RULE("B3/S23:T0,7"), {0}, "infinite (size 0) in width"},
        {WITH_RULE("B3/S23:P7,0"), {0}, "infinite (size 0) in height"},
    };
    expect_all(cases, COUNT(cases), false);
}
