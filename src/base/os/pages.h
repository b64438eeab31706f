// Large blocks of zeroed memory, whose pages become resident and are released one by one.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Reserves address space only, and returns NULL if there is none. The block is one of `blocks` like
// it, and is written at up to `fronts` places at once before pages_touch.
void *pages_map(size_t bytes, int fronts, int blocks);
void *pages_map_sparse(size_t bytes); // likewise, for one that may stay mostly untouched
void pages_unmap(void *block, size_t bytes);

// The most memory that is resident but not yet written while such blocks, of `bytes` in all, fill.
double pages_filling_bytes(double bytes, int blocks);

// Makes the whole block resident, on the calling thread's NUMA node, and keeps its contents. If it
// was partly `filled` already, its small pages are merged into huge ones.
void pages_touch(void *block, size_t bytes, bool filled);

// Releases the pages that lie wholly between two addresses.
void pages_drop(void *begin, void *end);

// Copies, and releases the source's pages as it goes.
void pages_move(void *to, void *from, size_t bytes);
