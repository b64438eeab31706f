// Each format's spellings and errors.
#include "files/source.h"
#include "formats/pattern.h"
#include "tests/support/text_file.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CANVAS = 32 };

typedef struct {
    pattern_box live;
    bool cells[CANVAS][CANVAS];
} canvas;

static void paint_run(void *context, int64_t x, int64_t y, int64_t count)
{
    canvas *page = context;
    for (int64_t i = 0; i < count; i++)
        page->cells[y - page->live.top][x + i - page->live.left] = true;
}

static void paint_row(void *context, int64_t x, int64_t y, const uint8_t *bits, int64_t bytes)
{
    for (int64_t i = 0; i < 8 * bytes; i++)
        if (bits[i / 8] & 0x80 >> i % 8) paint_run(context, x + i, y, 1);
}

// `expected` is "rule generation x,y /row/row", of the live cells' box.
static void expect_pattern(const char *text, const char *expected)
{
    const text_file file = text_file_create(text);
    pattern_facts facts;
    halolife_error error;
    cr_assert(pattern_read(file.path, &(pattern_pass){0}, &facts, &error), "%.200s: %s", text,
              error.message);
    const pattern_box live = facts.live;
    cr_assert(live.right - live.left <= CANVAS && live.bottom - live.top <= CANVAS, "%.200s", text);
    canvas page = {live};
    const pattern_pass pass = {.sink = {live.top, live.bottom, &page, paint_run, paint_row}};
    cr_assert(pattern_read(file.path, &pass, &facts, &error));

    char found[2 * CANVAS * CANVAS];
    rule_name(facts.rule, found);
    char *end = strchr(found, '\0');
    end += sprintf(end, " %" PRId64 " %" PRId64 ",%" PRId64 " ", facts.generation, live.left,
                   live.top);
    for (int64_t y = 0; y < live.bottom - live.top; y++) {
        *end++ = '/';
        for (int64_t x = 0; x < live.right - live.left; x++) *end++ = page.cells[y][x] ? 'O' : '.';
    }
    *end = '\0';
    cr_expect_str_eq(found, expected, "%.200s gave %s", text, found);
}

#define GLIDER "/.O./..O/OOO"

Test(pattern, spellings_of_a_glider)
{
    static const char *const texts[] = {
        "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
        "x=3,y=3,rule=b3s23\nbo$2bo$3o!",
        "\xef\xbb\xbf\r\n  X = 3, Y = 3, Rule = Life, \r\n\r\nbo$\r\n2bo$3o!\r\n",
        "#N Glider\r#C d\xc3\xa9j\xe0 vu\rx = 3, y = 3\rbo$2bo$3o!\r",
        "x = 0, y = 999999999999 # wrong\nbo$2bo$3o",
        "x = 3 y = 3 rule =\n.A$2.A$3A!",
        "bob$2bo$3o! and 5 more o\nx = 1",
        "bo$\n#C a comment, with o and $\n0\n  #C in a count\n2 \nbo$3o2$5!",
        ".o$..o$ooo",
        "#P 5 5\n#R 5 5\nx = 3, y = 3\nbo$2bo$3o!",
        "#C not first\n#CXRLE Pos=5,5 Gen=5\nx = 3, y = 3\nbo$2bo$3o!",
        "!Name: Glider\n!\n.O.\n..O\nOOO\n",
        "\xef\xbb\xbf!Glider\r\n.* \r\n..*\t\r\n!between\r\n***\r\n\r\n",
        "\n.O\r..O\rOOO",
        ".o.\n..o\nooo\n",
        "# Glider\n\t.O.\n\t..O\n\tOOO\n",
        "#Life 1.05\n#D Glider\n#N\n#P\n.*\n\n..*\n***\n",
        "#Life 1.05\r\n#P 0 2\r\n***\r\n#P 1 0\r\n*\r\n.*",
        "# Glider\n!Name: Glider\n.O\n..O\nOOO\n",
        "#P 0 0\n.*\n..*\n***\n",
        "#Life 1.06\n2 2\n1 0\n\n  2\t1 \n0 2\n+1 2\n1 0",
        "1 0\n2 1\n0 2\n1 2\n2 2\n",
        "1,0\n2,1\n0,2\n1,2\n2,2\n",
        "x = 3, y = 3\nbx$2by$poq!",
        "x = 3, y = 3, rule = B3/S23\nbx$2bx$\nx2y!",
        "x = 3, y = 3, rule = LifeHistory\nBA$2DC$ECA!",
        "x = 3, y = 3, rule = b3/s23history\n.A$2BE$3o!",
        "#r 23/3History\nBA$2.C$3A!",
        "#M x = 3 y = 3\nbo$2bo$3o!",
        "bo$2bo$3o\x1a",
        ".O\r\n..O\r\nOOO\r\n\x1a\x1a\r\n",
        "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\x1a",
        "#Life 1.05\n#D \x1a is no end here\n.*\n..*\n***\n\x1a",
        "!Glider\r\r\n.O\r\r\n..O\r\r\r\nOOO\r\r\n",
        ".#.\n..#\n###\n",
        "# Glider\n.#.\n..#\n###\n",
        "!Glider\n.#\n..#\n###",
        "!Glider\n.O\n####\n..O\n#.#\nOOO",
        "!\n.O\n2.O\n3O\n",
        "#r 23/3\n#N Glider\n#P 0 0\n.*\n..*\n***\n",
        "#r 23/3\n.*\n..*\n***\n",
        "##\n#A\n1 0\n#R 1 1\n1 0\n-1 1\n#R\n1 2\n2 2\n",
        "#D\n1 0\n2 1\n0 2\n1 2\n2 2\n",
        "#r 23/3\n#D\n1 0\n1 1\n-2 1\n1 0\n1 0\n",
        "#D A glider\n#D\n1 0\n2 1\n0 2\n1 2\n2 2\n",
        "#D\n#D A glider\n1 0\n2 1\n0 2\n1 2\n2 2\n",
        "#B spare\n#P 7 7\n*\n#I other\n#E\n#P 0 0\n.*\n..*\n***\n",
        "#I made this\n#P 0 0\n.*\n..*\n***\n",
        "#MCell 4.20\n#L .A$..A$3A",
        "#MCell 4.20\n#GAME Life\n#RULE 23\n#RULE /3\n#CCOLORS 99\n#D a\n#L .B$2\n#L .aA$\n#L 3X\n",
        "#MCell 4.20\n#GAME Rules table\n#GOLLY LifeHistory\n#RULE 1,0\n#L BA$2BC$3A",
    };
    for (size_t i = 0; i < COUNT(texts); i++) expect_pattern(texts[i], "B3/S23 0 0,0 " GLIDER);
}

Test(pattern, rules_generations_and_positions)
{
    static const char *const cases[][2] = {
        {"o3$o!", "B3/S23 0 0,0 /O/././O"},
        {"#r 23/36\noo\no", "B36/S23 0 0,0 /OOO"},
        {"#R 23/36\n**\n*", "B36/S23 0 0,0 /OO/O."},
        {"1\n2o!", "B3/S23 0 0,0 /OOOOOOOOOOOO"},
        {"#r 23/36\nx = 1, y = 1\no!", "B36/S23 0 0,0 /O"},
        {"#r 23/36\nx = 1, y = 1, rule = B2\no!", "B2/S 0 0,0 /O"},
        {"#CXRLE Pos=-4,-3 Gen=3480106827776\nbo!", "B3/S23 3480106827776 -3,-3 /O"},
        {"#CXRLE New=1 Gen=2\n#CXRLE Pos = 5000000000, 1\no!", "B3/S23 2 5000000000,1 /O"},
        {"x = 0, y = 0\n!", "B3/S23 0 0,0 "},
        {"!Nothing\n", "B3/S23 0 0,0 "},
        {"!Name\r\n!halolife-board position -4,7 generation 9 rule B2\r\n.\r\n.O",
         "B2/S 9 -3,8 /O"},
        {"!halolife made this at generation 9\nO", "B3/S23 0 0,0 /O"},
        {"!Gap\n\n.O\n\nO\n", "B3/S23 0 0,1 /.O/../O."},
        {"#Life 1.05\n#R 23/36\n#P -2 -7\n*.*\n", "B36/S23 0 -2,-7 /O.O"},
        {"#C saved by hand\n#Life 1.06\n-5 -6\n-3 -6\n", "B3/S23 0 -5,-6 /O.O"},
        {"[M2] (golly 3.3)\n#R B36/S23\n#G 9\n.*$..*$***$\n4 0 0 0 1\n", "B36/S23 9 0,1 " GLIDER},
        {"[M2]\r\n********$\r\n4 1 1 0 0\r\n\r\n", "B3/S23 0 -8,-7 /OOOOOOOOOOOOOOOO"},
        {"[M2]\n$$$$$$$.......*$\n4 0 0 0 1\n5 2 0 0 0\n", "B3/S23 0 -1,0 /O"},
        {"[M2]\n#R B3/S23\n", "B3/S23 0 0,0 "},
        {"P1\n# a\n3 # b\n3\n0 1 0\n# c\n001 1\r\n11\n", "B3/S23 0 -1,-1 " GLIDER},
        {"#r 23/36\n#N name\n#P -1 4\n*\n\n*\n#P\n*", "B36/S23 0 -1,0 /.O/../../../O./../O."},
        {"#U 23/36\n0 0", "B36/S23 0 0,0 /O"},
        {"#M x = 1 y = 1 rule = 23/36\no!", "B36/S23 0 0,0 /O"},
        {"x = 1, y = 1, rule = B36/S23History\nC!", "B36/S23 0 0,0 /O"},
        {"!\n3k2h@!\n2O\n5.\n1.O\n", "B3/S23 0 0,1 /OO/../.O"},
        {"!\nO\n2\nO\n", "B3/S23 0 0,0 /O/././O"},
        {"!\n##\n##\n", "B3/S23 0 0,0 /OO/OO"},
        {"# Boat\n##.\n#.#\n.#.\n", "B3/S23 0 0,0 /OO./O.O/.O."},
        {"O\r\r\n\r\r\nO\r\rO", "B3/S23 0 0,0 /O/./O/./O"},
        {"#MCell 4.20\n#GAME Generations\n#RULE 23/36/2\n#L A", "B36/S23 0 0,0 /O"},
        {"#MCell 4.20\n#GAME Rules table\n#RULE 1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,\n"
         "#RULE 0,2,2,2,1,2,2,2,2,2\n#L ABA",
         "B3/S23 0 0,0 /O.O"},
        {"[M2]\r\r\n*$\r\r\n4 0 0 0 1\x1a", "B3/S23 0 0,1 /O"},
        {"[M2]\n#R LifeHistory\n1 1 2 4 3\n2 0 0 0 1\n", "B3/S23 0 0,1 /O./.O"},
        {"#CXRLE Pos=-1000000004000000000,0\no!", "B3/S23 0 -1000000004000000000,0 /O"},
        {"P1 1 1 1\x1a", "B3/S23 0 0,0 /O"},
        {"P4 8 1\n\x1a", "B3/S23 0 -1,0 /OO.O"},
        {"P4 3 3\n\x5f\x3f\xff", "B3/S23 0 -1,-1 " GLIDER},
        {"P4\n8 2# c\n\n#", "B3/S23 0 -2,-1 /..O.O./O...OO"},
        {"P4\n8 2\r\n\r", "B3/S23 0 0,-1 /O.O./OO.O"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) expect_pattern(cases[i][0], cases[i][1]);
}

Test(pattern, a_comment_can_end_anywhere_in_the_buffer)
{
    static const char *const cases[][3] = {
        {"#C", "\r\nx = 3, y = 3\r\nbo$2bo$3o!", "B3/S23 0 0,0 " GLIDER},
        {"#C", "\r\n.o$..o$ooo!", "B3/S23 0 0,0 " GLIDER},
        {"#C", "\r\n2o$2o!", "B3/S23 0 0,0 /OO/OO"},
        {"!", "\r\r\n.O\r\r\n..O\r\r\nOOO\x1a\r\n\x1a", "B3/S23 0 0,0 " GLIDER},
        {"#C", "\x1a\nx = 3, y = 3\nbo$2bo$3o!", "B3/S23 0 0,0 " GLIDER},
        {"!", "\r\n.O\r\n..O\r\nOOO\r\n", "B3/S23 0 0,0 " GLIDER},
    };
    char text[SOURCE_BUFFER_SIZE + 64];
    for (size_t i = 0; i < COUNT(cases); i++)
        for (int length = SOURCE_BUFFER_SIZE - 30; length < SOURCE_BUFFER_SIZE + 2; length++) {
            snprintf(text, sizeof text, "%-*s%s", length, cases[i][0], cases[i][1]);
            expect_pattern(text, cases[i][2]);
        }
}

Test(pattern, warnings)
{
    static const char *const cases[][2] = {
        {"x = 3, y = 3\nbo$2bo$", "only 2 of its header's 3 rows"},
        {"x = 3, y = 3\n", "only 0 of"},
        {"x = 3, y = 3\nbo$2bo$3o", NULL},
        {"x = 3, y = 9\nbo$2bo$3o!", NULL},
        {"x = 3, y = 1, rule = LifeHistory\nBCD!", "marks are dropped"},
        {"x = 3, y = 1, rule = LifeHistory\n3A!", NULL},
        {"! \"a\" (cells 6 length 2 width 3)\n3O\n", "gives 6 cells, but it has 3"},
        {"! \"a\" (cells 6 length 3 width 3)\n3O\n3O\n", "gives 3 rows, but it has 2"},
        {"! \"a\" (cells 6 length 2 width 3)\n3O\n3O\n", NULL},
        {"!\nO\n2\nO\n2\nO\n", "that many empty rows"},
        {"#P 0 0\n*\n\n*\n", "blank lines"},
        {"#P\n*\n#P\n*\n", "without a position"},
        {"#Life 1.05\n#P\n*\n\n*\n#P\n*\n", NULL},
        {"#MCell 4.20\n#L A\n#DIV #NOISE,act=1\n", "#DIV"},
        {"#MCell 4.20\n#RULE 23/3\n", "no #L lines"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const text_file file = text_file_create(cases[i][0]);
        pattern_facts facts;
        halolife_error error;
        cr_assert(pattern_read(file.path, &(pattern_pass){0}, &facts, &error), "%s", error.message);
        cr_expect_eq(facts.warnings.count, cases[i][1] != NULL, "%s", cases[i][0]);
        cr_expect(!cases[i][1] || strstr(facts.warnings.lines[0], cases[i][1]), "%s: %s",
                  cases[i][0], facts.warnings.lines[0]);
    }
}

Test(pattern, errors_name_the_file_the_line_and_the_cause)
{
    static const char *const cases[][3] = {
        {"", " is", "empty"},
        {"\n#C nothing\n", " is", "only comments"},
        {"Glider\nx = 3, y = 3\n3o!", ":1:", "'G'"},
        {"x = 3, y = 3\r\nbo$\r\n2bz$3o!", ":3:", "'z'"},
        {"\r\rx = 3, y = 3\rbo$2bo$3\xc2\xa0o!", ":4:", "0xC2"},
        {"x = 3, y = 3\nA$B!", ":2:", "more than two states"},
        {"x = 3, y = 3\n0o!", ":2:", "count of 0"},
        {"x = 3, y = 3\nbo$2", ":2:", "cut off"},
        {"#C\nx = 3; y = 3\no!", ":2:", "header"},
        {"x = -3, y = 3\no!", ":1:", "header"},
        {"x = 3, y = 3 bo$2bo$3o!", ":1:", "header"},
        {"#C\nx = 1, y = 1, rule = WireWorld\nC!", ":2:", "'WireWorld'"},
        {"#CXRLE Pos=1\no!", ":1:", "x and y"},
        {"#CXRLE Pos=1.5,2\no!", ":1:", "x and y"},
        {"#CXRLE Gen=9223372036854775808\no!", ":1:", "generation"},
        {"#CXRLE Gen=1,000\no!", ":1:", "generation"},
        {"o$\n99999999999999999999999o!", ":2:", "limit of 2147483647"},
        {"2147483647bo!", ":1:", "limit of 2147483647"},
        {"o2147483647$o!", ":1:", "limit of 2147483647"},
        {"!Name\n.O.\n.X.\n", ":3:", "'X'"},
        {"!halolife-board position 0,0 generation 1 rule B9\nO", ":1:", "9 neighbours"},
        {"!halolife-board position 0,0 B36/S23\nO", ":1:", "in this order"},
        {"!halolife-board\xc2\xa0rule B2\nO", ":1:", "0xC2"},
        {".O.\n.0.\n", ":2:", "'0'"},
        {"!Name\n. O .\n", ":2:", "space"},
        {"!Name\n O\n  O\nOOO\n", ":3:", "space"},
        {"#Life 1.05\n#P 1\n*\n", ":2:", "x and y"},
        {"#Life 1.05\n#R 23/39\n*\n", ":2:", "9 neighbours"},
        {"#Life 1.06\n0 0\n1\n", ":3:", "x and y"},
        {"#Life 1.06\n0 0 2\n", ":2:", "'2'"},
        {"#Life 1.06\n0 0\n1 2000000000000000001\n", ":3:", "limit of 2 x 10^18"},
        {"#Life 1.06\n0 0\n3000000000 0\n", ":3:", "3000000001 columns"},
        {"[M2]\n*********$\n", ":2:", "8 x 8"},
        {"[M2]\n$$$$$$$$*$\n", ":2:", "8 x 8"},
        {"[M2]\n*o$\n", ":2:", "'o'"},
        {"[M2]\n*$\n4 2 0 0 0\n", ":3:", "node 2 isn't defined"},
        {"[M2]\n*$\n5 1 0 0 0\n", ":3:", "level 3, not 4"},
        {"[M2]\n*$\n4 1 0 0\n", ":3:", "level nw ne sw se"},
        {"[M2]\n*$\n4 1 0 0 0\n**$\n", ":4:", "cut off"},
        {"[M2]\n*$\n", ":2:", "cut off"},
        {"[M2]\n61 0 0 0 0\n", ":2:", "limit of 60"},
        {"[M2]\n#FRAMES 2 0 2^0\n", ":2:", "timeline"},
        {"P1\n3 2\n010\n01", " is", "cut off"},
        {"P1\n3 2\n010\n020\n", ":4:", "'2'"},
        {"P1\n2 2\n010\n010\n", ":4:", "more cells"},
        {"P1\n0 2\n", ":2:", "width"},
        {"P4\n2\n2147483648\n", ":3:", "limit of 2147483647"},
        {"P4\n8", ":2:", "cut off"},
        {"P4\n8 3\nab", " is", "2 of its 3 rows"},
        {"P4\r\n8 1\r\na", ":2:", "CRLF"},
        {"P5\n1 1\n255\na", " is", "PGM"},
        {"\xff\xfe#", " is", "UTF-16"},
        {"PK\3\4", " is", "zip"},
        {"x = 3, y = 3\npA!", ":2:", "state 25"},
        {"yes\n", ":1:", "'y'"},
        {"x = 3, y = 3, rule = LifeHistory\nAF!", ":2:", "wall"},
        {"x = 3, y = 3, rule = LifeHistory\nAG!", ":2:", "no state 7"},
        {"x = 3, y = 3, rule = B2-z/S12History\nA!", ":1:", "has a letter"},
        {"[M2]\n#R LifeHistory\n1 0 6 0 0\n", ":3:", "wall"},
        {"[M2]\n1 0 1 0 0\n", ":2:", "two states"},
        {"O\n\x1a\nO\n", ":2:", "0x1A"},
        {"####\n# Blinker\n####\n.###.\n", ":1:", "a comment or a row"},
        {"# Blinker\n###\n...\n", ":2:", "a comment or a row"},
        {"!\n#  #\n.##.\n", ":2:", "space"},
        {"!\n.1.\n", ":2:", "ambiguous"},
        {"!\n3O2\n", ":2:", "ends in a count"},
        {"!\n3O\n5k@!\nO\n", ":3:", "command 'k'"},
        {"!\n3O\n2Z\n", ":3:", "'Z'"},
        {"#P 0 0\n*\n#I gun 5 5 0 1 30\n", ":3:", "Xlife include"},
        {"#I :main\n", ":1:", "Xlife include"},
        {"1 0\n#B note\n2 1\n", " has", "no #E"},
        {"!Name: x\n.@.\n..@\n@@@\n", " has", "write live cells as 'O'"},
        {"!Name: x\n0110\n1001\n0110\n", " has", "write live cells as 'O'"},
        {"#B a\n#P\n*\n#E\n", " has", "named parts"},
        {"#U wireworld\n#P\n*\n", ":1:", "rule table"},
        {"#MCell 4.20\n#GAME 1-D binary\n#RULE R1,W36\n#L A\n", ":3:", "one-dimensional"},
        {"#MCell 4.20\n#GAME Vote for Life\n#RULE 56789\n#L A\n", ":3:", "'Vote for Life'"},
        {"#MCell 4.20\n#GAME Margolus\n#L A\n", ":2:", "'Margolus'"},
        {"#MCell 4.20\n#BOARD 60\n#L A\n", ":2:", "300x200"},
        {"#MCell 4.20\n#WRAP yes\n#L A\n", ":2:", "#WRAP 1"},
        {"#MCell 4.20\n#L A\n#RULE 23/36\n", ":3:", "before the cells"},
        {"#MCell 4.20\n#L A\n3A\n", ":3:", "'3'"},
        {"#MCell 4.20\n#L Ao\n", ":2:", "'o'"},
        {"#MCell 4.20\n#L A3", ":2:", "cut off"},
        {"#MCell 4.20\n#RULE /2/3\n#L AB\n", ":2:", "more than two states"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const text_file file = text_file_create(cases[i][0]);
        pattern_facts facts;
        halolife_error error = {0};
        cr_expect_not(pattern_read(file.path, &(pattern_pass){0}, &facts, &error));
        char start[64];
        snprintf(start, sizeof start, "%s%s", file.path, cases[i][1]);
        cr_expect(strstr(error.message, start) == error.message &&
                      strstr(error.message, cases[i][2]),
                  "%s: %s", cases[i][0], error.message);
    }
}
