// Template: what tile_step.h asks for, where vec has two lanes. Compilers find the instructions.
#pragma once

#include <stdbool.h>

static inline vec widen_bytes(const uint8_t *p)
{
    return (vec){p[0], p[1]};
}

static inline vec widen_words(const uint32_t *p)
{
    return (vec){p[0], p[1]};
}

static inline void narrow_row(uint8_t *left, uint32_t *core, uint8_t *right, vec rows)
{
    for (int lane = 0; lane < 2; lane++) {
        left[lane] = (uint8_t)(rows[lane] >> 48);
        core[lane] = (uint32_t)(rows[lane] >> 16);
        right[lane] = (uint8_t)(rows[lane] >> 8);
    }
}

static inline void transpose_lanes(vec m[2])
{
    const vec a = m[0], b = m[1];
    m[0] = (vec){a[0], b[0]};
    m[1] = (vec){a[1], b[1]};
}

static inline bool any_bit(vec v)
{
    return v[0] | v[1];
}
