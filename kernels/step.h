// Template: kernel_step. The including file defines vec and LANES, as for interpret.h.
#pragma once

#include "kernels/interpret.h"

static void step_in_c(const kernel_phase *phase, kernel_shape shape, uint64_t *rows,
                      ptrdiff_t pitch, int64_t count)
{
    for (; count > 0; count--, rows += pitch) {
        column_line line;
        line.count = shape.vectors, line.next = (vec *)rows;
        for (int s = 0; s < COLUMN_CELLS; s++) {
            const vec *cells = line.cells[s] = (vec *)(rows + (pitch > 0 ? s : 2 - s) * pitch);
            const vec first = cells[0], last = cells[shape.vectors - 1];
            const uint64_t left = last[LANES - 1], right = first[0];
            line.before[s] = from_lane_before(last, left << 1 | (shape.wraps ? left >> 63 : 0));
            line.beyond[s] = from_lane_after(first, right >> 1 | (shape.wraps ? right << 63 : 0));
        }
        run_line(phase, &line);
        if (shape.wall.word >= 0) rows[shape.wall.word] &= ~(UINT64_C(1) << shape.wall.bit);
    }
}

static void step(const kernel_routine *routine, int64_t generation, uint64_t *rows, ptrdiff_t pitch,
                 int64_t count)
{
    const kernel_phase *phase = &routine->phases[generation & 1];
    machine_code *const *code = &phase->code[pitch > 0 ? CODE_DOWN : CODE_UP];
    if (!code[0]) {
        step_in_c(phase, routine->shape, rows, pitch, count);
        return;
    }
    const int64_t pairs = code[CODE_TWICE] ? count / 2 : 0;
    if (pairs > 0) code[CODE_TWICE](rows, pairs);
    if (count > 2 * pairs) code[0](rows + 2 * pairs * pitch, count - 2 * pairs);
}
