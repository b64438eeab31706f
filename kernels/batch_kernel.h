// The vector code of a batch: many small boards of one size, each in its own bit of every vector.
//
// Layout. A vector is one cell of all the boards, and a board's place in it is its slot. So a
// cell's neighbours are adjacent vectors, and no shift is needed. A plane is one state of the
// boards, with a border of one cell all round, so its width is the columns and two. Two planes
// take turns, and a third has notes of what changed. The three are interleaved row by row, because
// Arm's loads reach only 64 kB.
#pragma once

#include "kernels/kernel.h"

enum { BATCH_CHANGES = 2, BATCH_PLANES };

enum {
    BATCH_MAX_SLOTS = 64 * KERNEL_MAX_LANES,
    BATCH_MAX_COLS = 360,    // which keeps four rows within that reach
    BATCH_COUNT_DIGITS = 24, // so a board has under 2^24 cells
    BATCH_FOLD_DIGITS = 31,  // a prime, which shares no factor with the usual sizes
    BATCH_RULE_TERMS = 18,
};

// A bit for each slot, and so room for a vector of any kernel.
typedef struct {
    _Alignas(64) uint64_t words[KERNEL_MAX_LANES];
} batch_mask;

static inline bool mask_has(const batch_mask *mask, int slot)
{
    return mask->words[slot >> 6] >> (slot & 63) & 1;
}

static inline void mask_put(batch_mask *mask, int slot, bool bit)
{
    uint64_t *word = &mask->words[slot >> 6];
    *word = (*word & ~(UINT64_C(1) << (slot & 63))) | (uint64_t)bit << (slot & 63);
}

static inline batch_mask mask_without(batch_mask mask, batch_mask others)
{
    for (int i = 0; i < KERNEL_MAX_LANES; i++) mask.words[i] &= ~others.words[i];
    return mask;
}

static inline bool mask_any(const batch_mask *mask)
{
    uint64_t any = 0;
    for (int i = 0; i < KERNEL_MAX_LANES; i++) any |= mask->words[i];
    return any;
}

// The first slot of the mask from that one on, or -1.
static inline int mask_next(const batch_mask *mask, int slot)
{
    for (; slot < BATCH_MAX_SLOTS; slot = (slot | 63) + 1) {
        const uint64_t rest = mask->words[slot >> 6] >> (slot & 63);
        if (rest) return slot + __builtin_ctzll(rest);
    }
    return -1;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): a name that is declared can't have them
#define FOR_EACH_SLOT(slot, mask) for (int slot = -1; (slot = mask_next(mask, slot + 1)) >= 0;)

typedef struct {
    uint64_t *cells; // the top left one, within the border
    ptrdiff_t pitch; // in vectors
    int rows, cols;
} batch_plane;

// Only the steps read a plane's border.
struct batch_kernel {
    // Both steps overwrite the other plane, and give the slots in which that changed a cell.
    // The first takes `rows` of a panel. `above` is its first cell in the row before them.
    batch_mask (*step_panel)(const kernel_routine *routine, int plane, uint64_t *above, int rows);
    // The second takes a Life-like rule for each slot. With c for the centre and t for the four
    // bits of the nine cells' total, the next state is the exclusive or of these products: term i
    // of the first 16 with those of c, t0, t1 and t2 whose bits are set in i; term 16 with t3; and
    // term 17 with t3 and t0.
    batch_mask (*step_mixed)(batch_plane from, batch_plane to,
                             const batch_mask terms[BATCH_RULE_TERMS]);

    void (*wrap)(batch_plane plane); // fills in the border of tori
    void (*copy)(batch_plane to, batch_plane from, const batch_mask *slots);
    batch_mask (*compare)(batch_plane a, batch_plane b); // gives the slots that differ

    // These give a number for each slot, as its binary digits from the lowest: the live cells, and
    // a weak hash.
    void (*count)(batch_plane plane, batch_mask digits[BATCH_COUNT_DIGITS]);
    void (*fold)(batch_plane plane, batch_mask digits[BATCH_FOLD_DIGITS]);
};
