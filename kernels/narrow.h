// Template: conversions whose cost follows the row's length, for convert.h to choose from.
//
// A plain row is 64 groups, each with one cell for every word of the strided row, and group n goes
// to bit n of the words. So 16 cells of every group are four matrices of 16 x 16 bits, and their
// transposes are 16 of the words.
#pragma once

#include "kernels/kernel.h"

#include <endian.h>
#include <string.h>

enum { PIECE = 16 };

// Line i has the pieces of groups i, i + 16, i + 32 and i + 48, each with its first cell on top.
static inline void transpose_pieces(uint64_t lines[PIECE])
{
    uint64_t mask = 0x00ff00ff00ff00ff;
#pragma GCC unroll 4
    for (int width = PIECE / 2; width; width /= 2) {
#pragma GCC unroll 16
        for (int i = 0; i < PIECE; i++) {
            if (i & width) continue;
            const uint64_t differ = (lines[i] >> width ^ lines[i + width]) & mask;
            lines[i] ^= differ << width;
            lines[i + width] ^= differ;
        }
        mask ^= mask << width / 2;
    }
}

// The line that has a word of the row, after the transposition.
static inline int line_of_word(int j, int lane, int vectors)
{
    return (lane * vectors + j) ^ (PIECE - 1);
}

static void pack_pieces(uint64_t *row, const uint8_t *plain, int vectors)
{
    const size_t words = (size_t)LANES * vectors;
    uint64_t lines[KERNEL_MAX_WORDS];
    for (size_t first = 0; first < words; first += PIECE) {
        for (size_t i = 0; i < PIECE; i++) {
            const size_t at = first + i * words;
            uint64_t line = 0;
            for (size_t k = 0; k < 64 / PIECE; k++) {
                uint32_t cells;
                memcpy(&cells, plain + at / 8 + k * (PIECE / 8) * words, sizeof cells);
                line |= (uint64_t)(be32toh(cells) << at % 8 >> PIECE) << PIECE * k;
            }
            lines[first + i] = line;
        }
        transpose_pieces(lines + first);
    }
    for (int j = 0; j < vectors; j++)
        for (int lane = 0; lane < LANES; lane++)
            row[j * LANES + lane] = lines[line_of_word(j, lane, vectors)];
}

typedef union {
    uint64_t lines[KERNEL_MAX_WORDS];
    uint16_t pieces[KERNEL_MAX_WORDS][64 / PIECE];
} piece_matrices;

// For groups of whole bytes. A last piece that is half empty spills into the next group, and so
// the first pieces come last.
static inline void join_whole_bytes(uint8_t *plain, const piece_matrices *m, int words)
{
    for (int first = (words - 1) / PIECE * PIECE; first >= 0; first -= PIECE) {
        uint8_t *to = plain + first / 8;
#pragma GCC unroll 64
        for (int group = 0; group < 64; group++, to += words / 8) {
            const uint16_t cells = htobe16(m->pieces[first + group % PIECE][group / PIECE]);
            memcpy(to, &cells, sizeof cells);
        }
    }
}

// For groups of less than a piece.
static inline void join_bits(uint8_t *plain, const piece_matrices *m, unsigned words)
{
    uint64_t recent = 0; // the latest cells, ending at the bottom bit
    for (unsigned group = 0, at = 0; group < 64; group++, at += words) {
        recent = recent << words | m->pieces[group % PIECE][group / PIECE] >> (PIECE - words);
        const uint64_t cells = htobe64(recent << (64 - words - at % 8));
        memcpy(plain + at / 8, &cells, sizeof cells);
    }
}

static inline bool can_unpack_pieces(int vectors)
{
    return LANES * vectors % 8 == 0 || LANES * vectors < PIECE;
}

static void unpack_pieces(uint8_t *plain, const uint64_t *row, int vectors)
{
    const int words = LANES * vectors;
    piece_matrices m;
    memset(&m.lines[(words - 1) & -PIECE], 0, PIECE * sizeof *m.lines);
    for (int j = 0; j < vectors; j++)
        for (int lane = 0; lane < LANES; lane++)
            m.lines[line_of_word(j, lane, vectors)] = row[j * LANES + lane];
    for (int first = 0; first < words; first += PIECE) transpose_pieces(m.lines + first);
    if (words % 8 == 0)
        join_whole_bytes(plain, &m, words);
    else
        join_bits(plain, &m, words);
}
