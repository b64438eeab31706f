#include "formats/pattern.h"

#include "formats/reader.h"
#include "kernels/tile.h"

#include <math.h>

bool pattern_read(const char *path, const pattern_pass *pass, pattern_facts *facts,
                  halolife_error *error)
{
    *facts = (pattern_facts){.rule = RULE_CONWAY};
    pattern_reader reader = {.pass = pass, .facts = facts};
    if (pass->feed.read)
        source_open_feed(&reader.source, path, pass->feed, error);
    else if (!source_open(&reader.source, path, error))
        return false;
    reader.source.poll = pass->poll;
    const bool ok = read_any(&reader);
    // A gzip stream's own check is at its very end, after whatever the format ignores.
    if (ok && !facts->raster_skipped) source_skip_rest(&reader.source);
    facts->checksum = reader.source.checksum;
    return source_close(&reader.source, ok);
}

double pattern_count_tiles(const pattern_facts *facts)
{
    const double rows = (double)(facts->live.bottom - facts->live.top);
    const double cols = (double)(facts->live.right - facts->live.left);
    const double in_box = (2 + rows / TILE_SIDE) * (2 + cols / TILE_SIDE);
    return facts->run_tiles > 0 ? fmin(facts->run_tiles, in_box) : in_box;
}
