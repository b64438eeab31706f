// This needs AVX-512F alone, which every AVX-512 CPU has.
#include <immintrin.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LANES = 8 };
typedef uint64_t vec __attribute__((vector_size(8 * LANES), may_alias));

// A line's two sets of eight segments each fill `vectors` whole bytes of the plain row.
#define HAS_CUT_SEGMENTS
static inline void cut_segments(vec lines[32], const uint8_t *plain, int vectors)
{
    typedef uint32_t halves __attribute__((vector_size(sizeof(vec))));
    const halves lane = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7};
    const halves set = {0, 16, 0, 16, 0, 16, 0, 16, 0, 16, 0, 16, 0, 16, 0, 16};
    const halves start = lane * (uint32_t)vectors, index = set + start / 32, shift = start % 32;
    const __mmask16 wanted = (1 << (vectors + 3) / 4) - 1;
    for (int i = 0; i < 32; i++, plain += vectors) {
        __m512i sets[] = {_mm512_maskz_loadu_epi32(wanted, plain),
                          _mm512_maskz_loadu_epi32(wanted, plain + (ptrdiff_t)32 * vectors)};
        halves part[2];
        for (int k = 0; k < 2; k++) {
            halves x = (halves)_mm512_permutex2var_epi32(sets[0], (__m512i)(index + k), sets[1]);
            part[k] = ((x << 8 | x >> 24) & 0x00ff00ff) | ((x >> 8 | x << 24) & 0xff00ff00);
        }
        lines[i] = (vec)(part[0] << shift | part[1] >> 1 >> (31 - shift));
    }
}

static inline vec widen_bytes(const uint8_t *p)
{
    return (vec)_mm512_cvtepu8_epi64(_mm_loadl_epi64((const __m128i *)p));
}

static inline vec widen_words(const uint32_t *p)
{
    return (vec)_mm512_cvtepu32_epi64(_mm256_loadu_si256((const __m256i *)p));
}

static inline void narrow_row(uint8_t *left, uint32_t *core, uint8_t *right, vec rows)
{
    _mm_storel_epi64((__m128i *)left, _mm512_cvtepi64_epi8((__m512i)(rows >> 48)));
    _mm256_storeu_si256((__m256i *)core, _mm512_cvtepi64_epi32((__m512i)(rows >> 16)));
    _mm_storel_epi64((__m128i *)right, _mm512_cvtepi64_epi8((__m512i)(rows >> 8)));
}

static inline void transpose_lanes(vec m[LANES])
{
    __m512i pairs[LANES], fours[LANES];
    for (int i = 0; i < LANES; i += 2) {
        pairs[i / 2] = _mm512_unpacklo_epi64((__m512i)m[i], (__m512i)m[i + 1]);
        pairs[i / 2 + 4] = _mm512_unpackhi_epi64((__m512i)m[i], (__m512i)m[i + 1]);
    }
    for (int i = 0; i < LANES; i += 2) {
        fours[i / 2] = _mm512_shuffle_i64x2(pairs[i], pairs[i + 1], 0x88);
        fours[i / 2 + 4] = _mm512_shuffle_i64x2(pairs[i], pairs[i + 1], 0xdd);
    }
    for (int i = 0; i < LANES; i += 2) {
        m[i / 2] = (vec)_mm512_shuffle_i64x2(fours[i], fours[i + 1], 0x88);
        m[i / 2 + 4] = (vec)_mm512_shuffle_i64x2(fours[i], fours[i + 1], 0xdd);
    }
}

static inline bool any_bit(vec v)
{
    return _mm512_test_epi64_mask((__m512i)v, (__m512i)v);
}

#include "kernels/batch_passes.h"
#include "kernels/batch_step.h"
#include "kernels/convert.h"
#include "kernels/step.h"
#include "kernels/tile_gather.h"
#include "kernels/tile_step.h"

static const batch_kernel batch = {step_panel,     step_mixed,  wrap_plane, copy_plane,
                                   compare_planes, count_plane, fold_plane};

const life_kernel kernel_avx512 = {"avx512", LANES, 1.5e11, 3.3,     step,  pack,
                                   unpack,   count, gather, advance, &batch};
