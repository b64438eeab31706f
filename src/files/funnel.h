// A text of any length that the ranks make in turn, and that rank 0 alone writes to a file.
#pragma once

#include "base/mpi/ranks.h"

#include <stddef.h>

typedef struct text_funnel text_funnel;

// Makes this rank's part through funnel_put. False if it runs out of memory.
typedef bool funnel_source(text_funnel *funnel, const void *context);
void funnel_put(text_funnel *funnel, const char *text, size_t size);

// Collective. Replaces the file, as replace.h does.
bool funnel_write(MPI_Comm comm, const char *path, funnel_source *source, const void *context,
                  halolife_error *error);
