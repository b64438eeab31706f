#include "life/backends/tiled/strip.h"

#include <stdlib.h>

double tiled_row_bytes(int64_t cols)
{
    // Five sets can have an entry for each group, and room for half as many again.
    const double sets = 7.5 * sizeof(set_entry) * (double)divide_up(cols, TILE_SIDE) / GROUP_TILES;
    return (field_line_bytes(cols) + sets) / TILE_SIDE;
}

double tiled_strip_bytes(const backend_spec *spec)
{
    // Its ghost rows, the rest of its last line, and two lines of results.
    return (double)(2 * spec->depth + INT64_C(3) * TILE_SIDE) * tiled_row_bytes(spec->cols);
}

tiled_strip *tiled_create(const backend_spec *spec, row_range rows, const strip_beyond beyond[2],
                          field_budget *budget)
{
    tiled_strip *strip = backend_allocate_apart(sizeof *strip);
    if (!strip) return NULL;
    *strip = (tiled_strip){spec,
                           rows,
                           {beyond[TOP], beyond[BOTTOM]},
                           .wakes = {&strip->field, spec->torus},
                           .stale = true};
    const row_range with_ghosts = {rows.first - (beyond[TOP] == BEYOND_BORDER ? 0 : spec->depth),
                                   rows.end + (beyond[BOTTOM] == BEYOND_BORDER ? 0 : spec->depth)};
    if (field_init(&strip->field, with_ghosts, spec->cols, budget)) return strip;
    tiled_destroy(strip);
    return NULL;
}

void tiled_destroy(tiled_strip *strip)
{
    if (!strip) return;
    field_free(&strip->field);
    wake_free(&strip->wakes);
    for (int i = 0; i < 2; i++) {
        free(strip->pending[i].results);
        set_free(&strip->sent[i].touched);
    }
    set_free(&strip->columns);
    free(strip);
}

bool tiled_is_whole(const tiled_strip *strip)
{
    return !strip->field.loss && !strip->wakes.out_of_memory && !strip->out_of_memory;
}

row_range tiled_live_rows(const tiled_strip *strip)
{
    return range_overlap(field_rows_of(&strip->field, strip->field.used_lines), strip->rows);
}

row_range tiled_rows_at(const tiled_strip *strip, int side, int64_t count)
{
    const int64_t edge = side == TOP ? strip->rows.first : strip->rows.end;
    const int64_t other = side == TOP ? edge + count : edge - count;
    return (row_range){min64(edge, other), max64(edge, other)};
}

// The work is taken to lie where the tiles are that are awake now.
void tiled_shape_profile(const tiled_strip *strip, strip_profile *profile)
{
    const tile_field *field = &strip->field;
    double tiles = 0;
    for (int64_t line = field->used_lines.first; line < field->used_lines.end; line++)
        tiles += field->lines[line] ? field->lines[line]->tile_count : 0;
    const double slower_than_copying = 8;
    profile->rebuilding =
        (float)(slower_than_copying * tiles / field->line_count / field->tile_cols);

    const row_range live = tiled_live_rows(strip);
    const tile_set *awake = wake_collected(&strip->wakes);
    double parts[PROFILE_PARTS] = {0}, all = 0;
    for (int64_t i = 0; i < awake->count && range_count(live); i++) {
        const int64_t line = set_line(awake->entries[i]);
        const int64_t middle = field_rows_of(field, (row_range){line, line}).first + TILE_SIDE / 2;
        const int64_t row = min64(max64(middle, live.first), live.end - 1);
        const int count = __builtin_popcount(awake->entries[i].tiles);
        parts[(row - live.first) * PROFILE_PARTS / range_count(live)] += count;
        all += count;
    }
    for (int i = 0; all > 0 && i < PROFILE_PARTS; i++)
        profile->parts[i] *= (float)(parts[i] / all * PROFILE_PARTS);
}
