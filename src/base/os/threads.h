// The stacks of threads. Each counts in full against ulimit -v and -d, however little is used.
#pragma once

#include <stdbool.h>

// Raises the process's default stack for new threads to the usual 8 MB, for users' code. glibc
// takes that default from ulimit -s, but makes it 2 MB if that is unlimited.
void threads_raise_default_stack(void);

double threads_default_stack_bytes(void);
double threads_openmp_stack_bytes(void); // which OMP_STACKSIZE sets

// Whether OpenMP's threads call malloc as they start, as those of LLVM's runtime do.
bool threads_allocate_at_start(void);
