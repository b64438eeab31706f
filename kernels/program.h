// A rule compiled for a kernel: its circuits, and the routines that run them.
//
// A routine is machine code, written into memory that is then made executable and no longer
// writable. Where the system forbids that, or the kernel has no instruction set, the routine runs a
// circuit in C. Each must agree with the reference on random cells before anyone gets it.
#pragma once

#include "kernels/kernel.h"

typedef struct kernel_program kernel_program;

#define CIRCUIT_NATIVE "native"
#define CIRCUIT_IN_C "portable"
#define CIRCUIT_NONE "reference"

// How a rule is computed.
typedef struct {
    double operations; // for a vector, on average over two generations
    char code[16];     // one of the words above, or a device's own
    bool forbidden;    // it would be machine code if the system allowed that
} circuit_use;

// The target is kernel_target's, or another that this CPU runs, or NULL for C. NULL if it fails.
kernel_program *program_create(const life_kernel *kernel, const code_target *target, life_rule rule,
                               halolife_error *error);
void program_destroy(kernel_program *program); // with its routines; takes NULL

circuit_use program_describe(const kernel_program *program);

// For kernel_step or a batch, and for kernel_advance, or NULL if it fails. Each is compiled at the
// first call, so calls must not run at once.
const kernel_routine *program_for_rows(kernel_program *program, kernel_shape shape,
                                       halolife_error *error);
const kernel_routine *program_for_tiles(kernel_program *program, halolife_error *error);
