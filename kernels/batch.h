// Many small boards of one size that advance together, a board in each slot. Cells are the true
// ones, also with B0. See batch_kernel.h for the layout.
#pragma once

#include "kernels/batch_kernel.h"
#include "kernels/program.h"

typedef struct kernel_batch kernel_batch;

// The boards as they are now, and two planes for the caller's copies.
typedef enum { PLANE_NOW, PLANE_SAVED, PLANE_BASE } batch_plane_name;

typedef struct {
    int rows, cols; // at most BATCH_MAX_COLS, and under 2^BATCH_COUNT_DIGITS cells
    bool torus;
} batch_size;

int64_t batch_bytes(const life_kernel *kernel, batch_size size);

// All slots follow the rule. If that is NULL, each has a Life-like one of its own, which takes
// about three times as long but needs no circuit. The target is as for program_create. NULL if it
// fails.
kernel_batch *batch_create(const life_kernel *kernel, const code_target *target, batch_size size,
                           const life_rule *rule, halolife_error *error);
void batch_destroy(kernel_batch *batch); // takes NULL

int batch_slots(const kernel_batch *batch);

// A Life-like rule in the form that a slot takes. Bit n of a count is for n live neighbours.
uint32_t batch_terms(unsigned birth, unsigned survival);
void batch_set_terms(kernel_batch *batch, int slot, uint32_t terms);

// A plain row, padded to whole words.
void batch_set_row(kernel_batch *batch, int slot, int row, const uint8_t *plain);

// The first `count` slots, as one board after another with a byte of 0 or 1 for each cell.
void batch_set_cells(kernel_batch *batch, const uint8_t *cells, int count);
void batch_get_cells(const kernel_batch *batch, uint8_t *cells, int count);

// One generation. Gives the slots that then differ from what they were two generations before.
batch_mask batch_step(kernel_batch *batch);

void batch_copy(kernel_batch *batch, batch_plane_name to, batch_plane_name from,
                const batch_mask *slots);
batch_mask batch_compare(const kernel_batch *batch, batch_plane_name with); // those that differ

// These fill in the given slots' values: the live cells, and a weak hash of the board.
void batch_count(const kernel_batch *batch, const batch_mask *slots, uint32_t *values);
void batch_hash(const kernel_batch *batch, const batch_mask *slots, uint32_t *values);
