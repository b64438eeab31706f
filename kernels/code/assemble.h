// From a flow to the bytes of a routine.
#pragma once

#include "kernels/code/target.h"

// Appends the routine's constants and code to a buffer that begins at a multiple of 64 bytes. Gives
// the place at which to call it, or -1 if memory runs out.
int64_t assemble_routine(code_buffer *code, const code_flow *flow, const code_target *target);
