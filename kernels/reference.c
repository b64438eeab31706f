#include "kernels/reference.h"

#include <string.h>

enum { LANES = KERNEL_MAX_LANES, SEGMENTS = 64 * LANES, MAX_CELLS = 64 * KERNEL_MAX_WORDS };

void reference_row(uint8_t *restrict next, const uint8_t *above, const uint8_t *row,
                   const uint8_t *below, int64_t count, const rule_table *table)
{
    // The cases are numbered in a loop of their own, because compilers vectorise that.
    enum { PART = 512 };
    uint8_t tops[PART], rests[PART]; // of each case: its top row, and its other six cells
    for (int64_t first = 0; first < count; first += PART) {
        const uint8_t *a = above + first, *r = row + first, *b = below + first;
        const int part = (int)(count - first < PART ? count - first : PART);
        for (int x = 0; x < part; x++) {
            tops[x] = 4 * a[x - 1] + 2 * a[x] + a[x + 1];
            rests[x] =
                32 * r[x - 1] + 16 * r[x] + 8 * r[x + 1] + 4 * b[x - 1] + 2 * b[x] + b[x + 1];
        }
        for (int x = 0; x < part; x++) next[first + x] = table->words[tops[x]] >> rests[x] & 1;
    }
}

reference_rule reference_prepare(rule_table table)
{
    reference_rule rule = {table};
    rule.is_life_like = table_has_counts(&table, rule.counts);
    return rule;
}

void reference_prepared_row(uint8_t *restrict next, const uint8_t *above, const uint8_t *row,
                            const uint8_t *below, int64_t count, const reference_rule *rule)
{
    if (!rule->is_life_like) {
        reference_row(next, above, row, below, count, &rule->table);
        return;
    }
    memset(next, 0, count);
    // One pass for each count that the rule names, because compilers vectorise that.
    for (uint8_t wanted = 0; wanted <= 8; wanted++) {
        uint8_t born = rule->counts[0] >> wanted & 1, survives = rule->counts[1] >> wanted & 1;
        if (!born && !survives) continue;
        for (int64_t x = 0; x < count; x++) {
            uint8_t neighbours = above[x - 1] + above[x] + above[x + 1] + row[x - 1] + row[x + 1] +
                                 below[x - 1] + below[x] + below[x + 1];
            next[x] |= (neighbours == wanted) & (row[x] ? survives : born);
        }
    }
}

static void read_cells(uint8_t *cells, const uint64_t *row, int vectors)
{
    for (int segment = 0; segment < SEGMENTS; segment++)
        for (int j = 0; j < vectors; j++)
            *cells++ = row[j * LANES + segment % LANES] >> segment / LANES & 1;
}

static void write_cells(uint64_t *row, const uint8_t *cells, int vectors)
{
    memset(row, 0, sizeof *row * LANES * vectors);
    for (int segment = 0; segment < SEGMENTS; segment++)
        for (int j = 0; j < vectors; j++)
            row[j * LANES + segment % LANES] |= (uint64_t)*cells++ << segment / LANES;
}

static void step(const kernel_routine *routine, int64_t generation, uint64_t *rows, ptrdiff_t pitch,
                 int64_t count)
{
    const kernel_shape shape = routine->shape;
    uint8_t window[3][1 + MAX_CELLS + 1], next[MAX_CELLS];
    const int vectors = shape.vectors, cells = SEGMENTS * vectors;
    const reference_rule rule = reference_prepare(routine->phases[generation & 1].table);
    for (int64_t i = 0; i < count + 2; i++) {
        uint8_t *latest = window[i % 3] + 1;
        read_cells(latest, rows + i * pitch, vectors);
        latest[-1] = shape.wraps && latest[cells - 1];
        latest[cells] = shape.wraps && latest[0];
        if (i < 2) continue;
        const uint8_t *earliest = window[(i - 2) % 3] + 1;
        reference_prepared_row(next, pitch > 0 ? earliest : latest, window[(i - 1) % 3] + 1,
                               pitch > 0 ? latest : earliest, cells, &rule);
        uint64_t *row = rows + (i - 2) * pitch;
        write_cells(row, next, vectors);
        if (shape.wall.word >= 0) row[shape.wall.word] &= ~(UINT64_C(1) << shape.wall.bit);
    }
}

static void pack(uint64_t *row, const uint8_t *plain, int vectors)
{
    uint8_t cells[MAX_CELLS] = {0};
    for (int x = 0; x < SEGMENTS * vectors; x++) cells[x] = plain[x / 8] >> (7 - x % 8) & 1;
    write_cells(row, cells, vectors);
}

static void unpack(uint8_t *plain, const uint64_t *row, int vectors)
{
    uint8_t cells[MAX_CELLS] = {0};
    read_cells(cells, row, vectors);
    memset(plain, 0, (size_t)vectors * SEGMENTS / 8);
    for (int x = 0; x < SEGMENTS * vectors; x++) plain[x / 8] |= cells[x] << (7 - x % 8);
}

static int64_t count(const uint64_t *rows, ptrdiff_t pitch, int64_t row_count, int vectors,
                     const uint64_t *mask)
{
    int64_t alive = 0;
    for (int64_t i = 0; i < row_count; i++)
        for (int word = 0; word < LANES * vectors; word++)
            for (uint64_t bits = rows[i * pitch + word] & mask[word]; bits; bits >>= 1)
                alive += (int64_t)(bits & 1);
    return alive;
}

static bool gather(tile_window *window, const tile_cells *const around[9])
{
    enum { OFFSET = TILE_SIDE - TILE_MARGIN }; // of the window, among the nine tiles
    bool alive = false;
    *window = (tile_window){0};
    for (int y = OFFSET; y < OFFSET + TILE_WINDOW; y++)
        for (int x = OFFSET; x < OFFSET + TILE_WINDOW; x++) {
            uint64_t row = tile_row(around[x / TILE_SIDE * 3 + y / TILE_SIDE], y % TILE_SIDE);
            uint64_t cell = row >> (63 - TILE_MARGIN - x % TILE_SIDE) & 1;
            window->rows[y - OFFSET] |= cell << (63 - (x - OFFSET));
            alive |= cell;
        }
    return alive;
}

static bool within(tile_rows rows, int y)
{
    return rows.first <= y && y < rows.end;
}

static void step_window(tile_window *next, const tile_window *now, const tile_limits *limits,
                        const rule_table *table)
{
    uint8_t cells[1 + TILE_WINDOW + 1][1 + TILE_WINDOW + 1] = {0}, row[TILE_WINDOW];
    for (int y = 0; y < TILE_WINDOW; y++)
        for (int x = 0; x < TILE_WINDOW; x++) cells[1 + y][1 + x] = now->rows[y] >> (63 - x) & 1;
    for (int y = 0; y < TILE_WINDOW; y++) {
        reference_row(row, cells[y] + 1, cells[y + 1] + 1, cells[y + 2] + 1, TILE_WINDOW, table);
        next->rows[y] = 0;
        for (int x = 0; x < TILE_WINDOW; x++) next->rows[y] |= (uint64_t)row[x] << (63 - x);
        next->rows[y] &= within(limits->world_rows, y) ? limits->world_cols : 0;
    }
}

// Whether neighbour 0, 1 or 2 has that row or column of our window in its own.
static bool sees(int neighbour, int at)
{
    return within((tile_rows){0, TILE_WINDOW}, at - (neighbour - 1) * TILE_SIDE);
}

static unsigned find_active(int y, uint64_t active)
{
    unsigned bits = 0;
    for (int x = 0; active; x++, active <<= 1)
        for (int bit = 0; active >> 63 && bit < 9; bit++)
            bits |= (unsigned)(sees(bit / 3, y) && sees(bit % 3, x)) << bit;
    return bits;
}

static unsigned advance(const kernel_routine *routine, tile_cells *next, const tile_window *window,
                        tile_pass *pass)
{
    const tile_limits none = {{0, TILE_WINDOW}, UINT64_MAX, {0, TILE_WINDOW}, TILE_OWN_COLS};
    const tile_limits *limits = pass->limits ? pass->limits : &none;
    const int last = pass->generations;
    tile_window states[TILE_MARGIN + 1] = {*window};
    for (int g = 1; g <= last; g++)
        step_window(&states[g], &states[g - 1], limits,
                    &routine->phases[(pass->from + g - 1) & 1].table);

    unsigned outcome = 0;
    memset(pass->counts, 0, sizeof pass->counts);
    for (int y = TILE_MARGIN; y < TILE_MARGIN + TILE_SIDE; y++) {
        for (int g = 0; g <= last && within(pass->counted_rows, y); g++)
            if (pass->count_at >> g & 1)
                pass->counts[g] += __builtin_popcountll(states[g].rows[y] & limits->own_cols);
        const bool new = within(limits->new_rows, y);
        const uint64_t row = states[new ? last : 0].rows[y] & limits->own_cols;
        tile_set_row(next, y - TILE_MARGIN, row);
        if (row) outcome |= TILE_ALIVE;
        if (new &&last >= 2)
            outcome |= find_active(y, row ^ (states[last - 2].rows[y] & limits->own_cols));
    }
    return outcome;
}

const life_kernel kernel_reference = {"reference", LANES,  1e8,   2,      step,
                                      pack,        unpack, count, gather, advance};
