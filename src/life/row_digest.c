// This is XXH3 for long inputs, written from xxHash's specification, as its library can't skip. A
// block adds to eight lanes, which are then scrambled. All empty blocks add the same.
#include "life/row_digest.h"

#include "life/digest.h"

#include <endian.h>
#include <string.h>

// The sizes that XXH3 has for a long input.
enum { LANES = 8, STRIPE = 64, BLOCK = 1024, SECRET = sizeof((row_digest){0}.secret) };
enum { LEAST_SPARSE = 4 * BLOCK }; // a shorter row is hashed faster as it is

// The specification's constants.
#define PRIME32_1 UINT64_C(0x9e3779b1)
#define PRIME64_1 UINT64_C(0x9e3779b185ebca87)
static const uint64_t first_lanes[LANES] = {
    0xc2b2ae3d,         PRIME64_1,  0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9,
    0x85ebca77c2b2ae63, 0x85ebca77, 0x27d4eb2f165667c5, PRIME32_1};
static const uint64_t default_secret[SECRET / 8] = {
    0xbe4ba423396cfeb8, 0x1cad21f72c81017c, 0xdb979083e96dd4de, 0x1f67b3b7a4a44072,
    0x78e5c0cc4ee679cb, 0x2172ffcc7dd05a82, 0x8e2443f7744608b8, 0x4c263a81e69035e0,
    0xcb00c391bb52283c, 0xa32e531b8b65d088, 0x4ef90da297486471, 0xd8acdea946ef1938,
    0x3f349ce33f76faa8, 0x1d4f0bc7c7bbdcf9, 0x3159b4cd4be0518a, 0x647378d9c97e9fc8,
    0xc3ebd33483acc5ea, 0xeb6313faffa081c5, 0x49daf0b751dd0d17, 0x9e68d429265516d3,
    0xfca1477d58be162b, 0xce31d07ad1b8f88f, 0x280416958f3acb45, 0x7e404bbbcafbd7af};

static uint64_t word_at(const uint8_t *bytes, int64_t index)
{
    uint64_t word;
    memcpy(&word, bytes + index * (int64_t)sizeof word, sizeof word);
    return le64toh(word);
}

static void add_stripes(uint64_t lanes[LANES], const uint8_t *bytes, const uint8_t *secret,
                        int64_t count)
{
    for (int64_t stripe = 0; stripe < count; stripe++)
        for (int i = 0; i < LANES; i++) {
            const uint64_t word = word_at(bytes, stripe * LANES + i),
                           key = word ^ word_at(secret, stripe + i);
            lanes[i ^ 1] += word;
            lanes[i] += (key & UINT32_MAX) * (key >> 32);
        }
}

static void scramble(row_digest *digest, const uint64_t block[LANES], int64_t times)
{
    uint64_t lanes[LANES];
    memcpy(lanes, digest->lanes, sizeof lanes);
    for (; times > 0; times--)
        for (int i = 0; i < LANES; i++) {
            const uint64_t sum = lanes[i] + block[i];
            lanes[i] = (sum ^ sum >> 47 ^ word_at(digest->secret + SECRET - STRIPE, i)) * PRIME32_1;
        }
    memcpy(digest->lanes, lanes, sizeof lanes);
}

static void hash_block(row_digest *digest)
{
    uint64_t block[LANES] = {0};
    add_stripes(block, digest->plain + digest->hashed, digest->secret, BLOCK / STRIPE);
    scramble(digest, block, 1);
    digest->hashed += BLOCK;
}

static void begin_lanes(row_digest *digest)
{
    uint8_t empty[BLOCK];
    memset(empty, digest->background, sizeof empty);
    for (int64_t i = 0; i < SECRET / 8; i++) {
        const uint64_t word =
            htole64(default_secret[i] + (uint64_t)(i % 2 ? -digest->row : digest->row));
        memcpy(digest->secret + 8 * i, &word, sizeof word);
    }
    memcpy(digest->lanes, first_lanes, sizeof digest->lanes);
    memset(digest->empty_block, 0, sizeof digest->empty_block);
    add_stripes(digest->empty_block, empty, digest->secret, BLOCK / STRIPE);
    digest->begun = true;
}

// Hashes the whole blocks before byte `end`, which is as far as the row is empty from `known` on.
// The last block and the stripe before it stay in the plain row.
static void pass_empty_bytes(row_digest *digest, int64_t end)
{
    const int64_t blocks_end = min64(end, digest->bytes - 1 - STRIPE) / BLOCK * BLOCK;
    if (digest->bytes >= LEAST_SPARSE && blocks_end > digest->hashed) {
        if (!digest->begun) begin_lanes(digest);
        while (digest->hashed < min64(digest->known, blocks_end)) {
            memset(digest->plain + digest->known, digest->background,
                   max64(0, digest->hashed + BLOCK - digest->known));
            hash_block(digest);
        }
        scramble(digest, digest->empty_block, (blocks_end - digest->hashed) / BLOCK);
        digest->hashed = blocks_end;
        digest->known = max64(digest->known, blocks_end);
    }
    memset(digest->plain + digest->known, digest->background, end - digest->known);
}

void digest_begin(row_digest *digest, int64_t row, int64_t cols, bool flipped, uint8_t *plain)
{
    digest->row = row;
    digest->cols = cols;
    digest->bytes = divide_up(cols, 8);
    digest->background = flipped ? UINT8_MAX : 0;
    digest->plain = plain;
    digest->known = digest->hashed = 0;
    digest->begun = false;
}

void digest_take(row_digest *digest, byte_range stretch)
{
    if (stretch.first > digest->known) pass_empty_bytes(digest, stretch.first);
    digest->known = stretch.end;
    if (!digest->background) return;
    uint8_t *plain = digest->plain;
    for (int64_t i = stretch.first; i < stretch.end; i++) plain[i] = (uint8_t)~plain[i];
}

uint64_t digest_end(row_digest *digest)
{
    const int64_t bytes = digest->bytes;
    digest_take(digest, (byte_range){bytes, bytes});
    digest->plain[bytes - 1] &= 0xff << (-digest->cols & 7);
    if (!digest->begun) return digest_row(digest->row, digest->plain, bytes);

    while (bytes - digest->hashed > BLOCK) hash_block(digest);
    add_stripes(digest->lanes, digest->plain + digest->hashed, digest->secret,
                (bytes - 1 - digest->hashed) / STRIPE);
    add_stripes(digest->lanes, digest->plain + bytes - STRIPE, digest->secret + SECRET - STRIPE - 7,
                1);
    uint64_t hash = (uint64_t)bytes * PRIME64_1;
    for (int i = 0; i < LANES; i += 2) {
        const unsigned __int128 product =
            (unsigned __int128)(digest->lanes[i] ^ word_at(digest->secret + 11, i)) *
            (digest->lanes[i + 1] ^ word_at(digest->secret + 11, i + 1));
        hash += (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    hash = (hash ^ hash >> 37) * UINT64_C(0x165667919e3779f9);
    return hash ^ hash >> 32;
}
