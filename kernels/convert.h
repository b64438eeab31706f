// Template: kernel_pack, kernel_unpack and kernel_count. The including file defines vec and LANES.
//
// A segment has at most 32 cells. With two segments to a word, a row is a stack of 32 x 32 bit
// matrices, one in each half of each lane, and transposing them turns segments into vectors. That
// takes as long for a short row as for a long one, so narrow.h serves where it is faster.
#pragma once

#include "kernels/kernel.h"
#include "kernels/narrow.h"

#include <endian.h>
#include <string.h>

_Static_assert(KERNEL_MAX_VECTORS == 32, "a segment fills half a word");
_Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "half 0 of a word is its low half");

typedef union {
    vec line[32];
    uint32_t half[32][LANES][2];
} bit_matrices;

// Segments lie in the matrices with their first cell on top, so vector j is line 31 - j.
static inline void transpose(bit_matrices *m)
{
    uint64_t mask = 0x0000ffff0000ffff;
#pragma GCC unroll 5
    for (int width = 16; width; width /= 2) {
#pragma GCC unroll 32
        for (int i = 0; i < 32; i++) {
            if (i & width) continue;
            vec low = m->line[i], high = m->line[i + width];
            m->line[i] = (low & mask) | (high << width & ~mask);
            m->line[i + width] = (low >> width & mask) | (high & ~mask);
        }
        mask ^= mask << width / 2;
    }
}

// The including file may define a faster one, and then HAS_CUT_SEGMENTS.
#ifndef HAS_CUT_SEGMENTS
static inline void cut_segments(vec lines[32], const uint8_t *plain, int vectors)
{
    bit_matrices *m = (bit_matrices *)lines;
    size_t at = 0;
    for (int bit = 0; bit < 64; bit++)
        for (int lane = 0; lane < LANES; lane++, at += vectors) {
            uint64_t cells;
            memcpy(&cells, plain + at / 8, sizeof cells);
            m->half[bit % 32][lane][bit / 32] = be64toh(cells) << at % 8 >> 32;
        }
}
#endif

static void pack(uint64_t *row, const uint8_t *plain, int vectors)
{
    if (LANES * vectors <= 2 * PIECE) {
        pack_pieces(row, plain, vectors);
        return;
    }
    bit_matrices m;
    cut_segments(m.line, plain, vectors);
    transpose(&m);
    for (int j = 0; j < vectors; j++) ((vec *)row)[j] = m.line[31 - j];
}

static void unpack(uint8_t *plain, const uint64_t *row, int vectors)
{
    if (can_unpack_pieces(vectors)) {
        unpack_pieces(plain, row, vectors);
        return;
    }
    bit_matrices m;
    for (int j = 0; j < 32; j++) m.line[31 - j] = j < vectors ? ((const vec *)row)[j] : (vec){0};
    transpose(&m);
    size_t at = 0;
    uint64_t recent = 0; // the latest cells, ending at the bottom bit
    for (int bit = 0; bit < 64; bit++)
        for (int lane = 0; lane < LANES; lane++, at += vectors) {
            recent = recent << vectors | m.half[bit % 32][lane][bit / 32] >> (32 - vectors);
            uint64_t cells = htobe64(recent << (64 - vectors - at % 8));
            memcpy(plain + at / 8, &cells, sizeof cells);
        }
}

static int64_t count(const uint64_t *rows, ptrdiff_t pitch, int64_t row_count, int vectors,
                     const uint64_t *mask)
{
    int64_t alive = 0;
    for (; row_count > 0; row_count--, rows += pitch)
        for (int j = 0; j < vectors; j++)
            for (int lane = 0; lane < LANES; lane++)
                alive += __builtin_popcountll(rows[j * LANES + lane] & mask[j * LANES + lane]);
    return alive;
}
