#include "tests/kernels/check.h"

#include "kernels/reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROWS = 5, MAX_CELLS = 64 * KERNEL_MAX_WORDS };

// One byte a cell, with a dead one at each end.
typedef uint8_t cell_row[1 + MAX_CELLS + 1];

typedef struct {
    const life_kernel *kernel;
    int vectors, words, cells;
    life_rule rule;
    ptrdiff_t pitch;
    uint64_t *rows;
    check_fault *fault;
    bool wraps;
    int wall; // a cell, or -1
} trial;

static void require(bool right, const trial *t, const char *what)
{
    if (right || t->fault->text[0]) return;
    snprintf(t->fault->text, sizeof t->fault->text,
             "%s: %s is wrong with %d vectors, birth %#x, survival %#x", t->kernel->name, what,
             t->vectors, t->rule.birth, t->rule.survival);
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
    memset(plain, 0, t->cells / 8);
    for (int x = 0; x < t->cells; x++) plain[x / 8] |= cells[x] << (7 - x % 8);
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
    t->kernel->step(t->rows, t->pitch, rows - 2, shape, t->rule);
    for (int y = 0; y < rows - 2; y++) {
        reference_row(next, cells[y] + 1, cells[y + 1] + 1, cells[y + 2] + 1, t->cells,
                      &t->rule.table);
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

// Rows that wrap, and rows with a wall, on several kinds of cells at the ends.
static void check_ends(trial *t, cell_row *cells, unsigned *seed)
{
    for (int round = 0; round < 4; round++) {
        for (int y = 0; y < ROWS; y++)
            cells[y][1] = rand_r(seed) >> 8 & 1, cells[y][t->cells] = rand_r(seed) >> 8 & 1;
        t->wraps = round % 2;
        t->wall = t->wraps ? -1 : rand_r(seed) % t->cells;
        check_step(t, cells, ROWS);
    }
}

// The rows touch a forbidden page: the first if the pitch is positive, and otherwise the last.
static trial make_trial(const life_kernel *kernel, int vectors, life_rule rule, bool down,
                        check_fault *fault)
{
    enum { WORDS = 1 << 16 };
    static uint64_t *memory;
    if (!memory) memory = guarded(WORDS * sizeof *memory);
    int words = vectors * kernel->lanes;
    return (trial){kernel,
                   vectors,
                   words,
                   64 * words,
                   rule,
                   down ? words : -words,
                   down ? memory : memory + WORDS - words,
                   fault,
                   .wall = -1};
}

bool check_kernel(const life_kernel *kernel, check_fault *fault)
{
    fault->text[0] = '\0';
    // Those with circuits of their own, then each bit of a rule alone, then random ones.
    life_rule rules[3 + 17 + 4] = {RULE_CONWAY, RULE_HIGHLIFE, RULE_DAY_AND_NIGHT};
    static cell_row cells[ROWS];
    unsigned seed = 1;
    for (int i = 3; i < (int)(sizeof rules / sizeof *rules); i++) {
        int bits = i < 20 ? 1 << (i - 3) : rand_r(&seed);
        rules[i] = rule_of_counts((bits & 0xff) << 1, bits >> 8 & 0x1ff);
    }
    for (int i = 0; i < (int)(sizeof rules / sizeof *rules); i++) {
        trial t = make_trial(kernel, 4, rules[i], true, fault);
        check_all_blocks(&t, cells);
        for (int vectors = 1; vectors <= KERNEL_MAX_VECTORS && (i < 3 || i > 21); vectors++) {
            t = make_trial(kernel, vectors, rules[i], rand_r(&seed) % 2, fault);
            for (int y = 0; y < ROWS; y++)
                for (int x = 1; x <= t.cells; x++) cells[y][x] = rand_r(&seed) >> 8 & 1;
            check_step(&t, cells, ROWS);
            check_ends(&t, cells, &seed);
        }
    }
    return !fault->text[0] && check_tile_kernel(kernel, fault);
}
