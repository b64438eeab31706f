#include <immintrin.h>
#include <stdint.h>

enum { LANES = 4 };
typedef uint64_t vec __attribute__((vector_size(8 * LANES), may_alias));

static inline vec mux(vec pick, vec one, vec zero)
{
    return zero ^ (pick & (one ^ zero));
}

static inline vec previous_segments(vec v)
{
    return (vec)_mm256_permute4x64_epi64((__m256i)v, _MM_SHUFFLE(2, 1, 0, 3)) << (vec){1, 0, 0, 0};
}

static inline vec next_segments(vec v)
{
    return (vec)_mm256_permute4x64_epi64((__m256i)v, _MM_SHUFFLE(0, 3, 2, 1)) >> (vec){0, 0, 0, 1};
}

#include "kernels/convert.h"
#include "kernels/two_input.h"

const life_kernel kernel_avx2 = {"avx2", LANES, 5e10, step, pack, unpack, count};
