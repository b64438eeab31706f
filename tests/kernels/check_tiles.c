// The tile kernels against the reference's, on random windows with every kind of pass.
#include "tests/kernels/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t random_word(unsigned *seed)
{
    return (uint64_t)rand_r(seed) << 44 ^ (uint64_t)rand_r(seed) << 22 ^ rand_r(seed);
}

static tile_rows random_rows(unsigned *seed)
{
    return (tile_rows){rand_r(seed) % 48 - 16, rand_r(seed) % 48 + 32};
}

// A soup of up to 144 x 144. Small ones wake only some of the neighbours, or none.
static void scatter(tile_cells nine[9], unsigned *seed)
{
    memset(nine, 0, 9 * sizeof *nine);
    const int side = rand_r(seed) % 3 ? 5 : 3 * TILE_SIDE;
    const int top = side > 5 ? 0 : 32 + rand_r(seed) % 76;
    const int left = side > 5 ? 0 : 32 + rand_r(seed) % 76;
    for (int y = top; y < top + side; y++)
        for (int x = left; x < left + side; x++) {
            tile_cells *tile = &nine[x / TILE_SIDE * 3 + y / TILE_SIDE];
            const uint64_t cell = (uint64_t)(rand_r(seed) >> 8 & 1) << (55 - x % TILE_SIDE);
            tile_set_row(tile, y % TILE_SIDE, tile_row(tile, y % TILE_SIDE) | cell);
        }
}

static const char *try_tile(const life_kernel *kernel, life_rule rule, unsigned *seed)
{
    tile_cells nine[9], next, expected;
    scatter(nine, seed);
    const tile_cells *around[9];
    for (int i = 0; i < 9; i++) around[i] = &nine[i];
    tile_window window, wanted;
    if (kernel->gather(&window, around) != kernel_reference.gather(&wanted, around) ||
        memcmp(&window, &wanted, sizeof window) != 0)
        return "the window";

    const uint64_t some = random_word(seed);
    const tile_limits limits = {random_rows(seed), some | random_word(seed), random_rows(seed),
                                TILE_OWN_COLS << rand_r(seed) % 48 & TILE_OWN_COLS};
    tile_pass pass = {1 + rand_r(seed) % TILE_MARGIN, rand_r(seed) % 2 ? &limits : NULL,
                      rand_r(seed) & 0x1ff, random_rows(seed)};
    tile_pass reference = pass;
    const unsigned differing = kernel->advance(&next, &window, &pass, rule) ^
                               kernel_reference.advance(&expected, &window, &reference, rule);
    if (memcmp(&next, &expected, sizeof next) != 0 || differing & TILE_ALIVE) return "the tile";
    if (differing && pass.generations > 1) return "what is active";
    for (int g = 0; g <= pass.generations; g++)
        if (pass.count_at >> g & 1 && pass.counts[g] != reference.counts[g]) return "a count";
    return NULL;
}

bool check_tile_kernel(const life_kernel *kernel, check_fault *fault)
{
    unsigned seed = 1;
    for (int i = 0; i < 1200 && kernel != &kernel_reference; i++) {
        const int bits = rand_r(&seed);
        const life_rule rules[] = {RULE_CONWAY, RULE_HIGHLIFE, RULE_DAY_AND_NIGHT,
                                   rule_of_counts((bits & 0xff) << 1, bits >> 8 & 0x1ff)};
        const char *wrong = try_tile(kernel, rules[i % 4], &seed);
        if (!wrong) continue;
        snprintf(fault->text, sizeof fault->text, "%s: %s is wrong in trial %d of tiles",
                 kernel->name, wrong, i);
        return false;
    }
    return true;
}
