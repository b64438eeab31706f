// What the AVX-512 files share. They need AVX-512F alone, which every AVX-512 CPU has.
#pragma once

#include "kernels/rule_gates.h"

#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

enum { LANES = 8 };
typedef uint64_t vec __attribute__((vector_size(8 * LANES), may_alias));
typedef struct {
    vec lo, hi;
} sum;

typedef rule_gates any_rule_table;

// Bit 4a + 2b + c of `table`, for every bit of the vectors. The instruction overwrites a.
#define GATE(a, b, c, table)                                                                       \
    ((vec)_mm512_ternarylogic_epi64((__m512i)(a), (__m512i)(b), (__m512i)(c), table))

// Keeps the compiler from merging the operation that gave v with another, or moving it past one.
#define HOLD(v) __asm__ volatile("" : "+v"(v))

// Compilers would rather load a vector again for each use, but loads are as scarce as logic here.
static inline vec load(const vec *p)
{
    vec v = *p;
    __asm__("" : "+v"(v));
    return v;
}

// The including file may define its own, and HAS_ADD3 first.
#ifndef HAS_ADD3
static inline sum add3(vec a, vec b, vec c)
{
    c = load(&c); // it is used twice
    vec lo = GATE(a, b, c, 0x96);
    return (sum){lo, GATE(c, b, lo, 0xd4)}; // the majority, without the a that lo replaced
}
#endif

static inline vec previous_segments(vec v, bool wraps)
{
    const __m512i moved = _mm512_alignr_epi64((__m512i)v, (__m512i)v, 7);
    const __m512i by = {1, 0, 0, 0, 0, 0, 0, 0};
    return (vec)(wraps ? _mm512_rolv_epi64(moved, by) : _mm512_sllv_epi64(moved, by));
}

static inline vec next_segments(vec v, bool wraps)
{
    const __m512i moved = _mm512_alignr_epi64((__m512i)v, (__m512i)v, 1);
    const __m512i by = {0, 0, 0, 0, 0, 0, 0, 1};
    return (vec)(wraps ? _mm512_rorv_epi64(moved, by) : _mm512_srlv_epi64(moved, by));
}

// All are right on any AVX-512 CPU. The last is for rules that have no circuit of their own.
kernel_step avx512_step, avx512_step_zen5, avx512_step_any_rule;
