// Between eight cells as the bits of a byte, the first on top, and as a byte each.
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

// A product with this moves bit 7 - i of a byte to the top of byte i, and the bottom of byte i to
// bit 63 - i. No two terms of either product meet, so there are no carries.
static const uint64_t diagonal = 0x8040201008040201, low_bits = 0x0101010101010101;

static inline void unpack_byte(uint8_t bits, uint8_t cells[8])
{
    const uint64_t word = htole64(bits * diagonal >> 7 & low_bits);
    memcpy(cells, &word, sizeof word);
}

static inline uint8_t pack_byte(const uint8_t cells[8])
{
    uint64_t word;
    memcpy(&word, cells, sizeof word);
    return (le64toh(word) & low_bits) * diagonal >> 56;
}
