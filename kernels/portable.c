// 64-bit words, two at a time and without intrinsics. The compiler uses what every CPU of its
// target has: one 128-bit register, or else two integer ones. On Arm, this is also the C of NEON's
// kernel, which differs only in having machine code.
#include <stdbool.h>
#include <stdint.h>

enum { LANES = 2 };
typedef uint64_t vec __attribute__((vector_size(8 * LANES), may_alias));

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

#include "kernels/batch_passes.h"
#include "kernels/batch_step.h"
#include "kernels/convert.h"
#include "kernels/step.h"
#include "kernels/tile_gather.h"
#include "kernels/tile_step.h"

static const batch_kernel batch = {step_panel,     step_mixed,  wrap_plane, copy_plane,
                                   compare_planes, count_plane, fold_plane};

const life_kernel kernel_portable = {"portable", LANES, 2e10,   2,       step,  pack,
                                     unpack,     count, gather, advance, &batch};
#if defined(__aarch64__)
const life_kernel kernel_neon = {"neon", LANES, 2e10,   2,       step,  pack,
                                 unpack, count, gather, advance, &batch};
#endif
