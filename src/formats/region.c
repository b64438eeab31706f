#include "formats/region.h"

#include "base/text/scan.h"

#include <inttypes.h>
#include <stdio.h>

region_string region_text(life_region region)
{
    region_string string;
    snprintf(string.text, sizeof string.text, "%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64,
             region.x, region.y, region.width, region.height);
    return string;
}

// The limits admit any view of any board, and keep sums with a board's position from overflowing.
bool region_parse(const char *text, life_region *region)
{
    const int64_t far = INT64_C(1) << 61, longest = INT64_C(1) << 34;
    return scan_integer(&text, -far, far, &region->x) && scan_word(&text, ",") &&
           scan_integer(&text, -far, far, &region->y) && scan_word(&text, ",") &&
           scan_integer(&text, 1, longest, &region->width) && scan_word(&text, ",") &&
           scan_integer(&text, 1, longest, &region->height) && scan_end(text);
}
