// A batch against the reference, cell by cell and slot by slot.
#include "kernels/batch.h"
#include "kernels/reference.h"
#include "tests/kernels/check.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_CELLS = 3 * BATCH_MAX_COLS, GENERATIONS = 3 };

typedef struct {
    kernel_batch *batch;
    batch_size size;
    int slots;
    size_t cells; // of a board
    rule_table tables[BATCH_MAX_SLOTS];
    uint8_t states[GENERATIONS + 1][BATCH_MAX_SLOTS * MOST_CELLS],
        got[BATCH_MAX_SLOTS * MOST_CELLS];
} batch_trial;

static void step_board(uint8_t *next, const uint8_t *cells, batch_size size,
                       const rule_table *table)
{
    for (int y = 0; y < size.rows; y++, next += size.cols) {
        uint8_t lines[3][BATCH_MAX_COLS + 2] = {0};
        for (int k = 0; k < 3; k++) {
            const int row = y + k - 1;
            if (!size.torus && (row < 0 || row == size.rows)) continue;
            memcpy(lines[k] + 1, cells + (size_t)((row + size.rows) % size.rows) * size.cols,
                   size.cols);
            if (size.torus)
                lines[k][0] = lines[k][size.cols], lines[k][size.cols + 1] = lines[k][1];
        }
        reference_row(next, lines[0] + 1, lines[1] + 1, lines[2] + 1, size.cols, table);
    }
}

static bool differ(const batch_trial *t, int slot, int first, int second)
{
    const size_t at = slot * t->cells;
    return memcmp(t->states[first] + at, t->states[second] + at, t->cells) != 0;
}

// Gives the name of what is wrong, or NULL.
static const char *check_generation(batch_trial *t, int generation, const batch_mask *all)
{
    uint8_t *wanted = t->states[generation];
    for (int slot = 0; slot < t->slots; slot++)
        step_board(wanted + slot * t->cells, t->states[generation - 1] + slot * t->cells, t->size,
                   &t->tables[slot]);
    const batch_mask changed = batch_step(t->batch);
    const batch_mask unlike = batch_compare(t->batch, PLANE_SAVED);
    uint32_t counts[BATCH_MAX_SLOTS];
    batch_count(t->batch, all, counts);
    batch_get_cells(t->batch, t->got, t->slots);
    if (memcmp(t->got, wanted, t->slots * t->cells) != 0) return "cells";
    for (int slot = 0; slot < t->slots; slot++) {
        for (size_t i = 0; i < t->cells; i++) counts[slot] -= wanted[slot * t->cells + i];
        if (counts[slot]) return "count";
        if (mask_has(&unlike, slot) != differ(t, slot, generation, 0)) return "comparison";
        if (generation > 1 &&
            mask_has(&changed, slot) != differ(t, slot, generation, generation - 2))
            return "changes";
    }
    return NULL;
}

static const char *check_trial(batch_trial *t, unsigned *seed)
{
    batch_mask all = {0}, some = {0};
    for (int slot = 0; slot < t->slots; slot++) {
        mask_put(&all, slot, true);
        mask_put(&some, slot, slot % 3);
        const int sparseness = 2 + slot % 4 * slot % 64; // some boards die out
        for (size_t i = 0; i < t->cells; i++)
            t->states[0][slot * t->cells + i] = (rand_r(seed) >> 8) % sparseness == 0;
    }
    uint32_t before[BATCH_MAX_SLOTS], after[BATCH_MAX_SLOTS];
    batch_set_cells(t->batch, t->states[0], t->slots);
    batch_hash(t->batch, &all, before);
    batch_copy(t->batch, PLANE_SAVED, PLANE_NOW, &all);
    for (int generation = 1; generation <= GENERATIONS; generation++) {
        const char *wrong = check_generation(t, generation, &all);
        if (wrong) return wrong;
    }
    batch_copy(t->batch, PLANE_BASE, PLANE_SAVED, &all);
    batch_copy(t->batch, PLANE_NOW, PLANE_BASE, &some);
    batch_get_cells(t->batch, t->got, t->slots);
    batch_hash(t->batch, &all, after);
    for (int slot = 0; slot < t->slots; slot++) {
        const bool restored = mask_has(&some, slot);
        const size_t at = slot * t->cells;
        if (memcmp(t->got + at, t->states[restored ? 0 : GENERATIONS] + at, t->cells) != 0)
            return "copy";
        if (restored && before[slot] != after[slot]) return "hash";
    }
    return NULL;
}

static bool check_size(const life_kernel *kernel, const code_target *target, batch_size size,
                       const life_rule *rule, check_fault *fault)
{
    static batch_trial trial;
    batch_trial *t = &trial;
    unsigned seed = size.cols;
    halolife_error error;
    t->batch = batch_create(kernel, target, size, rule, &error);
    t->size = size, t->slots = 64 * kernel->lanes, t->cells = (size_t)size.rows * size.cols;
    for (int slot = 0; t->batch && slot < t->slots; slot++) {
        const unsigned birth = rand_r(&seed) >> 8 & 511, survival = rand_r(&seed) >> 8 & 511;
        t->tables[slot] = rule ? rule->table : table_of_counts(birth, survival);
        if (!rule) batch_set_terms(t->batch, slot, batch_terms(birth, survival));
    }
    const char *wrong = t->batch ? check_trial(t, &seed) : error.message;
    if (wrong)
        snprintf(fault->text, sizeof fault->text, "a%s batch of %d x %d: %.100s",
                 rule ? "" : " mixed", size.rows, size.cols, wrong);
    batch_destroy(t->batch);
    return !wrong;
}

bool check_batch(const life_kernel *kernel, const code_target *target, life_rule rule,
                 check_fault *fault)
{
    const batch_size sizes[] = {{5, 35, true}, {1, 1, true}, {2, 6}, {3, BATCH_MAX_COLS}};
    const bool all = rule_is_conway(rule);
    bool right = true;
    for (size_t i = 0; i < (all ? sizeof sizes / sizeof *sizes : 1); i++)
        right = right && check_size(kernel, target, sizes[i], &rule, fault) &&
                (!all || i == 3 || check_size(kernel, target, sizes[i], NULL, fault));
    return right;
}
