// circuit-check: tries each circuit in use on all of its inputs. See docs/internals/circuits.md.
//
// A circuit sees 3 x 4 cells, which have 4,096 states: one for each bit of 64 words. A row repeats
// those four columns, so every pair along it meets them all.
#include "tools/circuits/plain_gates.h"

#include <stdio.h>

enum { STATE_WORDS = 64, VECTORS = PLAIN_GATES_VECTORS, RULES = 1 << 17 };

typedef struct {
    uint64_t cell[3][4][STATE_WORDS];
    uint64_t is[2][9][4][STATE_WORDS]; // the middle cell of a column: [alive][neighbours]
} block_states;

typedef struct {
    const char *name;
    kernel_step *step;
    int lanes;
} candidate;

static void fill_states(block_states *states)
{
    for (int state = 0; state < 64 * STATE_WORDS; state++)
        for (int x = 0; x < 4; x++) {
            const uint64_t bit = UINT64_C(1) << state % 64;
            const int alive = state >> (4 + x) & 1, opposite = 0x111 << (x + 2) % 4;
            states->is[alive][__builtin_popcount(state & ~opposite) - alive][x][state / 64] |= bit;
            for (int y = 0; y < 3; y++)
                if (state >> (4 * y + x) & 1) states->cell[y][x][state / 64] |= bit;
        }
}

static void apply_rule(uint64_t next[4][STATE_WORDS], const block_states *states, life_rule rule)
{
    for (int alive = 0; alive < 2; alive++)
        for (int n = 0; n <= 8; n++)
            for (int x = 0; x < 4 && (alive ? rule.survival : rule.birth) >> n & 1; x++)
                for (int w = 0; w < STATE_WORDS; w++) next[x][w] |= states->is[alive][n][x][w];
}

static bool check_rule(candidate c, const block_states *states, life_rule rule)
{
    const int lanes = c.lanes;
    uint64_t next[4][STATE_WORDS] = {0}, wrong = 0;
    apply_rule(next, states, rule);
    _Alignas(64) uint64_t rows[3][VECTORS * KERNEL_MAX_LANES];
    for (int first = 0; first < STATE_WORDS; first += lanes) {
        for (int y = 0; y < 3; y++)
            for (int j = 0; j < VECTORS; j++)
                for (int lane = 0; lane < lanes; lane++)
                    rows[y][j * lanes + lane] = states->cell[y][j % 4][first + lane];
        c.step((uint64_t *)rows, sizeof *rows / sizeof **rows, 1,
               (kernel_shape){VECTORS, .wall.word = -1}, rule);
        for (int j = 1; j < VECTORS - 1; j++)
            for (int lane = 0; lane < lanes; lane++)
                wrong |= rows[0][j * lanes + lane] ^ next[j % 4][first + lane];
    }
    if (wrong)
        printf("%s: wrong with birth %#x, survival %#x\n", c.name, rule.birth, rule.survival);
    return !wrong;
}

static bool check_all_rules(candidate c, const block_states *states)
{
    for (int bits = 0; bits < RULES; bits++)
        if (!check_rule(c, states, rule_of_counts((bits & 0xff) << 1, bits >> 8))) return false;
    printf("%s: right for all %d rules\n", c.name, RULES);
    return true;
}

int main(void)
{
    static block_states states;
    fill_states(&states);
    bool right = true;
    for (int kind = 0; kind < KERNEL_KINDS; kind++) {
        const life_kernel *kernel = kernel_find(kernel_name(kind));
        if (kernel && kernel != &kernel_reference)
            right &=
                check_all_rules((candidate){kernel->name, kernel->step, kernel->lanes}, &states);
    }
    const candidate three_input = {"three-input gates", plain_gates_step, PLAIN_GATES_LANES};
    const candidate zen5 = {"Zen 5's order", plain_gates_step_zen5, PLAIN_GATES_LANES};
    right &= check_all_rules(three_input, &states);
    if (!check_rule(zen5, &states, RULE_CONWAY)) return 1;
    printf("%s: right for B3/S23\n", zen5.name);
    return !right;
}
