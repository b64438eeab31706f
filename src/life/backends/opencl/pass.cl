// A pass: up to DEPTH generations from one field to another.
//
// A work item carries one item of the rows down a chunk of them, through generations that follow
// one another a row apart, all in registers. It never talks to another. Its bits 0 and 31 are a
// margin from the items beside it, which lasts for WORDS generations.
//
// The host defines DEPTH, WALL_WORD (the word with the place just past a dead border), and
// SUB_GROUP as device_info has it.

#if SUB_GROUP
#define PASS_KERNEL __kernel __attribute__((intel_reqd_sub_group_size(SUB_GROUP)))
#else
#define PASS_KERNEL __kernel
#endif

typedef struct {
    __global const uint4 *from;
    __global uint4 *to;
    int items, rows, generations;
    int left, right;                // how far away the items beside it are; 0 at the row's ends
    uint left_factor, right_factor; // that shift their outer bits to the margins, or 0
    vec owned, wall;
    item_row coming[3]; // the next row of the left, own and right item, on its way from memory
    item_row above[DEPTH], middle[DEPTH];
} item_walk;

// Which rows and generations are counted, and how many cells were alive in them so far.
typedef struct {
    int4 rows;        // from x up to y, and from z up to w
    uint generations; // a bit for each
    vec columns[WORDS];
    uint alive[DEPTH];
} item_populations;

INLINE item_row next_row(const item_walk *walk, int g, item_row below)
{
    column columns[WORDS + 2];
    UNROLLED_FOR (int j = 0; j < WORDS; j++)
        columns[j + 1] =
            column_gates(g, walk->above[g].word[j], walk->middle[g].word[j], below.word[j]);
    UNROLLED_FOR (int s = 0; s < SIGNALS; s++) {
        columns[0].signal[s] = columns[WORDS].signal[s] << 1;
        columns[WORDS + 1].signal[s] = columns[1].signal[s] >> 1;
    }
    item_row next;
    UNROLLED_FOR (int j = 0; j < WORDS; j += 2) {
        const cell_pair pair = pair_gates(g, columns + j);
        next.word[j] = pair.left, next.word[j + 1] = pair.right;
    }
    // Keeping the cell just past the right border dead is enough. The left border needs none: zeros
    // are shifted in.
    next.word[WALL_WORD] &= walk->wall;
    return next;
}

INLINE void fetch_row(item_walk *walk)
{
    walk->coming[0] = load_row(walk->from + walk->left, walk->items);
    walk->coming[1] = load_row(walk->from, walk->items);
    walk->coming[2] = load_row(walk->from + walk->right, walk->items);
    walk->from += QUADS * walk->items;
}

// Multiplying leaves the logic units to the circuit.
INLINE item_row take_row(item_walk *walk)
{
    item_row row = walk->coming[1];
    UNROLLED_FOR (int j = 0; j < WORDS; j++)
        row.word[j] += mul_hi(walk->coming[0].word[j], walk->left_factor) +
                       walk->coming[2].word[j] * walk->right_factor;
    fetch_row(walk);
    return row;
}

INLINE void give_row(item_walk *walk, item_row row)
{
    store_row(walk->to, walk->items, row, walk->owned);
    walk->to += QUADS * walk->items;
}

// Takes in a row, and gives out the one DEPTH rows above it, DEPTH generations on.
INLINE void full_step(item_walk *walk)
{
    item_row below = take_row(walk);
    UNROLLED_FOR (int g = 0; g < DEPTH; g++) {
        const item_row next = next_row(walk, g, below);
        walk->above[g] = walk->middle[g], walk->middle[g] = below, below = next;
    }
    give_row(walk, below);
}

INLINE void count_row(item_populations *populations, int g, int y, item_row row)
{
    const int4 rows = populations->rows;
    if (!(populations->generations >> g & 1) ||
        !((y >= rows.x && y < rows.y) || (y >= rows.z && y < rows.w)))
        return;
    UNROLLED_FOR (int j = 0; j < WORDS; j++)
        populations->alive[g] += popcount(row.word[j] & populations->columns[j]);
}

// The same for the chunk's `taken`th row, but right in every case: before all generations have
// rows to work on, at the field's ends, and for fewer generations.
// Leaving its loop early, or unrolling those around it, takes more registers than NVIDIA has.
INLINE void careful_step(item_walk *walk, int first, int taken, item_populations *populations)
{
    item_row below = take_row(walk);
    UNROLLED_FOR (int g = 0; g < DEPTH; g++) {
        const int y = first - DEPTH + taken - g - 1;
        item_row next = walk->middle[g];
        if (taken >= 2 * g + 2 && g < walk->generations && y >= 0 && y < walk->rows)
            next = next_row(walk, g, below);
        count_row(populations, g, y, next);
        walk->above[g] = walk->middle[g], walk->middle[g] = below, below = next;
    }
    if (taken >= 2 * DEPTH) give_row(walk, below);
}

// Both kernels write the rows from `first` up to `end`, of a field that has `rows`. The arguments
// after `generations` are for counting: `tally` has a sum for each generation of the step, of
// which `done` came before this pass; `wanted` has a bit for each of this pass's; and two ranges of
// rows are counted.
#define PASS_ARGUMENTS                                                                             \
    __global const uint4 *restrict from, __global uint4 *restrict to, __global uint *tally,        \
        int items, int cols, int wrap, int rows, int first, int end, int chunk, int generations,   \
        int done, int wanted, int first0, int end0, int first1, int end1

INLINE item_walk start_walk(__global const uint4 *from, __global uint4 *to, int item, int items,
                            int cols, int wrap, int rows, int first, int generations)
{
    const bool has_left = item > 0, has_right = item + 1 < items;
    const long wall = (long)cols - (long)item * OWN;
    item_walk walk = {
        from + quad_at(first - DEPTH, item, items),
        to + quad_at(first, item, items),
        items,
        rows,
        generations,
        -has_left,
        has_right,
        has_left ? 4 : 0,
        has_right ? 1 << 30 : 0,
        owned_bits(item),
        wrap || wall >= 32 * WORDS ? ~0u : ~(1u << wall / WORDS),
    };
    fetch_row(&walk);
    return walk;
}

PASS_KERNEL void pass(PASS_ARGUMENTS)
{
    const uint id = get_global_id(0);
    if (id / items * (long)chunk >= end - first) return;
    first += id / items * chunk;
    item_walk walk = start_walk(from, to, id % items, items, cols, wrap, rows, first, generations);
    // Every chunk ends with the slower, general step, although only the last needs it: work items
    // that run together wait for each other anyway.
    const int total = min(chunk, end - first) + 2 * DEPTH;
    item_populations none = {0};
    int taken = 0;
    ROLLED_FOR (int until = generations < DEPTH ? total : 2 * DEPTH; taken < total; until = total) {
        ROLLED_FOR (; taken < until; taken++) careful_step(&walk, first, taken, &none);
        ROLLED_FOR (; taken < total - DEPTH; taken++) full_step(&walk);
    }
}

PASS_KERNEL void counting_pass(PASS_ARGUMENTS)
{
    const uint id = get_global_id(0);
    if (id / items * (long)chunk >= end - first) return;
    first += id / items * chunk;
    end = min(first + chunk, end);
    item_walk walk = start_walk(from, to, id % items, items, cols, wrap, rows, first, generations);
    item_populations populations = {
        clamp((int4)(first0, end0, first1, end1), (int4)(first), (int4)(end)), wanted};
    UNROLLED_FOR (int j = 0; j < WORDS; j++)
        populations.columns[j] = column_bits(id % items, j, cols, wrap);
    ROLLED_FOR (int taken = 0; taken < end - first + 2 * DEPTH; taken++)
        careful_step(&walk, first, taken, &populations);
    UNROLLED_FOR (int g = 0; g < DEPTH; g++)
        add_to_sum(tally + 2 * (done + g), populations.alive[g]);
}
