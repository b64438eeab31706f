// Template: kernel_gather. The including file defines vec and LANES, as for interpret.h, and:
//   widen_bytes(p), widen_words(p)  LANES of those from p on, one in each lane
//   any_bit(v)
#pragma once

#include "kernels/kernel.h"
#include "kernels/template.h"

// Where a slice of the window lies: in which of the three lines of tiles, and from which row on.
INLINE int line_of_slice(int slice)
{
    return (slice > 0) + (slice == TILE_SLICES - 1);
}

INLINE int row_of_slice(int slice)
{
    return slice == 0                 ? TILE_SIDE - TILE_MARGIN
           : slice == TILE_SLICES - 1 ? 0
                                      : (slice - 1) * TILE_MARGIN;
}

INLINE uint64_t word_at(const void *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

INLINE bool slice_is_dead(const tile_cells *const around[9], int slice)
{
    const int line = line_of_slice(slice), y = row_of_slice(slice);
    const tile_cells *west = around[line], *own = around[3 + line], *east = around[6 + line];
    uint64_t alive = word_at(&west->right[y]) | word_at(&own->left[y]) | word_at(&own->right[y]) |
                     word_at(&east->left[y]);
    for (int i = 0; i < TILE_MARGIN; i += 2) alive |= word_at(&own->core[y + i]);
    __asm__("" : "+r"(alive)); // or gcc puts the slices' words into vectors, one by one
    return !alive;
}

INLINE vec gather_slice(tile_window *window, const tile_cells *const around[9], int slice)
{
    const int line = line_of_slice(slice);
    const tile_cells *west = around[line], *own = around[3 + line], *east = around[6 + line];
    vec alive = {0};
    UNROLLED
    for (int i = 0; i < TILE_MARGIN; i += LANES) {
        const int y = row_of_slice(slice) + i;
        alive |= *(vec *)&window->rows[slice * TILE_MARGIN + i] =
            widen_bytes(&west->right[y]) << 56 | widen_bytes(&own->left[y]) << 48 |
            widen_words(&own->core[y]) << 16 | widen_bytes(&own->right[y]) << 8 |
            widen_bytes(&east->left[y]);
    }
    return alive;
}

static bool gather(tile_window *window, const tile_cells *const around[9])
{
    // Looking for dead slices pays only where a pass can leave them out.
    const bool looks = tile_part_rows(LANES) < TILE_WINDOW;
    const tile_cells *nine[9];
    memcpy(nine, around, sizeof nine); // or each store to the window would load them again
    unsigned dead = 0;
    vec alive = {0};
    UNROLLED
    for (int slice = 0; slice < TILE_SLICES; slice++) {
        if (looks && slice_is_dead(nine, slice)) {
            dead |= 1U << slice;
            UNROLLED
            for (int i = 0; i < TILE_MARGIN; i += LANES)
                *(vec *)&window->rows[slice * TILE_MARGIN + i] = (vec){0};
        } else {
            alive |= gather_slice(window, nine, slice);
        }
    }
    window->dead_slices = dead;
    return looks ? dead != (1 << TILE_SLICES) - 1 : any_bit(alive);
}
