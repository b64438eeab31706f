// The checks of a kernel, and the trial before a run, notice what is wrong. main.c runs the checks.
#include "tests/kernels/check.h"

#include <criterion/criterion.h>

TestSuite(kernels, .timeout = 240);

static void step_with_a_flaw(const kernel_routine *routine, int64_t generation, uint64_t *rows,
                             ptrdiff_t pitch, int64_t count)
{
    kernel_portable.step(routine, generation, rows, pitch, count);
    if (routine->shape.vectors == 31) rows[0] ^= 1;
}

static void step_in_one_direction(const kernel_routine *routine, int64_t generation, uint64_t *rows,
                                  ptrdiff_t pitch, int64_t count)
{
    if (pitch > 0) kernel_portable.step(routine, generation, rows, pitch, count);
}

static void step_in_one_phase(const kernel_routine *routine, int64_t generation, uint64_t *rows,
                              ptrdiff_t pitch, int64_t count)
{
    kernel_portable.step(routine, generation & ~1, rows, pitch, count);
}

static unsigned advance_with_a_flaw(const kernel_routine *routine, tile_cells *next,
                                    const tile_window *window, tile_pass *pass)
{
    const unsigned outcome = kernel_portable.advance(routine, next, window, pass);
    next->core[40] ^= 1;
    return outcome;
}

Test(kernels, the_check_notices_one_wrong_cell)
{
    life_kernel flawed = kernel_portable;
    flawed.step = step_with_a_flaw;
    halolife_error error;
    check_subject subject = {&flawed, RULE_CONWAY,
                             program_create(&kernel_portable, NULL, RULE_CONWAY, &error)};
    check_fault fault;
    cr_assert_not(check_program(&subject, &fault));
    cr_expect(strstr(fault.text, "step is wrong with 31 vectors"), "%s", fault.text);
    program_destroy(subject.program);
}

Test(kernels, the_trial_refuses_a_wrong_routine)
{
    kernel_step *const steps[] = {step_with_a_flaw, step_in_one_direction, step_in_one_phase,
                                  kernel_portable.step};
    for (int i = 0; i < 4; i++) {
        life_kernel flawed = kernel_portable;
        flawed.step = steps[i];
        if (i == 3) flawed.advance = advance_with_a_flaw;
        halolife_error error = {HALOLIFE_OK};
        kernel_program *program = program_create(&flawed, NULL, check_rule(1), &error);
        const bool rows = program_for_rows(program, (kernel_shape){31, true, {-1}}, &error);
        cr_expect_eq(rows, i == 3);
        cr_expect_eq(program_for_tiles(program, &error) != NULL, i != 3);
        cr_expect(strstr(error.message, "other cells than the reference"), "%s", error.message);
        program_destroy(program);
    }
}
