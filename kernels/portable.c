// 64-bit words, two at a time and without intrinsics. The compiler uses what every CPU of its
// target has: one 128-bit register, or else two integer ones.
#include <stdbool.h>
#include <stdint.h>

enum { LANES = 2 };
typedef uint64_t vec __attribute__((vector_size(8 * LANES), may_alias));

static inline vec mux(vec pick, vec one, vec zero)
{
    return zero ^ (pick & (one ^ zero));
}

static inline vec previous_segments(vec v, bool wraps)
{
    return (vec){(v << 1)[1] | (wraps ? v[1] >> 63 : 0), v[0]};
}

static inline vec next_segments(vec v, bool wraps)
{
    return (vec){v[1], (v >> 1)[0] | (wraps ? v[0] << 63 : 0)};
}

#include "kernels/convert.h"
#include "kernels/two_lanes.h"
// This template needs the definitions above.
#include "kernels/two_input.h"

const life_kernel kernel_portable = {"portable", LANES,  2e10,  2,      step,
                                     pack,       unpack, count, gather, advance};
