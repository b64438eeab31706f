#include <immintrin.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { LANES = 4 };
typedef uint64_t vec __attribute__((vector_size(8 * LANES), may_alias));

static inline vec widen_bytes(const uint8_t *p)
{
    uint32_t bytes;
    memcpy(&bytes, p, sizeof bytes);
    return (vec)_mm256_cvtepu8_epi64(_mm_cvtsi32_si128((int)bytes));
}

static inline vec widen_words(const uint32_t *p)
{
    return (vec)_mm256_cvtepu32_epi64(_mm_loadu_si128((const __m128i *)p));
}

static inline void narrow_row(uint8_t *left, uint32_t *core, uint8_t *right, vec rows)
{
    // Each half gives its two cores, and then its two left and its two right bytes.
    const __m128i order = _mm_setr_epi8(2, 3, 4, 5, 10, 11, 12, 13, 6, 14, 1, 9, 0, 0, 0, 0);
    const __m256i parts = _mm256_shuffle_epi8((__m256i)rows, _mm256_broadcastsi128_si256(order));
    const __m128i low = _mm256_castsi256_si128(parts), high = _mm256_extracti128_si256(parts, 1);
    _mm_storeu_si128((__m128i *)core, _mm_unpacklo_epi64(low, high));
    const uint64_t sides = _mm_cvtsi128_si64(_mm_unpackhi_epi16(low, high));
    memcpy(left, &sides, LANES);
    memcpy(right, (const uint8_t *)&sides + LANES, LANES);
}

static inline void transpose_lanes(vec m[LANES])
{
    const __m256i a = (__m256i)m[0], b = (__m256i)m[1], c = (__m256i)m[2], d = (__m256i)m[3];
    const __m256i even[] = {_mm256_unpacklo_epi64(a, b), _mm256_unpacklo_epi64(c, d)};
    const __m256i odd[] = {_mm256_unpackhi_epi64(a, b), _mm256_unpackhi_epi64(c, d)};
    m[0] = (vec)_mm256_permute2x128_si256(even[0], even[1], 0x20);
    m[1] = (vec)_mm256_permute2x128_si256(odd[0], odd[1], 0x20);
    m[2] = (vec)_mm256_permute2x128_si256(even[0], even[1], 0x31);
    m[3] = (vec)_mm256_permute2x128_si256(odd[0], odd[1], 0x31);
}

static inline bool any_bit(vec v)
{
    return !_mm256_testz_si256((__m256i)v, (__m256i)v);
}

#include "kernels/batch_passes.h"
#include "kernels/batch_step.h"
#include "kernels/convert.h"
#include "kernels/step.h"
#include "kernels/tile_gather.h"
#include "kernels/tile_step.h"

static const batch_kernel batch = {step_panel,     step_mixed,  wrap_plane, copy_plane,
                                   compare_planes, count_plane, fold_plane};

const life_kernel kernel_avx2 = {"avx2", LANES, 5e10,   2,       step,  pack,
                                 unpack, count, gather, advance, &batch};
