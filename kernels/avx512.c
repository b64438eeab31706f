// Needs AVX-512F alone, which every AVX-512 CPU has.
#include "kernels/rule_gates.h"

#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

enum { LANES = 8 };
typedef uint64_t vec __attribute__((vector_size(8 * LANES), may_alias));
typedef struct {
    vec lo, hi;
} sum;

typedef rule_gates rule_table;

// Bit 4a + 2b + c of `table`, for every bit of the vectors. The instruction overwrites a.
#define GATE(a, b, c, table)                                                                       \
    ((vec)_mm512_ternarylogic_epi64((__m512i)(a), (__m512i)(b), (__m512i)(c), table))

// Compilers would rather load a vector again for each use, but loads are as scarce as logic here.
static inline vec load(const vec *p)
{
    vec v = *p;
    __asm__("" : "+v"(v));
    return v;
}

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

#include "kernels/convert.h"
#include "kernels/step.h"
#include "kernels/three_input.h"
#include "kernels/tile_step.h"

// GATE for a table that is known only at run time. The instruction has its table built in, so this
// jumps to the right one of 256. The jump is always the same, and costs less than further logic.
INLINE cell_pair chosen_gate(cell_pair x, cell_pair y, cell_pair z, uint8_t table)
{
#define CASE1(n)                                                                                   \
    case n:                                                                                        \
        return (cell_pair){GATE(x.b, y.b, z.b, n), GATE(x.c, y.c, z.c, n)};
#define CASE4(n) CASE1(4 * (n)) CASE1(4 * (n) + 1) CASE1(4 * (n) + 2) CASE1(4 * (n) + 3)
#define CASE16(n) CASE4(4 * (n)) CASE4(4 * (n) + 1) CASE4(4 * (n) + 2) CASE4(4 * (n) + 3)
#define CASE64(n) CASE16(4 * (n)) CASE16(4 * (n) + 1) CASE16(4 * (n) + 2) CASE16(4 * (n) + 3)
    switch (table) {
        CASE64(0) CASE64(1) CASE64(2) CASE64(3)
    }
    __builtin_unreachable();
}

INLINE cell_pair any_rule(column a, column b, column c, column d, const rule_table *table)
{
    // A block's total, centre included, is ones.lo + 2 * (ones.hi + twos.lo + 2 * twos.hi).
    sum ones_b = add3(a.lo, c.lo, b.lo), twos_b = add3(a.hi, c.hi, b.hi);
    sum ones_c = add3(b.lo, c.lo, d.lo), twos_c = add3(b.hi, c.hi, d.hi);
    cell_pair cell = {b.cell, c.cell}, odd = {ones_b.lo, ones_c.lo}, high = {twos_b.hi, twos_c.hi};
    cell_pair ends = chosen_gate(high, odd, cell, table->zero_or_four);
    cell_pair two = chosen_gate(high, odd, cell, table->two);
    cell_pair sides = chosen_gate(high, odd, cell, table->one_or_three);
    return (cell_pair){
        mux(ones_b.hi ^ twos_b.lo, sides.b, mux(ones_b.hi ^ twos_b.hi, two.b, ends.b)),
        mux(ones_c.hi ^ twos_c.lo, sides.c, mux(ones_c.hi ^ twos_c.hi, two.c, ends.c))};
}

static void step_any_rule(uint64_t *rows, ptrdiff_t pitch, int64_t count, int vectors,
                          kernel_rule rule)
{
    const rule_table table = rule_gates_of(rule);
    step_rows(rows, pitch, count, vectors, any_rule, &table);
}

static void step(uint64_t *rows, ptrdiff_t pitch, int64_t count, int vectors, kernel_rule rule)
{
    if (kernel_is_rule(rule, KERNEL_CONWAY))
        step_rows_by_length(rows, pitch, count, vectors, conway);
    else if (kernel_is_rule(rule, KERNEL_HIGHLIFE))
        step_rows(rows, pitch, count, vectors, highlife, NULL);
    else if (kernel_is_rule(rule, KERNEL_DAY_AND_NIGHT))
        step_rows(rows, pitch, count, vectors, day_and_night, NULL);
    else
        step_any_rule(rows, pitch, count, vectors, rule);
}

static unsigned advance(tile_cells *next, const tile_window *window, tile_pass *pass,
                        kernel_rule rule)
{
    if (kernel_is_rule(rule, KERNEL_CONWAY)) return advance_tile(next, window, pass, conway, NULL);
    if (kernel_is_rule(rule, KERNEL_HIGHLIFE))
        return advance_tile(next, window, pass, highlife, NULL);
    if (kernel_is_rule(rule, KERNEL_DAY_AND_NIGHT))
        return advance_tile(next, window, pass, day_and_night, NULL);
    const rule_table table = rule_gates_of(rule);
    return advance_tile(next, window, pass, any_rule, &table);
}

const life_kernel kernel_avx512 = {"avx512", LANES,  1.5e11, 3.3,    step,
                                   pack,     unpack, count,  gather, advance};
