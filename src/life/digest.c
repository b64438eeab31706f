#include "life/digest.h"

#include <endian.h>
#include <xxhash.h>

uint64_t digest_row(int64_t row, const uint8_t *bits, size_t bytes)
{
    return XXH3_64bits_withSeed(bits, bytes, (uint64_t)row);
}

uint64_t digest_finish(int64_t rows, int64_t cols, uint64_t sum)
{
    const uint64_t words[] = {htole64(rows), htole64(cols), htole64(sum)};
    return XXH3_64bits(words, sizeof words);
}

static uint64_t hash_point(int64_t x, int64_t y)
{
    const uint64_t words[] = {htole64(x), htole64(y)};
    return XXH3_64bits(words, sizeof words);
}

uint64_t digest_run(int64_t x, int64_t y, int64_t count)
{
    return hash_point(x + count, y) - hash_point(x, y);
}
