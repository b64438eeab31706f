// One soup at a time on a serial board, whose copies are plain rows.
#include "ensemble/runner.h"

#include "life/limits.h"
#include "life/soup.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { STRIDE = 32, BLOCK_ROWS = 16, SOUP_SLACK = 8 };

typedef struct {
    soup_runner base;
    serial_board *board;
    int64_t rows, cols, row_bytes;
    uint8_t *saved, *base_rows, *block;
    int64_t differed; // the block of rows in which the last comparison ended
    cycle_limits limits;
    soup_task task;
    int64_t age;
    cycle_search search;
} single_runner;

static bool load_soup(single_runner *self, halolife_error *error)
{
    const soup_source soup = soup_prepare(self->task.seed, self->task.density);
    for (int64_t row = 0; row < self->rows; row++)
        soup_row(self->base_rows + row * self->row_bytes, soup, row, self->cols);
    self->age = 0;
    return serial_load(self->board, self->base_rows, false, error);
}

static bool add(soup_runner *base, const soup_task *task, halolife_error *error)
{
    single_runner *self = (single_runner *)base;
    base->room = 0, base->busy = 1;
    self->task = *task;
    if (!load_soup(self, error)) return false;
    cycle_begin(&self->search, &self->limits, task->tally);
    if (task->tally.samples) tally_add(task->tally, 0, serial_population(self->board));
    return true;
}

// Gives its bytes.
static size_t read_block(single_runner *self, int64_t block)
{
    const row_range rows = {block * BLOCK_ROWS, min64((block + 1) * BLOCK_ROWS, self->rows)};
    serial_get_rows(self->board, rows, self->block);
    return range_count(rows) * self->row_bytes;
}

// Where two boards differed, they most likely still do, so the comparison begins there.
static bool matches_saved(single_runner *self)
{
    const int64_t blocks = divide_up(self->rows, BLOCK_ROWS);
    for (int64_t i = 0; i < blocks; i++, self->differed = (self->differed + 1) % blocks) {
        const size_t bytes = read_block(self, self->differed);
        if (memcmp(self->block, self->saved + self->differed * BLOCK_ROWS * self->row_bytes,
                   bytes) != 0)
            return false;
    }
    return true;
}

static uint32_t hash_board(single_runner *self)
{
    uint64_t hash = 0;
    for (int64_t block = 0; block * BLOCK_ROWS < self->rows; block++)
        hash = XXH3_64bits_withSeed(self->block, read_block(self, block), hash);
    return (uint32_t)hash;
}

static bool visit(single_runner *self, halolife_error *error)
{
    cycle_search *search = &self->search;
    const cycle_view view = {
        search->wants & WANTS_MATCH && matches_saved(self),
        search->wants & WANTS_POPULATION ? (uint32_t)serial_population(self->board) : 0,
        search->wants & WANTS_HASH ? hash_board(self) : 0,
    };
    if (!serial_check(self->board, error)) return false;
    const unsigned actions = cycle_visit(search, view);
    if (actions & DO_KEEP) {
        uint8_t *spare = self->base_rows;
        self->base_rows = self->saved, self->saved = spare;
    }
    if (actions & DO_RELOAD) return load_soup(self, error);
    if (actions & DO_RESTORE) {
        self->age = search->base_at;
        return serial_load(self->board, self->base_rows, true, error);
    }
    if (actions & DO_SAVE) serial_get_rows(self->board, (row_range){0, self->rows}, self->saved);
    return true;
}

static void step(single_runner *self)
{
    const population_tally tally = self->task.tally;
    const bool seeks = self->search.phase == CYCLE_SEEK;
    const int64_t until =
        seeks ? min64(self->search.due, (self->age / STRIDE + 1) * STRIDE) : self->search.due;
    const int64_t generations = min64(until - self->age, serial_depth(self->board));
    int64_t populations[BOARD_MAX_HALO_DEPTH];
    for (int64_t g = 0; g < generations; g++)
        populations[g] = seeks && tally.samples && (self->age + g + 1) % tally.every == 0 ? 0 : -1;
    serial_step(self->board, generations, populations);
    for (int64_t g = 0; g < generations; g++)
        if (populations[g] >= 0) tally_add(tally, self->age + g + 1, populations[g]);
    self->age += generations;
    if (seeks && self->age % STRIDE == 0 && matches_saved(self))
        cycle_note_match(&self->search, self->age);
}

static bool advance(soup_runner *base, halolife_error *error)
{
    single_runner *self = (single_runner *)base;
    if (self->age < self->search.due) {
        step(self);
        return true;
    }
    if (!visit(self, error)) return false;
    if (self->search.phase != CYCLE_DONE) return true;
    *self->task.outcome = self->search.outcome;
    --*self->task.pending;
    base->room = 1, base->busy = 0;
    return true;
}

static void destroy(soup_runner *base)
{
    single_runner *self = (single_runner *)base;
    serial_destroy(self->board);
    free(self->saved);
    free(self->base_rows);
    free(self->block);
    free(self);
}

double runner_single_bytes(const serial_request *request)
{
    return (double)((2 * request->rows + BLOCK_ROWS) * divide_up(request->cols, 8));
}

soup_runner *runner_create_single(const serial_request *request, int64_t generations,
                                  halolife_error *error)
{
    single_runner *self = malloc(sizeof *self);
    if (!self) {
        (void)error_no_memory(error);
        return NULL;
    }
    const int64_t row_bytes = divide_up(request->cols, 8);
    const size_t bytes = request->rows * row_bytes + SOUP_SLACK;
    *self = (single_runner){{1, 0, add, advance, destroy},
                            serial_create(request, error),
                            request->rows,
                            request->cols,
                            row_bytes,
                            malloc(bytes),
                            malloc(bytes),
                            malloc(BLOCK_ROWS * row_bytes),
                            .limits = cycle_make_limits(generations, STRIDE)};
    if (self->board && ((self->saved && self->base_rows && self->block) || error_no_memory(error)))
        return &self->base;
    destroy(&self->base);
    return NULL;
}
