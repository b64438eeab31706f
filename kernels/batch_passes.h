// Template: the functions of a batch_kernel that compute no generation. The including file defines
// vec and LANES, as for interpret.h.
#pragma once

#include "base/integer.h"
#include "kernels/batch_kernel.h"
#include "kernels/template.h"

INLINE vec *row_of(batch_plane plane, int y)
{
    return (vec *)plane.cells + y * plane.pitch;
}

INLINE vec vector_of(const batch_mask *mask)
{
    return *(const vec *)mask->words;
}

INLINE batch_mask mask_of(vec slots)
{
    batch_mask mask = {0};
    *(vec *)mask.words = slots;
    return mask;
}

// Gives the carry, and leaves the sum in the first.
INLINE vec add_three(vec *sum, vec b, vec c)
{
    const vec a = *sum, odd = a ^ b;
    *sum = odd ^ c;
    return (a & b) | (odd & c);
}

static void wrap_plane(batch_plane plane)
{
    for (int y = 0; y < plane.rows; y++) {
        vec *row = row_of(plane, y);
        row[-1] = row[plane.cols - 1];
        row[plane.cols] = row[0];
    }
    const size_t bytes = (plane.cols + 2) * sizeof(vec);
    memcpy(row_of(plane, -1) - 1, row_of(plane, plane.rows - 1) - 1, bytes);
    memcpy(row_of(plane, plane.rows) - 1, row_of(plane, 0) - 1, bytes);
}

static void copy_plane(batch_plane to, batch_plane from, const batch_mask *slots)
{
    const vec chosen = vector_of(slots);
    for (int y = 0; y < to.rows; y++) {
        vec *row = row_of(to, y);
        const vec *source = row_of(from, y);
#pragma GCC unroll 4
        for (int x = 0; x < to.cols; x++) row[x] ^= (row[x] ^ source[x]) & chosen;
    }
}

static batch_mask compare_planes(batch_plane a, batch_plane b)
{
    vec differing = {0};
    for (int y = 0; y < a.rows; y++) {
        const vec *first = row_of(a, y), *second = row_of(b, y);
        vec in_row = {0};
#pragma GCC unroll 4
        for (int x = 0; x < a.cols; x++) in_row |= first[x] ^ second[x];
        differing |= in_row;
    }
    return mask_of(differing);
}

// Four cells give a carry of weight 4. Carries wait for a second of their weight, as the bits of a
// counter do, so that each takes one adder on average.
static void count_plane(batch_plane plane, batch_mask digits[BATCH_COUNT_DIGITS])
{
    const vec none = {0};
    vec ones = none, twos = none, sums[BATCH_COUNT_DIGITS] = {0}, waiting[BATCH_COUNT_DIGITS];
    unsigned carries = 0;
    for (int y = 0; y < plane.rows; y++) {
        const vec *row = row_of(plane, y);
        for (int x = 0, left = plane.cols; left > 0; x += 4, left -= 4) {
            const vec first = add_three(&ones, row[x], left > 1 ? row[x + 1] : none);
            const vec second =
                add_three(&ones, left > 2 ? row[x + 2] : none, left > 3 ? row[x + 3] : none);
            vec carry = add_three(&twos, first, second);
            int digit = 2;
            for (unsigned n = carries++; n & 1; n >>= 1, digit++)
                carry = add_three(&sums[digit], waiting[digit], carry);
            waiting[digit] = carry;
        }
    }
    sums[0] = ones, sums[1] = twos;
    vec carry = none;
    for (int digit = 2; digit < BATCH_COUNT_DIGITS; digit++, carries >>= 1)
        carry = add_three(&sums[digit], carries & 1 ? waiting[digit] : none, carry);
    for (int digit = 0; digit < BATCH_COUNT_DIGITS; digit++) *(vec *)&digits[digit] = sums[digit];
}

static void fold_plane(batch_plane plane, batch_mask digits[BATCH_FOLD_DIGITS])
{
    vec sums[BATCH_FOLD_DIGITS] = {0};
    for (int y = 0, digit = 0; y < plane.rows; y++) {
        const vec *row = row_of(plane, y);
        for (int x = 0, part; x < plane.cols;
             x += part, digit = (digit + part) % BATCH_FOLD_DIGITS) {
            part = (int)min64(plane.cols - x, BATCH_FOLD_DIGITS - digit);
            vec *to = sums + digit;
            const vec *from = row + x;
#pragma GCC unroll 4
            for (ptrdiff_t i = 0; i < part; i++) to[i] ^= from[i];
        }
    }
    for (int digit = 0; digit < BATCH_FOLD_DIGITS; digit++) *(vec *)&digits[digit] = sums[digit];
}
