#include "tests/kernels/check.h"

#include "kernels/reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROWS = 7, MAX_CELLS = 64 * KERNEL_MAX_WORDS };

// One byte a cell, with a dead one at each end.
typedef uint8_t cell_row[1 + MAX_CELLS + 1];

typedef struct {
    const check_subject *subject;
    const life_kernel *kernel;
    int vectors, words, cells;
    ptrdiff_t pitch;
    uint64_t *rows;
    check_fault *fault;
    int64_t generation;
    bool wraps;
    int wall; // a cell, or -1
} trial;

static void require(bool right, const trial *t, const char *what)
{
    if (right || t->fault->text[0]) return;
    snprintf(t->fault->text, sizeof t->fault->text, "%s is wrong with %d vectors", what,
             t->vectors);
}

// Memory with a forbidden page on both sides.
static uint64_t *guarded(size_t bytes)
{
    size_t page = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory + page, bytes, PROT_READ | PROT_WRITE)) exit(1);
    return (uint64_t *)(memory + page);
}

static void to_plain(const trial *t, uint8_t *plain, const uint8_t *cells)
{
    for (int x = 0; x < t->cells; x++) plain[x / 8] = (x % 8 ? plain[x / 8] << 1 : 0) | cells[x];
}

static void check_row(const trial *t, const uint64_t *row, const uint8_t *cells, const char *what)
{
    uint64_t mask[KERNEL_MAX_WORDS] = {0};
    int64_t alive = 0;
    for (int x = 0; x < t->cells; x++) {
        kernel_place place = kernel_locate(t->kernel->lanes, t->vectors, x);
        require((row[place.word] >> place.bit & 1) == cells[x], t, what);
        if (x % 3) mask[place.word] |= UINT64_C(1) << place.bit, alive += cells[x];
    }
    require(t->kernel->count(row, 0, 2, t->vectors, mask) == 2 * alive, t, "count");
    uint8_t plain[MAX_CELLS / 8], unpacked[MAX_CELLS / 8 + KERNEL_PLAIN_SLACK];
    to_plain(t, plain, cells);
    t->kernel->unpack(unpacked, row, t->vectors);
    require(memcmp(plain, unpacked, t->cells / 8) == 0, t, "unpack");
}

// The cells are in the order of the pitch.
static void check_step(const trial *t, cell_row *cells, int rows)
{
    uint8_t plain[MAX_CELLS / 8 + KERNEL_PLAIN_SLACK] = {0}, next[MAX_CELLS];
    for (int y = 0; y < rows; y++) {
        cells[y][0] = t->wraps && cells[y][t->cells];
        cells[y][t->cells + 1] = t->wraps && cells[y][1];
        to_plain(t, plain, cells[y] + 1);
        t->kernel->pack(t->rows + y * t->pitch, plain, t->vectors);
    }
    kernel_shape shape = {t->vectors, t->wraps, {.word = -1}};
    if (t->wall >= 0) shape.wall = kernel_locate(t->kernel->lanes, t->vectors, t->wall);
    halolife_error error;
    const kernel_routine *routine = program_for_rows(t->subject->program, shape, &error);
    require(routine, t, "the routine");
    if (!routine) return;
    t->kernel->step(routine, t->generation, t->rows, t->pitch, rows - 2);
    const rule_table table = rule_table_at(t->subject->rule, t->generation);
    for (int y = 0, down = t->pitch > 0 ? 1 : -1; y < rows - 2; y++) {
        reference_row(next, cells[y + 1 - down] + 1, cells[y + 1] + 1, cells[y + 1 + down] + 1,
                      t->cells, &table);
        if (t->wall >= 0) next[t->wall] = 0;
        check_row(t, t->rows + y * t->pitch, next, "step");
    }
    for (int y = rows - 2; y < rows; y++)
        check_row(t, t->rows + y * t->pitch, cells[y] + 1, "pack");
}

// A circuit sees 3 x 4 cells. With four vectors a block fills a segment, and shifted by one cell
// its inner two are one pair. That is all 512 neighbourhoods of both, in all their combinations.
static void check_all_blocks(const trial *t, cell_row *cells)
{
    const int at_once = t->cells / 4 / 2;
    for (int first = 0; first < 1 << 12; first += at_once) {
        for (int y = 0; y < 3; y++) {
            memset(cells[y], 0, t->cells + 2);
            for (int x = 0; x < 4 * at_once; x++)
                cells[y][2 + x] = (first + x / 4) >> (4 * y + x % 4) & 1;
        }
        check_step(t, cells, 3);
    }
}

// The rows touch a forbidden page: the first if the pitch is positive, and otherwise the last.
static trial make_trial(const check_subject *subject, int vectors, unsigned *seed,
                        check_fault *fault)
{
    enum { WORDS = 1 << 16 };
    static uint64_t *memory;
    if (!memory) memory = guarded(WORDS * sizeof *memory);
    const int words = vectors * subject->kernel->lanes;
    const bool down = rand_r(seed) >> 8 & 1;
    return (trial){subject,
                   subject->kernel,
                   vectors,
                   words,
                   64 * words,
                   down ? words : -words,
                   down ? memory : memory + WORDS - words,
                   fault,
                   rand_r(seed) >> 8,
                   .wall = -1};
}

// Rows with dead ends, rows that wrap, and rows with a wall. Conway's rule takes every length.
static void check_rows(const check_subject *subject, unsigned *seed, check_fault *fault)
{
    static cell_row cells[ROWS];
    trial t = make_trial(subject, 4, seed, fault);
    check_all_blocks(&t, cells);
    for (int vectors = 1; vectors <= KERNEL_MAX_VECTORS; vectors++) {
        const bool all = rule_is_conway(subject->rule) || vectors <= 3;
        for (int ends = 0; ends < 3; ends++) {
            if (!all && vectors + ends != KERNEL_MAX_VECTORS && rand_r(seed) % 32) continue;
            t = make_trial(subject, vectors, seed, fault);
            for (int y = 0; y < ROWS; y++)
                for (int x = 1; x <= t.cells; x++) cells[y][x] = rand_r(seed) >> 8 & 1;
            t.wraps = ends == 1;
            if (ends == 2) t.wall = rand_r(seed) % t.cells;
            check_step(&t, cells, ROWS - rand_r(seed) % 2);
        }
    }
}

bool check_program(const check_subject *subject, check_fault *fault)
{
    unsigned seed = subject->rule.table.words[1] % 1000;
    fault->text[0] = '\0';
    check_rows(subject, &seed, fault);
    return !fault->text[0] && check_tiles(subject, &seed, fault);
}

life_rule check_rule(int number)
{
    unsigned seed = number;
    rule_table table = {0};
    switch (number) {
    case 0: return RULE_CONWAY;
    case 1: return rule_of_counts(0x0d3, 0x0b6); // with B0, so that two circuits take turns
    case 2: return rule_of_counts(0, 0);
    case 3: // the cells move diagonally, which takes no gate
        for (int cells = 0; cells < TABLE_CASES; cells++)
            if (cells & table_cell(0, 2)) table_set(&table, cells);
        return rule_of_table(&table);
    default: // lopsided, and too large for the registers
        for (int cells = 1; cells < TABLE_CASES; cells++)
            if (rand_r(&seed) >> 8 & 1) table_set(&table, cells);
        return rule_of_table(&table);
    }
}

bool check_kernel(const life_kernel *kernel, const code_target *target, check_fault *fault)
{
    bool right = true;
    for (int i = 0; right && i < CHECK_RULES; i++) {
        halolife_error error;
        const life_rule rule = check_rule(i);
        const check_subject subject = {kernel, rule, program_create(kernel, target, rule, &error)};
        right = subject.program && check_program(&subject, fault);
        if (!subject.program) snprintf(fault->text, sizeof fault->text, "%.150s", error.message);
        right = right && (!kernel->batch || check_batch(kernel, target, rule, fault));
        fault->rule = i;
        program_destroy(subject.program);
    }
    return right;
}
