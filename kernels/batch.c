#include "kernels/batch.h"

#include "base/error.h"
#include "base/integer.h"

#include <endian.h>
#include <stdlib.h>
#include <sys/mman.h>

// The second-level cache goes by physical addresses, so scattered pages can use only part of it.
enum { HUGE_PAGE_BYTES = 2 << 20, LEAST_BYTES_FOR_HUGE_PAGES = 256 << 10 };

struct kernel_batch {
    batch_mask terms[BATCH_RULE_TERMS];
    const life_kernel *kernel;
    batch_size size;
    uint64_t *memory;
    int now;                         // which of the two planes that take turns
    kernel_program *program;         // NULL if each slot has its own rule
    const kernel_routine *panels[2]; // all but the last, and the last
};

static ptrdiff_t turning_vectors(batch_size size)
{
    return (ptrdiff_t)(size.rows + 2) * BATCH_PLANES * (size.cols + 2);
}

static int64_t alignment_for(int64_t bytes)
{
    return bytes < LEAST_BYTES_FOR_HUGE_PAGES ? (int64_t)sizeof(batch_mask) : HUGE_PAGE_BYTES;
}

int64_t batch_bytes(const life_kernel *kernel, batch_size size)
{
    const int64_t bytes =
        (turning_vectors(size) + (int64_t)2 * size.rows * size.cols) * 8 * kernel->lanes;
    return alignment_for(bytes) * divide_up(bytes, alignment_for(bytes));
}

static batch_plane turning_plane(const kernel_batch *batch, int which)
{
    const batch_size size = batch->size;
    const ptrdiff_t width = size.cols + 2, pitch = BATCH_PLANES * width;
    return (batch_plane){batch->memory + (pitch + which * width + 1) * batch->kernel->lanes, pitch,
                         size.rows, size.cols};
}

static batch_plane plane_of(const kernel_batch *batch, batch_plane_name name)
{
    if (name == PLANE_NOW) return turning_plane(batch, batch->now);
    const batch_size size = batch->size;
    const ptrdiff_t first =
        turning_vectors(size) + (name == PLANE_BASE ? (ptrdiff_t)size.rows * size.cols : 0);
    return (batch_plane){batch->memory + first * batch->kernel->lanes, size.cols, size.rows,
                         size.cols};
}

// A circuit can't bring empty space to life, so with B0 it computes the dead cells.
static bool compile(kernel_batch *batch, const code_target *target, life_rule rule,
                    halolife_error *error)
{
    const bool inverts = rule_has_b0(rule);
    for (int i = 0; inverts && i < TABLE_WORDS; i++) rule.table.words[i] = ~rule.table.words[i];
    batch->program = program_create(batch->kernel, target, rule, error);
    if (!batch->program) return false;
    const int cols = batch->size.cols;
    const int vectors[] = {(int)min64(cols, KERNEL_MAX_VECTORS),
                           (cols - 1) % KERNEL_MAX_VECTORS + 1};
    for (int i = 0; i < 2; i++) {
        const kernel_shape shape = {vectors[i], .batch_width = cols + 2, inverts};
        batch->panels[i] = program_for_rows(batch->program, shape, error);
        if (!batch->panels[i]) return false;
    }
    return true;
}

kernel_batch *batch_create(const life_kernel *kernel, const code_target *target, batch_size size,
                           const life_rule *rule, halolife_error *error)
{
    const int64_t bytes = batch_bytes(kernel, size);
    kernel_batch *batch = aligned_alloc(_Alignof(kernel_batch), sizeof *batch);
    if (batch)
        *batch = (kernel_batch){.kernel = kernel, size, aligned_alloc(alignment_for(bytes), bytes)};
    if (((batch && batch->memory) || error_no_memory(error)) &&
        (!rule || compile(batch, target, *rule, error))) {
        if (bytes >= HUGE_PAGE_BYTES) madvise(batch->memory, bytes, MADV_HUGEPAGE);
        memset(batch->memory, 0, bytes);
        return batch;
    }
    batch_destroy(batch);
    return NULL;
}

void batch_destroy(kernel_batch *batch)
{
    if (!batch) return;
    program_destroy(batch->program);
    free(batch->memory);
    free(batch);
}

int batch_slots(const kernel_batch *batch)
{
    return 64 * batch->kernel->lanes;
}

// Totals of 8 and 9 share their low bits with 0 and 1, and the last two terms tell them apart. A
// live centre never has a total of 0, so that case is free to suit a total of 8.
uint32_t batch_terms(unsigned birth, unsigned survival)
{
    uint32_t states = 0; // bit 2t + c is the next state for a total t and a centre c
    for (int count = 0; count <= 8; count++)
        states |= (birth >> count & 1) << 2 * count | (survival >> count & 1) << (2 * count + 3);
    const uint32_t at_eight = (states ^ states >> 16) & 1;
    const uint32_t at_nine = (states >> 3 ^ states >> 19) & 1;
    uint32_t terms = (states & 0xffff) | ((states >> 17 & 1) ^ at_eight) << 1;
    terms ^= terms << 1 & 0xaaaa;
    terms ^= terms << 2 & 0xcccc;
    terms ^= terms << 4 & 0xf0f0;
    terms ^= terms << 8 & 0xff00;
    return terms | at_eight << 16 | (at_eight ^ at_nine) << 17;
}

void batch_set_terms(kernel_batch *batch, int slot, uint32_t terms)
{
    for (int i = 0; i < BATCH_RULE_TERMS; i++) mask_put(&batch->terms[i], slot, terms >> i & 1);
}

void batch_set_row(kernel_batch *batch, int slot, int row, const uint8_t *plain)
{
    const batch_plane plane = plane_of(batch, PLANE_NOW);
    const ptrdiff_t lanes = batch->kernel->lanes;
    const uint64_t bit = UINT64_C(1) << slot % 64;
    uint64_t *word = plane.cells + row * plane.pitch * lanes + slot / 64;
    for (int left = plane.cols; left > 0; left -= 64, plain += 8) {
        uint64_t cells;
        memcpy(&cells, plain, sizeof cells);
        cells = be64toh(cells);
        cells = cells << slot % 64 | cells >> (-slot & 63);
#pragma GCC unroll 4
        for (int x = (int)min64(left, 64); x > 0; x--, word += lanes) {
            cells = cells << 1 | cells >> 63; // which brings the next cell to the slot's bit
            *word ^= (*word ^ cells) & bit;
        }
    }
}

// Eight slots are one byte of a vector. These two go through eight cells of eight boards at once.
static uint8_t *bytes_of_row(const kernel_batch *batch, int row, int slot)
{
    const batch_plane plane = plane_of(batch, PLANE_NOW);
    _Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "the lowest slots are in a word's first byte");
    return (uint8_t *)(plane.cells + row * plane.pitch * batch->kernel->lanes) + slot / 8;
}

void batch_set_cells(kernel_batch *batch, const uint8_t *cells, int count)
{
    const ptrdiff_t cols = batch->size.cols, board = batch->size.rows * cols;
    const ptrdiff_t apart = batch_slots(batch) / 8;
    for (int slot = 0; slot < count; slot += 8) {
        for (int row = 0; row < batch->size.rows; row++) {
            uint8_t bytes[BATCH_MAX_COLS], *to = bytes_of_row(batch, row, slot);
            memset(bytes, 0, cols);
            for (int k = (int)min64(8, count - slot) - 1; k >= 0; k--) {
                const uint8_t *from = cells + (slot + k) * board + row * cols;
                for (int x = 0; x < cols; x++) bytes[x] += bytes[x] + from[x];
            }
            for (int x = 0; x < cols; x++) to[x * apart] = bytes[x];
        }
    }
}

void batch_get_cells(const kernel_batch *batch, uint8_t *cells, int count)
{
    const ptrdiff_t cols = batch->size.cols, board = batch->size.rows * cols;
    const ptrdiff_t apart = batch_slots(batch) / 8;
    for (int slot = 0; slot < count; slot += 8) {
        for (int row = 0; row < batch->size.rows; row++) {
            const uint8_t *from = bytes_of_row(batch, row, slot);
            uint8_t bytes[BATCH_MAX_COLS];
            for (int x = 0; x < cols; x++) bytes[x] = from[x * apart];
            for (int k = 0; k < 8 && slot + k < count; k++) {
                uint8_t *to = cells + (slot + k) * board + row * cols;
                const uint8_t bit = 1 << k;
                for (int x = 0; x < cols; x++) to[x] = (bytes[x] & bit) != 0;
            }
        }
    }
}

batch_mask batch_step(kernel_batch *batch)
{
    const batch_kernel *code = batch->kernel->batch;
    const int plane = batch->now, lanes = batch->kernel->lanes;
    const batch_plane from = turning_plane(batch, plane);
    batch->now = !plane;
    if (batch->size.torus) code->wrap(from);
    if (!batch->program) return code->step_mixed(from, turning_plane(batch, !plane), batch->terms);

    batch_mask changed = {0};
    for (int x = 0; x < from.cols; x += KERNEL_MAX_VECTORS) {
        const batch_mask in_panel =
            code->step_panel(batch->panels[x + KERNEL_MAX_VECTORS >= from.cols], plane,
                             from.cells + (x - from.pitch) * lanes, from.rows);
        for (int i = 0; i < KERNEL_MAX_LANES; i++) changed.words[i] |= in_panel.words[i];
    }
    return changed;
}

void batch_copy(kernel_batch *batch, batch_plane_name to, batch_plane_name from,
                const batch_mask *slots)
{
    if (mask_any(slots))
        batch->kernel->batch->copy(plane_of(batch, to), plane_of(batch, from), slots);
}

batch_mask batch_compare(const kernel_batch *batch, batch_plane_name with)
{
    return batch->kernel->batch->compare(plane_of(batch, PLANE_NOW), plane_of(batch, with));
}

static void read_digits(const batch_mask *digits, int count, const batch_mask *slots,
                        uint32_t *values)
{
    FOR_EACH_SLOT (slot, slots) {
        uint32_t value = 0;
        for (int i = count - 1; i >= 0; i--) value += value + mask_has(&digits[i], slot);
        values[slot] = value;
    }
}

void batch_count(const kernel_batch *batch, const batch_mask *slots, uint32_t *values)
{
    if (!mask_any(slots)) return;
    batch_mask digits[BATCH_COUNT_DIGITS];
    batch->kernel->batch->count(plane_of(batch, PLANE_NOW), digits);
    read_digits(digits, 32 - __builtin_clz(batch->size.rows * batch->size.cols), slots, values);
}

void batch_hash(const kernel_batch *batch, const batch_mask *slots, uint32_t *values)
{
    if (!mask_any(slots)) return;
    batch_mask digits[BATCH_FOLD_DIGITS];
    batch->kernel->batch->fold(plane_of(batch, PLANE_NOW), digits);
    read_digits(digits, BATCH_FOLD_DIGITS, slots, values);
}
