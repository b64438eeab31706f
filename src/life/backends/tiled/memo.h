// The results of windows that keep coming back, as in a stream of gliders or in an oscillator.
//
// A window is stored when its hash is seen a second time, and its result is used only if all its
// cells are equal. A memo that recalls little rests for a while, so chaos pays next to nothing.
#pragma once

#include "kernels/kernel.h"

enum { MEMO_RANK_BYTES = 1 << 20 };       // for the strips of a rank together
enum { MEMO_RECALLED = TILE_ALIVE << 1 }; // in an outcome that wasn't computed

// One that is all zero has no entries, and recalls nothing.
typedef struct {
    struct memo_entry *entries;
    uint32_t size;
    int tried, recalled; // in this round; the first is negative while it rests
} tile_memo;

// It stays without entries if there is no memory.
void memo_init(tile_memo *memo, int strips);
void memo_free(tile_memo *memo);

// As kernel->advance.
unsigned memo_advance(tile_memo *memo, const life_kernel *kernel, const kernel_routine *routine,
                      tile_cells *next, const tile_window *window, tile_pass *pass);
