#include "life/soup.h"

#include <endian.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// Those of 64 cells that are `wanted`. Each draws a uniform number one binary digit at a time, and
// is alive if that comes out below the density. A density of 1/2 is decided by one digit, and any
// other by about eight.
static uint64_t soup_word(uint64_t seed, uint64_t density_digits, uint64_t row, uint64_t word,
                          uint64_t wanted)
{
    uint64_t alive = 0, tied = wanted;
    for (uint64_t digit = 0; density_digits && tied; digit++, density_digits <<= 1) {
        const uint64_t counter[] = {htole64(row), htole64(word << 8 | digit)};
        uint64_t drawn = XXH3_64bits_withSeed(counter, sizeof counter, seed);
        uint64_t bound = -(density_digits >> 63);
        alive |= tied & bound & ~drawn;
        tied &= ~(drawn ^ bound);
    }
    return alive;
}

soup_source soup_prepare(uint64_t seed, double density)
{
    // XXH3 only adds its seed to a short input's key, so nearby seeds would give related boards.
    const uint64_t seed_bytes = htole64(seed);
    return (soup_source){XXH3_64bits(&seed_bytes, sizeof seed_bytes),
                         density < 1 ? (uint64_t)(density * 0x1p64) : 0, density >= 1};
}

void soup_row(uint8_t *plain, soup_source soup, int64_t row, int64_t cols)
{
    for (int64_t word = 0; word * 64 < cols; word++) {
        const uint64_t wanted = cols - word * 64 < 64 ? ~(UINT64_MAX >> cols % 64) : UINT64_MAX;
        const uint64_t cells = htobe64(
            soup.full ? wanted : soup_word(soup.key, soup.density_digits, row, word, wanted));
        memcpy(plain + word * 8, &cells, sizeof cells);
    }
}
