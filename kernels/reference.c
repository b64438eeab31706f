#include "kernels/reference.h"

#include <string.h>

enum { LANES = KERNEL_MAX_LANES, SEGMENTS = 64 * LANES, MAX_CELLS = 64 * KERNEL_MAX_WORDS };

void reference_row(uint8_t *restrict next, const uint8_t *above, const uint8_t *row,
                   const uint8_t *below, int64_t count, kernel_rule rule)
{
    memset(next, 0, count);
    // One pass for each count that the rule names, because compilers vectorise that.
    for (uint8_t wanted = 0; wanted <= 8; wanted++) {
        uint8_t born = rule.birth >> wanted & 1, survives = rule.survival >> wanted & 1;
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

static void step(uint64_t *rows, ptrdiff_t pitch, int64_t count, int vectors, kernel_rule rule)
{
    uint8_t window[3][1 + MAX_CELLS + 1], next[MAX_CELLS];
    int cells = SEGMENTS * vectors;
    for (int64_t i = 0; i < count + 2; i++) {
        uint8_t *below = window[i % 3] + 1;
        read_cells(below, rows + i * pitch, vectors);
        below[-1] = below[cells] = 0;
        if (i < 2) continue;
        reference_row(next, window[(i - 2) % 3] + 1, window[(i - 1) % 3] + 1, below, cells, rule);
        write_cells(rows + (i - 2) * pitch, next, vectors);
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

const life_kernel kernel_reference = {"reference", LANES, 1e8, step, pack, unpack, count};
