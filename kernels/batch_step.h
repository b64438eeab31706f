// Template: the steps of a batch_kernel. The including file defines vec and LANES, as for
// interpret.h.
#pragma once

#include "kernels/batch_passes.h"
#include "kernels/interpret.h"

static vec step_panel_in_c(const kernel_routine *routine, int plane, vec *above, int rows)
{
    const kernel_shape shape = routine->shape;
    const ptrdiff_t width = shape.batch_width, pitch = BATCH_PLANES * width;
    const uint64_t inversion = -(uint64_t)shape.inverts;
    vec changed = {0}, next[KERNEL_MAX_VECTORS];
    for (; rows > 0; rows--, above += pitch) {
        column_line line;
        line.count = shape.vectors, line.next = next;
        for (int s = 0; s < COLUMN_CELLS; s++) {
            const vec *cells = line.cells[s] = above + s * pitch;
            line.before[s] = cells[-1], line.beyond[s] = cells[shape.vectors];
        }
        run_line(&routine->phases[plane], &line);
        vec *to = above + pitch + (plane ? -width : width);
        for (int x = 0; x < shape.vectors; x++) {
            changed |= to[x] ^ next[x] ^ inversion;
            to[x] = next[x] ^ inversion;
        }
    }
    return changed;
}

// Each round of the machine code notes its changes in its first row.
static batch_mask step_panel(const kernel_routine *routine, int plane, uint64_t *above, int rows)
{
    machine_code *const *code = routine->phases[plane].code;
    if (!code[CODE_DOWN]) return mask_of(step_panel_in_c(routine, plane, (vec *)above, rows));
    const ptrdiff_t width = routine->shape.batch_width, pitch = BATCH_PLANES * width;
    const int paired = code[CODE_TWICE] ? rows - rows % 2 : 0;
    if (paired > 0) code[CODE_TWICE](above, paired / 2);
    if (rows > paired) code[CODE_DOWN](above + paired * pitch * LANES, rows - paired);
    const vec *notes = (vec *)above + pitch + (BATCH_CHANGES - plane) * width;
    vec changed = {0};
    for (int y = 0; y < rows; y += y < paired ? 2 : 1) changed |= notes[y * pitch];
    return mask_of(changed);
}

typedef struct {
    vec ones, twos;
} column_sum;

INLINE column_sum sum_column(const vec *centre, ptrdiff_t pitch)
{
    column_sum sum = {centre[-pitch]};
    sum.twos = add_three(&sum.ones, centre[0], centre[pitch]);
    return sum;
}

// `shared` is the bits of the sum of two of the cell's columns, and `third` is the other column.
INLINE vec next_by_terms(vec centre, const vec shared[3], column_sum third, const batch_mask *terms)
{
    const vec t0 = shared[0] ^ third.ones;
    vec t1 = shared[1];
    const vec carry = add_three(&t1, third.twos, shared[0] & third.ones);
    const vec factors[] = {centre, t0, t1, shared[2] ^ carry}, t3 = shared[2] & carry;

    // Horner's scheme, depth first, so that few parts are needed at once.
    vec parts[5];
    UNROLLED
    for (int i = 0; i < 16; i++) {
        vec part = vector_of(&terms[i]);
        int level = 0;
        UNROLLED
        for (; i >> level & 1; level++) part = parts[level] ^ (factors[level] & part);
        parts[level] = part;
    }
    return parts[4] ^ (t3 & (vector_of(&terms[16]) ^ (t0 & vector_of(&terms[17]))));
}

static batch_mask step_mixed(batch_plane from, batch_plane to,
                             const batch_mask terms[BATCH_RULE_TERMS])
{
    vec changed = {0};
    for (int y = 0; y < from.rows; y++) {
        const vec *row = row_of(from, y);
        vec *next = row_of(to, y);
        column_sum left = sum_column(row - 1, from.pitch), first = sum_column(row, from.pitch);
        for (int x = 0; x < from.cols; x += 2) {
            const column_sum second = sum_column(row + x + 1, from.pitch);
            vec shared[3] = {first.ones ^ second.ones, first.twos};
            shared[2] = add_three(&shared[1], second.twos, first.ones & second.ones);
            vec cell = next_by_terms(row[x], shared, left, terms);
            changed |= next[x] ^ cell;
            next[x] = cell;
            if (x + 1 == from.cols) break;

            left = second, first = sum_column(row + x + 2, from.pitch);
            cell = next_by_terms(row[x + 1], shared, first, terms);
            changed |= next[x + 1] ^ cell;
            next[x + 1] = cell;
        }
    }
    return mask_of(changed);
}
