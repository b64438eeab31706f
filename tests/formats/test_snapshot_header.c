#include "formats/snapshot_header.h"
#include "life/limits.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

// The longest header that there can be.
static const snapshot_header longest = {
    .version = SNAPSHOT_VERSION,
    .metadata = {.rows = BOARD_MAX_SIDE,
                 .cols = BOARD_MAX_SIDE - 1,
                 .rule = {{{0x0123456789abcdef}}} /* a MAP */,
                 .torus = true,
                 .unbounded = true,
                 .left = INT64_MIN / 2,
                 .top = INT64_MIN / 3,
                 .generation = INT64_MAX,
                 .has_origin = true,
                 .origin = {.digest = 0xfedcba9876543210, .generation = INT64_MAX - 1}},
    .digest = 0x0123456789abcdef,
};

static bool parse(const char *text, snapshot_header *header)
{
    *header = (snapshot_header){
        .metadata = {.rows = longest.metadata.rows, .cols = longest.metadata.cols}};
    halolife_error error;
    char copy[SNAPSHOT_HEADER_SIZE], *rest = copy;
    snprintf(copy, sizeof copy, "%s", text);
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (line[0] == '#' && !snapshot_header_comment(header, line + 1, &error)) return false;
    return snapshot_header_finish(header, &error);
}

Test(snapshot_header, reads_back_what_it_wrote)
{
    char text[SNAPSHOT_HEADER_SIZE], again[SNAPSHOT_HEADER_SIZE];
    cr_assert_lt(snapshot_header_text(&longest, text), SNAPSHOT_HEADER_SIZE);
    snapshot_header header;
    cr_assert(parse(text, &header));
    cr_expect_eq(header.metadata.top, longest.metadata.top);
    cr_expect_eq(header.metadata.origin.digest, longest.metadata.origin.digest);
    snapshot_header_text(&header, again);
    cr_expect_str_eq(again, text);
}

static void change_each_byte(char *text, char *first, const char *last)
{
    for (char *at = first; at <= last; at++) {
        const char right = *at;
        for (int wrong = 1; wrong < 256; wrong++) {
            *at = (char)wrong;
            snapshot_header header;
            if (*at != right && parse(text, &header))
                cr_assert_fail("byte %td as %d went unnoticed", at - text, wrong);
        }
        *at = right;
    }
}

Test(snapshot_header, notices_every_change_of_one_byte_in_its_comments)
{
    snapshot_header conway = longest;
    conway.metadata.rule = RULE_CONWAY;
    char text[SNAPSHOT_HEADER_SIZE];
    snapshot_header_text(&conway, text);
    change_each_byte(text, strchr(text, '#'), strchr(strrchr(text, '#'), '\n'));
}

Test(snapshot_header, notices_every_change_of_one_byte_in_a_map)
{
    char text[SNAPSHOT_HEADER_SIZE];
    snapshot_header_text(&longest, text);
    char *map = strstr(text, "MAP");
    change_each_byte(text, map, strchr(map, '\n'));
}
