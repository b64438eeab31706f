// Needs AVX-512F alone, which every AVX-512 CPU has.
#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

enum { LANES = 8 };
typedef uint64_t vec __attribute__((vector_size(8 * LANES), may_alias));
typedef struct {
    vec lo, hi;
} sum;

// Bit 4a + 2b + c of `table`, for every bit of the vectors. The instruction overwrites a.
#define GATE(a, b, c, table)                                                                       \
    ((vec)_mm512_ternarylogic_epi64((__m512i)(a), (__m512i)(b), (__m512i)(c), table))

static inline vec mux(vec pick, vec one, vec zero)
{
    return GATE(zero, one, pick, 0xd8);
}

static inline sum add3(vec a, vec b, vec c)
{
    vec lo = GATE(a, b, c, 0x96);
    return (sum){lo, GATE(c, b, lo, 0xd4)}; // the majority, without the a that lo replaced
}

static inline vec previous_segments(vec v)
{
    return (vec)_mm512_alignr_epi64((__m512i)v, (__m512i)v, 7) << (vec){1, 0, 0, 0, 0, 0, 0, 0};
}

static inline vec next_segments(vec v)
{
    return (vec)_mm512_alignr_epi64((__m512i)v, (__m512i)v, 1) >> (vec){0, 0, 0, 0, 0, 0, 0, 1};
}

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

#include "kernels/convert.h"
#include "kernels/step.h"

INLINE vec conway(sum a, sum b, sum c, vec cell, const rule_table *table)
{
    (void)table;
    vec g0 = GATE(b.hi, c.lo, c.hi, 0x4c), g1 = GATE(b.lo, c.hi, g0, 0x6c);
    vec g2 = GATE(b.hi, c.hi, g1, 0xe4), g3 = GATE(b.lo, c.lo, g0, 0x7c);
    return GATE(cell, GATE(a.hi, g2, GATE(a.lo, cell, g3, 0xda), 0x2a), GATE(b.hi, a.hi, g1, 0x96),
                0x98);
}

static void step(uint64_t *rows, ptrdiff_t pitch, int64_t count, int vectors, kernel_rule rule)
{
    if (is_rule(rule, 1 << 3, 1 << 2 | 1 << 3))
        step_rows(rows, pitch, count, vectors, conway, NULL);
    else
        step_any_rule(rows, pitch, count, vectors, rule);
}

const life_kernel kernel_avx512 = {"avx512", LANES, 1.5e11, step, pack, unpack, count};
