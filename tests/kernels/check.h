// Compares a kernel with the reference. It needs only the C library, so that it can be built for
// another architecture and run under qemu.
#pragma once

#include "kernels/kernel.h"

typedef struct {
    char text[128];
} check_fault;

// False if the kernel is wrong, with its first fault. One that strays from its rows crashes.
bool check_kernel(const life_kernel *kernel, check_fault *fault);

// The part of that which is for its tiles.
bool check_tile_kernel(const life_kernel *kernel, check_fault *fault);
