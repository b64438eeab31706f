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

// A soup of up to 144 x 144. Small ones wake only some of the neighbours, or none, and a pass takes
// only a part of their window.
static void scatter(tile_cells nine[9], unsigned *seed)
{
    memset(nine, 0, 9 * sizeof *nine);
    const bool small = rand_r(seed) % 4;
    const int side = small ? 5 + rand_r(seed) % 2 * (rand_r(seed) % 32) : 3 * TILE_SIDE;
    const int top = small ? 32 + rand_r(seed) % 76 : 0, left = small ? 32 + rand_r(seed) % 76 : 0;
    for (int y = top; y < top + side; y++)
        for (int x = left; x < left + side; x++) {
            tile_cells *tile = &nine[x / TILE_SIDE * 3 + y / TILE_SIDE];
            const uint64_t cell = (uint64_t)(rand_r(seed) >> 8 & 1) << (55 - x % TILE_SIDE);
            tile_set_row(tile, y % TILE_SIDE, tile_row(tile, y % TILE_SIDE) | cell);
        }
}

static const char *try_tile(const life_kernel *kernel, const kernel_routine *routine,
                            unsigned *seed)
{
    tile_cells nine[9], next = {0}, expected;
    scatter(nine, seed);
    const tile_cells *around[9];
    for (int i = 0; i < 9; i++) around[i] = &nine[i];
    tile_window window, wanted;
    if (kernel->gather(&window, around) != kernel_reference.gather(&wanted, around) ||
        memcmp(window.rows, wanted.rows, sizeof window.rows) != 0)
        return "the window";

    const uint64_t some = random_word(seed);
    const tile_limits limits = {random_rows(seed), some | random_word(seed), random_rows(seed),
                                TILE_OWN_COLS << rand_r(seed) % 48 & TILE_OWN_COLS};
    tile_pass pass = {1 + rand_r(seed) % TILE_MARGIN, rand_r(seed) % 2 ? &limits : NULL,
                      rand_r(seed) & 0x1ff, random_rows(seed), .from = rand_r(seed) >> 8};
    if (rand_r(seed) % 2) pass.count_at = 0;
    tile_pass reference = pass;
    const unsigned differing = kernel->advance(routine, &next, &window, &pass) ^
                               kernel_reference.advance(routine, &expected, &window, &reference);
    if (memcmp(&next, &expected, sizeof next) != 0 || differing & TILE_ALIVE) return "the tile";
    if (differing && pass.generations > 1) return "what is active";
    for (int g = 0; g <= pass.generations; g++)
        if (pass.count_at >> g & 1 && pass.counts[g] != reference.counts[g]) return "a count";
    return NULL;
}

bool check_tiles(const check_subject *subject, unsigned *seed, check_fault *fault)
{
    halolife_error error;
    const kernel_routine *routine = program_for_tiles(subject->program, &error);
    const char *wrong = routine ? NULL : "the routine";
    for (int i = 0; !wrong && i < 250 && subject->kernel != &kernel_reference; i++)
        wrong = try_tile(subject->kernel, routine, seed);
    if (wrong) snprintf(fault->text, sizeof fault->text, "%s is wrong for tiles", wrong);
    return !wrong;
}
