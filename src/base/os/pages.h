// Large blocks of zeroed memory that are taken up and given back page by page.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Takes only address space; NULL if there is none. The block is one of so many `blocks`, and may
// be filled at so many `fronts` before pages_touch.
void *pages_map(size_t bytes, int fronts, int blocks);
void *pages_map_sparse(size_t bytes); // likewise, for one that may stay mostly untouched
void pages_unmap(void *block, size_t bytes);

// The most that filling that many blocks, of that many bytes in all, takes up ahead of time.
double pages_filling_bytes(double bytes, int blocks);

// Takes up the rest of the memory, on the calling thread's NUMA node. Keeps what is `filled` in.
void pages_touch(void *block, size_t bytes, bool filled);

// Gives back the pages that lie wholly between two addresses.
void pages_drop(void *begin, void *end);

// Copies, and drops the source's pages as it goes.
void pages_move(void *to, void *from, size_t bytes);
