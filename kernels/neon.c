#include <arm_neon.h>
#include <stdbool.h>
#include <stdint.h>

enum { LANES = 2 };
typedef uint64_t vec __attribute__((vector_size(8 * LANES), may_alias));

static inline vec mux(vec pick, vec one, vec zero)
{
    return vbslq_u64(pick, one, zero);
}

static inline vec previous_segments(vec v, bool wraps)
{
    const vec moved = vextq_u64(v, v, 1), around = vshlq_u64(moved, (int64x2_t){-63, 64});
    return vshlq_u64(moved, (int64x2_t){1, 0}) | (wraps ? around : (vec){0});
}

static inline vec next_segments(vec v, bool wraps)
{
    const vec moved = vextq_u64(v, v, 1), around = vshlq_u64(moved, (int64x2_t){64, 63});
    return vshlq_u64(moved, (int64x2_t){0, -1}) | (wraps ? around : (vec){0});
}

#include "kernels/convert.h"
#include "kernels/two_lanes.h"
// This template needs the definitions above.
#include "kernels/two_input.h"

const life_kernel kernel_neon = {"neon", LANES,  2e10,  2,      step,
                                 pack,   unpack, count, gather, advance};
