// The kernels that a rank may use, and the one that its plan has.
#pragma once

#include "life/plan/plan.h"

// The kernels that a request can name, fastest first.
enum { BOARD_KERNELS = KERNEL_KINDS + 1 };
const char *board_kernel_name(int kind);

// Fills in the rank's kernels: that of this name, or all that its CPU runs for NULL and "auto".
bool kernel_choose(const char *name, rank_facts *own, halolife_error *error);

// Gives what the back end's `open` does. On a CPU, it first compiles the rule into `program`, which
// the caller destroys even if this fails.
void *kernel_open_backend(const board_plan *plan, kernel_program **program, halolife_error *error);
