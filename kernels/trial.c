#include "kernels/trial.h"

#include "base/error.h"
#include "kernels/batch_kernel.h"
#include "kernels/reference.h"

#include <stdlib.h>

// Three new rows take the code for two rows and that for one.
enum { ROWS = 5, MAX_CELLS = 64 * KERNEL_MAX_WORDS };

typedef struct {
    _Alignas(64) uint64_t rows[ROWS * KERNEL_MAX_WORDS];
    uint8_t cells[ROWS][1 + MAX_CELLS + 1], next[MAX_CELLS]; // from the top down
    uint64_t random;
    _Alignas(64) uint64_t batch[]; // ROWS of a batch, for the routine of a panel
} row_trial;

static uint64_t draw(uint64_t *random)
{
    *random ^= *random << 13;
    *random ^= *random >> 7;
    return *random ^= *random << 17;
}

// Goes by kernel_locate alone, and not by the kernel's own conversions.
static void read_cells(uint8_t *cells, const uint64_t *row, int lanes, int vectors)
{
    for (int bit = 0; bit < 64; bit++)
        for (int lane = 0; lane < lanes; lane++)
            for (int j = 0; j < vectors; j++) *cells++ = row[j * lanes + lane] >> bit & 1;
}

static bool try_rows(row_trial *t, const life_kernel *kernel, const kernel_routine *routine,
                     int generation, bool down)
{
    const kernel_shape shape = routine->shape;
    const ptrdiff_t words = (ptrdiff_t)kernel->lanes * shape.vectors, cols = 64 * words;
    for (int y = 0; y < ROWS; y++) {
        uint8_t *cells = t->cells[y] + 1;
        for (int i = 0; i < words; i++) t->rows[y * words + i] = draw(&t->random);
        read_cells(cells, t->rows + y * words, kernel->lanes, shape.vectors);
        cells[-1] = shape.wraps && cells[cols - 1], cells[cols] = shape.wraps && cells[0];
    }
    kernel->step(routine, generation, t->rows + (down ? 0 : (ROWS - 1) * words),
                 down ? words : -words, ROWS - 2);

    bool right = true;
    for (int y = 1; y < ROWS - 1; y++) {
        reference_row(t->next, t->cells[y - 1] + 1, t->cells[y] + 1, t->cells[y + 1] + 1, cols,
                      &routine->phases[generation].table);
        if (shape.wall.word >= 0) {
            const int segment = shape.wall.bit * kernel->lanes + shape.wall.word % kernel->lanes;
            t->next[segment * shape.vectors + shape.wall.word / kernel->lanes] = 0;
        }
        uint8_t *got = t->cells[y - 1]; // which is no longer needed
        read_cells(got, t->rows + (down ? y - 1 : y + 1) * words, kernel->lanes, shape.vectors);
        right &= memcmp(got, t->next, cols) == 0;
    }
    return right;
}

static void read_slot(uint8_t *cells, const uint64_t *vectors, int lanes, int slot, int count)
{
    for (int x = 0; x < count; x++) cells[x] = vectors[x * lanes + slot / 64] >> slot % 64 & 1;
}

static bool try_panel(row_trial *t, const life_kernel *kernel, const kernel_routine *routine,
                      int plane)
{
    const int lanes = kernel->lanes, cols = routine->shape.vectors;
    const ptrdiff_t width = (ptrdiff_t)routine->shape.batch_width * lanes;
    const ptrdiff_t pitch = BATCH_PLANES * width;
    for (int i = 0; i < ROWS * pitch; i++) t->batch[i] = draw(&t->random);
    const uint64_t *from = t->batch + plane * width, *to = t->batch + !plane * width + lanes;
    kernel->batch->step_panel(routine, plane, t->batch + plane * width + lanes, ROWS - 2);

    // The same again must change nothing, but for one cell that is turned over.
    const int turned = (int)(draw(&t->random) % ((uint64_t)64 * lanes));
    t->batch[(to - t->batch) + (1 + plane * 2) * pitch + turned / 64] ^= UINT64_C(1) << turned % 64;
    const batch_mask changed =
        kernel->batch->step_panel(routine, plane, t->batch + plane * width + lanes, ROWS - 2);

    bool right = true;
    for (int slot = 0; slot < 64 * lanes; slot++) {
        right &= mask_has(&changed, slot) == (slot == turned);
        for (int y = 0; y < ROWS; y++)
            read_slot(t->cells[y], from + y * pitch, lanes, slot, cols + 2);
        for (int y = 1; y < ROWS - 1; y++) {
            reference_row(t->next, t->cells[y - 1] + 1, t->cells[y] + 1, t->cells[y + 1] + 1, cols,
                          &routine->phases[plane].table);
            read_slot(t->cells[y - 1], to + y * pitch, lanes, slot, cols);
            for (int x = 0; x < cols; x++)
                right &= t->cells[y - 1][x] == (t->next[x] ^ routine->shape.inverts);
        }
    }
    return right;
}

// A pass takes a part of this height for these rows.
static bool try_tile(uint64_t *random, const life_kernel *kernel, const kernel_routine *routine,
                     int height, tile_pass pass)
{
    const int rows = height - TILE_MARGIN;
    tile_window window = {.dead_slices = ~0U << rows / TILE_MARGIN};
    for (int y = 0; y < rows; y++) window.rows[y] = draw(random);
    tile_cells got = {0}, wanted;
    kernel->advance(routine, &got, &window, &pass);
    kernel_reference.advance(routine, &wanted, &window, &pass);
    return memcmp(&got, &wanted, sizeof got) == 0;
}

bool trial_of_routine(const life_kernel *kernel, const kernel_routine *routine,
                      halolife_error *error)
{
    const size_t batch_vectors = (size_t)ROWS * BATCH_PLANES * routine->shape.batch_width;
    row_trial *t =
        aligned_alloc(_Alignof(row_trial), sizeof *t + batch_vectors * sizeof(batch_mask));
    if (!t) return error_no_memory(error);
    t->random = UINT64_C(0x9e3779b97f4a7c15);
    bool right = true;
    for (int phase = 0; phase <= routine_alternates(routine); phase++) {
        if (routine->shape.batch_width) {
            right &= try_panel(t, kernel, routine, phase);
            continue;
        }
        for (int down = 0; routine->shape.vectors && down < 2; down++)
            right &= try_rows(t, kernel, routine, phase, down);
        for (int form = 0; !routine->shape.vectors && form < CODE_FORMS; form++)
            right &= try_tile(&t->random, kernel, routine, TILE_PART * (form % CODE_TWICE + 1),
                              (tile_pass){1 + form / CODE_TWICE, .from = phase});
    }
    free(t);
    return right || error_failed(error,
                                 "the %s kernel's code for this rule gives other cells than the "
                                 "reference, which is a fault in halolife or in this CPU",
                                 kernel->name);
}
