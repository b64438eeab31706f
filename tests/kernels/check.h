// Checking a kernel against the reference. It needs no test library, so it also runs under qemu.
#pragma once

#include "kernels/program.h"

typedef struct {
    char text[200];
    int rule; // its number
} check_fault;

typedef struct {
    const life_kernel *kernel;
    life_rule rule;
    kernel_program *program;
} check_subject;

// Rules of every kind that the compiler tells apart.
enum { CHECK_RULES = 5 };
life_rule check_rule(int number);

// With all those rules. The target is as for program_create.
bool check_kernel(const life_kernel *kernel, const code_target *target, check_fault *fault);

bool check_program(const check_subject *subject, check_fault *fault);
bool check_tiles(const check_subject *subject, unsigned *seed, check_fault *fault);

// Every function of batch.h, with that rule, and for Conway's also with a rule for each slot.
bool check_batch(const life_kernel *kernel, const code_target *target, life_rule rule,
                 check_fault *fault);
