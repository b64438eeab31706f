// A batch whose slots are refilled as their soups end. Each soup has its own age, and all that
// need the same pass over the cells in a generation share it.
#include "ensemble/runner.h"

#include "base/integer.h"
#include "kernels/batch.h"
#include "life/soup.h"

#include <stdlib.h>

enum { WHEEL = 128 };

typedef struct {
    soup_task task;
    int64_t origin; // the batch's generation at which its age was 0
    cycle_search search;
} batch_slot;

typedef struct {
    soup_runner base;
    kernel_batch *batch;
    batch_size size;
    bool mixed;
    cycle_limits limits;
    int64_t now; // the batch's generation; a multiple of the stride between calls

    batch_mask free, fresh; // the second have been loaded, and not advanced
    batch_mask seeking, sampling;
    batch_mask watched;      // for a period of 1 or 2
    batch_mask wheel[WHEEL]; // has each slot at the remainder of its next visit
    uint32_t populations[BATCH_MAX_SLOTS], hashes[BATCH_MAX_SLOTS];
    batch_slot slots[];
} shared_runner;

static void load_soup(shared_runner *self, int slot)
{
    const soup_task *task = &self->slots[slot].task;
    const soup_source soup = soup_prepare(task->seed, task->density);
    uint8_t plain[BATCH_MAX_COLS / 8 + 8];
    for (int row = 0; row < self->size.rows; row++) {
        soup_row(plain, soup, row, self->size.cols);
        batch_set_row(self->batch, slot, row, plain);
    }
    self->slots[slot].origin = self->now;
}

static batch_mask *place_on_wheel(shared_runner *self, int slot)
{
    const batch_slot *it = &self->slots[slot];
    return &self->wheel[(it->origin + it->search.due) & (WHEEL - 1)];
}

// After each change of a slot's search.
static void follow_search(shared_runner *self, int slot)
{
    const batch_slot *it = &self->slots[slot];
    const cycle_phase phase = it->search.phase;
    if (phase != CYCLE_SEEK) {
        mask_put(&self->seeking, slot, false);
        mask_put(&self->sampling, slot, false);
        if (phase != CYCLE_PROBE) mask_put(&self->watched, slot, false);
    }
    if (phase != CYCLE_DONE) {
        mask_put(place_on_wheel(self, slot), slot, true);
        return;
    }
    *it->task.outcome = it->search.outcome;
    --*it->task.pending;
    mask_put(&self->free, slot, true);
    self->base.room++, self->base.busy--;
}

static bool add(soup_runner *base, const soup_task *task, halolife_error *error)
{
    (void)error;
    shared_runner *self = (shared_runner *)base;
    const int slot = mask_next(&self->free, 0);
    mask_put(&self->free, slot, false);
    base->room--, base->busy++;
    self->slots[slot].task = *task;
    if (self->mixed) batch_set_terms(self->batch, slot, task->terms);
    load_soup(self, slot);
    cycle_begin(&self->slots[slot].search, &self->limits, task->tally);
    mask_put(&self->fresh, slot, true);
    mask_put(&self->seeking, slot, true);
    mask_put(&self->watched, slot, true);
    mask_put(&self->sampling, slot, task->tally.samples != NULL);
    follow_search(self, slot);
    return true;
}

static void sample(shared_runner *self, const batch_mask *slots)
{
    batch_count(self->batch, slots, self->populations);
    FOR_EACH_SLOT (slot, slots) {
        const batch_slot *it = &self->slots[slot];
        tally_add(it->task.tally, self->now - it->origin, self->populations[slot]);
    }
}

static void note(shared_runner *self, batch_mask slots, void (*tell)(cycle_search *, int64_t))
{
    FOR_EACH_SLOT (slot, &slots) {
        mask_put(place_on_wheel(self, slot), slot, false);
        tell(&self->slots[slot].search, self->now - self->slots[slot].origin);
        follow_search(self, slot);
    }
}

// Gives whether any was due, since a visit may ask for another at once.
static bool visit_those_due(shared_runner *self)
{
    batch_mask *place = &self->wheel[self->now & (WHEEL - 1)];
    batch_mask due = {0}, counted = {0}, hashed = {0};
    unsigned wanted = 0;
    FOR_EACH_SLOT (slot, place) {
        const batch_slot *it = &self->slots[slot];
        if (it->origin + it->search.due != self->now) continue;
        mask_put(&due, slot, true);
        mask_put(&counted, slot, it->search.wants & WANTS_POPULATION);
        mask_put(&hashed, slot, it->search.wants & WANTS_HASH);
        wanted |= it->search.wants;
    }
    if (!mask_any(&due)) return false;
    *place = mask_without(*place, due);
    const batch_mask differing =
        wanted & WANTS_MATCH ? batch_compare(self->batch, PLANE_SAVED) : due;
    batch_count(self->batch, &counted, self->populations);
    batch_hash(self->batch, &hashed, self->hashes);

    batch_mask kept = {0}, restored = {0}, saved = {0};
    FOR_EACH_SLOT (slot, &due) {
        batch_slot *it = &self->slots[slot];
        const unsigned actions =
            cycle_visit(&it->search, (cycle_view){!mask_has(&differing, slot),
                                                  self->populations[slot], self->hashes[slot]});
        if (actions & DO_KEEP) mask_put(&kept, slot, true);
        if (actions & DO_RELOAD) load_soup(self, slot);
        if (actions & DO_RESTORE) mask_put(&restored, slot, true);
        if (actions & DO_RESTORE) it->origin = self->now - it->search.base_at;
        if (actions & DO_SAVE) mask_put(&saved, slot, true);
        follow_search(self, slot);
    }
    batch_copy(self->batch, PLANE_BASE, PLANE_SAVED, &kept);
    batch_copy(self->batch, PLANE_NOW, PLANE_BASE, &restored);
    batch_copy(self->batch, PLANE_SAVED, PLANE_NOW, &saved);
    return true;
}

// One stride. A fresh slot's first step overwrites another soup's board, and so tells nothing.
static bool advance(soup_runner *base, halolife_error *error)
{
    (void)error;
    shared_runner *self = (shared_runner *)base;
    if (mask_any(&self->sampling)) sample(self, &self->fresh);
    while (visit_those_due(self)) {
    }
    for (int64_t left = self->limits.stride; left > 0 && base->busy; left--) {
        const batch_mask changed = batch_step(self->batch);
        self->now++;
        if (mask_any(&self->sampling)) sample(self, &self->sampling);
        note(self, mask_without(mask_without(self->watched, changed), self->fresh),
             cycle_note_repeat);
        self->fresh = (batch_mask){0};
        if (left == 1 && mask_any(&self->seeking))
            note(self, mask_without(self->seeking, batch_compare(self->batch, PLANE_SAVED)),
                 cycle_note_match);
        while (visit_those_due(self)) {
        }
    }
    if (!base->busy) self->now = 0, self->fresh = (batch_mask){0};
    return true;
}

static void destroy(soup_runner *base)
{
    batch_destroy(((shared_runner *)base)->batch);
    free(base);
}

soup_runner *runner_create_shared(const life_kernel *kernel, const serial_request *request,
                                  bool mixed, int64_t generations, halolife_error *error)
{
    const batch_size size = {(int)request->rows, (int)request->cols, request->torus};
    kernel_batch *batch =
        batch_create(kernel, kernel_target(kernel), size, mixed ? NULL : &request->rule, error);
    if (!batch) return NULL;
    const int slots = batch_slots(batch);
    shared_runner *self =
        aligned_alloc(_Alignof(shared_runner), sizeof *self + slots * sizeof(batch_slot));
    if (!self) {
        batch_destroy(batch);
        (void)error_no_memory(error);
        return NULL;
    }
    // Soups of larger boards live longer, and can afford to wait longer for the end of a stride.
    const int64_t stride = size.rows * size.cols >= 1600 && generations >= 1000 ? 32 : 16;
    *self = (shared_runner){{slots, 0, add, advance, destroy},
                            batch,
                            size,
                            mixed,
                            cycle_make_limits(generations, stride)};
    for (int slot = 0; slot < slots; slot++) mask_put(&self->free, slot, true);
    return &self->base;
}
