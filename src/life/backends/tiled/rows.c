#include "life/backends/tiled/rows.h"

#include <endian.h>
#include <string.h>

enum { TILE_BYTES = TILE_SIDE / 8, GROUP_BYTES = GROUP_TILES * TILE_BYTES };

// A group's part of a plain row, with room to take its last tile's as a word.
typedef uint8_t group_row[GROUP_BYTES + sizeof(uint64_t)];

static int64_t line_of(const tile_field *field, int64_t row)
{
    return (row - field->rows.first) / TILE_SIDE;
}

static int place_of(const tile_field *field, int64_t row)
{
    return (int)((row - field->rows.first) % TILE_SIDE);
}

uint64_t rows_get_word(const tile_field *field, int64_t row, int32_t col)
{
    const field_tile *tile = field_find(field, line_of(field, row), col);
    return tile ? tile_row(&tile->cells, place_of(field, row)) : 0;
}

void rows_set_word(tile_field *field, int64_t row, int32_t col, uint64_t word)
{
    field_tile *tile = field_find(field, line_of(field, row), col);
    if (!tile && word) tile = field_add(field, line_of(field, row), col);
    if (tile) tile_set_row(&tile->cells, place_of(field, row), word);
}

static byte_range bytes_of_group(const tile_field *field, int64_t group)
{
    return (byte_range){group * GROUP_BYTES,
                        min64((group + 1) * GROUP_BYTES, divide_up(field->cols, 8))};
}

static void set_group_row(tile_field *field, int64_t row, int32_t index, const group_row cells)
{
    const int64_t line = line_of(field, row);
    const int y = place_of(field, row);
    const field_group *group = field_find_group(field->lines[line], index);
    const int32_t first = index * GROUP_TILES;
    for (int i = 0; i < min64(GROUP_TILES, field->tile_cols - first); i++) {
        uint64_t word;
        memcpy(&word, &cells[(ptrdiff_t)i * TILE_BYTES], sizeof word);
        word = be64toh(word) >> TILE_MARGIN & field_own_cols(field, first + i);
        if (group && group->present >> i & 1) {
            tile_set_row(&field->lines[line]->tiles[group->slot[i]].cells, y, word);
        } else if (word) {
            rows_set_word(field, row, first + i, word);
            group = field_find_group(field->lines[line], index);
        }
    }
}

void rows_set(tile_field *field, int64_t row, const uint8_t *plain)
{
    static const group_row dead;
    for (int32_t index = 0; index < divide_up(field->tile_cols, GROUP_TILES); index++) {
        const byte_range bytes = bytes_of_group(field, index);
        if (memcmp(plain + bytes.first, dead, range_count(bytes)) == 0 &&
            !field_find_group(field->lines[line_of(field, row)], index))
            continue;
        group_row cells = {0};
        memcpy(cells, plain + bytes.first, range_count(bytes));
        set_group_row(field, row, index, cells);
    }
}

byte_range rows_get_stretch(const tile_field *field, int64_t row, int64_t from, uint8_t *plain)
{
    const field_line *line = field->lines[line_of(field, row)];
    if (!line || from >= divide_up(field->cols, 8)) return (byte_range){0, 0};
    const int32_t at = field_seek_group(line, (int32_t)(from / GROUP_BYTES));
    if (at == line->group_count) return (byte_range){0, 0};
    const field_group *group = &line->groups[at];
    const int y = place_of(field, row);
    group_row cells = {0};
    // From the left, since each word ends in two dead bytes of the next tile's.
    for (uint32_t left = group->present; left; left &= left - 1) {
        const ptrdiff_t i = __builtin_ctz(left);
        const uint64_t word =
            htobe64(tile_row(&line->tiles[group->slot[i]].cells, y) << TILE_MARGIN);
        memcpy(&cells[i * TILE_BYTES], &word, sizeof word);
    }
    const byte_range bytes = bytes_of_group(field, group->index);
    memcpy(plain + bytes.first, cells, range_count(bytes));
    return bytes;
}

void rows_get(const tile_field *field, int64_t row, uint8_t *plain)
{
    int64_t done = 0;
    for (byte_range got; range_count(got = rows_get_stretch(field, row, done, plain));) {
        memset(plain + done, 0, got.first - done);
        done = got.end;
    }
    memset(plain + done, 0, divide_up(field->cols, 8) - done);
}

void rows_set_cells(tile_field *field, int64_t row, int64_t col, int64_t count)
{
    for (int64_t end = col + count, part; col < end && !field->loss; col += part) {
        const int32_t tile = (int32_t)(col / TILE_SIDE);
        part = min64(end - col, TILE_SIDE - col % TILE_SIDE);
        const uint64_t run = UINT64_MAX << (64 - part) >> (TILE_MARGIN + col % TILE_SIDE);
        rows_set_word(field, row, tile, rows_get_word(field, row, tile) | run);
    }
}

// The lines that may have life in these rows.
static row_range used_lines_of(const tile_field *field, row_range rows)
{
    return range_overlap(field_lines_of(field, rows), field->used_lines);
}

// Where a line's tiles have those of the rows that are in it.
static tile_rows places_of(const tile_field *field, int64_t line, row_range rows)
{
    const row_range all = field_rows_of(field, (row_range){line, line + 1});
    const row_range part = range_overlap(rows, all);
    return (tile_rows){(int)(part.first - all.first), (int)(part.end - all.first)};
}

row_range rows_live(const tile_field *field, row_range rows)
{
    row_range lines = used_lines_of(field, rows);
    while (lines.first < lines.end && !field->lines[lines.first]) lines.first++;
    return range_overlap(rows, field_rows_of(field, lines));
}

void rows_clear(tile_field *field, row_range rows)
{
    const row_range lines = used_lines_of(field, rows);
    for (int64_t line = lines.first; line < lines.end; line++) {
        const tile_rows places = places_of(field, line, rows);
        // From the last, which is the one that a removal moves.
        for (int32_t i = field->lines[line] ? field->lines[line]->tile_count : 0; i-- > 0;) {
            field_tile *tile = &field->lines[line]->tiles[i];
            for (int y = places.first; y < places.end; y++) tile_set_row(&tile->cells, y, 0);
            if (!tile->alive[0] && !tile->alive[1] &&
                memcmp(&tile->cells, &field_dead_tile, sizeof tile->cells) == 0)
                field_remove(field, line, tile->col);
        }
    }
}

void rows_copy(tile_field *field, const tile_field *from, row_range rows)
{
    const row_range lines = used_lines_of(from, rows);
    for (int64_t index = lines.first; index < lines.end; index++) {
        const field_line *line = from->lines[index];
        const tile_rows places = places_of(from, index, rows);
        const int64_t top = field_rows_of(from, (row_range){index, index}).first;
        for (int32_t i = 0; line && i < line->tile_count; i++)
            for (int y = places.first; y < places.end; y++) {
                const uint64_t word = tile_row(&line->tiles[i].cells, y);
                if (word) rows_set_word(field, top + y, line->tiles[i].col, word);
            }
    }
}

int64_t rows_count_alive(const tile_field *field, row_range rows)
{
    int64_t alive = 0;
    const row_range lines = used_lines_of(field, rows);
    for (int64_t index = lines.first; index < lines.end; index++) {
        const field_line *line = field->lines[index];
        const tile_rows places = places_of(field, index, rows);
        for (int32_t i = 0; line && i < line->tile_count; i++)
            for (int y = places.first; y < places.end; y++)
                alive += __builtin_popcountll(tile_row(&line->tiles[i].cells, y));
    }
    return alive;
}
