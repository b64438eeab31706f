// The kernels that don't depend on the rule.

// With 8 words, an item's bit is a byte of the plain row. This is the byte of its bit 0.
INLINE int first_byte(int item, int wrap)
{
    return item * (OWN / 8) - wrap / 8;
}

INLINE bool is_in_row(int byte, int cols)
{
    return byte >= 0 && byte <= (cols - 1) / 8;
}

// A work item for each item of the rows from `first` up to `end`.
#define CONVERSION_ARGUMENTS                                                                       \
    __global uint4 *field, __global uchar *plain, int items, int cols, int wrap, int first,        \
        int end, int plain_first, int pitch

__kernel void pack(CONVERSION_ARGUMENTS)
{
    const int row = get_global_id(0) / items, item = get_global_id(0) % items;
    if (row >= end - first) return;
    plain += (long)(plain_first + row) * pitch;
    item_row cells = {{0}};
    for (int bit = 0, byte = first_byte(item, wrap); bit < 31; bit++, byte++) {
        const uint eight = is_in_row(byte, cols) ? plain[byte] : 0;
        UNROLLED_FOR (int j = 0; j < WORDS; j++) cells.word[j] |= (eight >> (7 - j) & 1) << bit;
    }
    UNROLLED_FOR (int j = 0; j < WORDS; j++) cells.word[j] &= column_bits(item, j, cols, wrap);
    store_row(field + quad_at(first + row, item, items), items, cells, ~0u);
}

__kernel void unpack(CONVERSION_ARGUMENTS)
{
    const int row = get_global_id(0) / items, item = get_global_id(0) % items;
    if (row >= end - first) return;
    plain += (long)(plain_first + row) * pitch;
    item_row cells = load_row(field + quad_at(first + row, item, items), items);
    UNROLLED_FOR (int j = 0; j < WORDS; j++) cells.word[j] &= column_bits(item, j, cols, wrap);
    for (int bit = item > 0, byte = first_byte(item, wrap) + bit; bit < 31; bit++, byte++) {
        uint eight = 0;
        UNROLLED_FOR (int j = 0; j < WORDS; j++) eight |= (cells.word[j] >> bit & 1) << (7 - j);
        if (is_in_row(byte, cols)) plain[byte] = eight;
    }
}

INLINE int owner_of(long place)
{
    return max(place - WORDS, 0L) / OWN;
}

INLINE __global uint *word_at(__global uint *field, int row, int item, int word, int items)
{
    return field + 4 * (quad_at(row, item, items) + word / 4 * items) + word % 4;
}

// A work item for each run, which is a row, a column and a count.
__kernel void set_runs(__global uint *field, __global const int *runs, int items, int wrap,
                       int count)
{
    if (get_global_id(0) >= count) return;
    runs += 3 * get_global_id(0);
    const long first = (long)runs[1] + wrap, end = first + runs[2];
    for (int item = owner_of(first); item <= owner_of(end - 1); item++)
        for (int j = 0; j < WORDS; j++) {
            const vec bits =
                owned_bits(item) & bits_before(end, item, j) & ~bits_before(first, item, j);
            if (bits) atomic_or(word_at(field, runs[0], item, j, items), bits);
        }
}

INLINE int bit_of(long place)
{
    return (place - (long)owner_of(place) * OWN) / WORDS;
}

// Copies WORDS cells of a row, from the column `col` on and around, to the places from `to` on.
// They lie in different words, so all loads can go before the first store.
INLINE void copy_cells(__global uint *field, int row, int items, int cols, int col, long to)
{
    uint words[WORDS];
    UNROLLED_FOR (int i = 0; i < WORDS; i++) {
        const long from = WORDS + (long)(((uint)col + i) % (uint)cols), place = to + i;
        const uint cell =
            *word_at(field, row, owner_of(from), from % WORDS, items) >> bit_of(from) & 1;
        const uint old = *word_at(field, row, owner_of(place), place % WORDS, items);
        words[i] = (old & ~(1u << bit_of(place))) | cell << bit_of(place);
    }
    UNROLLED_FOR (int i = 0; i < WORDS; i++)
        *word_at(field, row, owner_of(to + i), (to + i) % WORDS, items) = words[i];
}

// Renews the places at a row's ends on a torus. A work item for each row.
__kernel void wrap_rows(__global uint *field, int items, int cols, int first, int end)
{
    if (get_global_id(0) >= end - first) return;
    const int row = first + get_global_id(0);
    copy_cells(field, row, items, cols, cols - 1 - (WORDS - 1) % cols, 0);
    copy_cells(field, row, items, cols, 0, (long)WORDS + cols);
}

// `found` gets the population in two words, then how far the first live row is from the field's
// end, and how far the last one's end is from its start.
__kernel void survey(__global const uint4 *field, __global uint *found, int items, int cols,
                     int wrap, int rows, int chunk)
{
    const long first = get_global_id(0) / items * chunk;
    const int item = get_global_id(0) % items;
    if (first >= rows) return;
    vec columns[WORDS];
    UNROLLED_FOR (int j = 0; j < WORDS; j++) columns[j] = column_bits(item, j, cols, wrap);
    uint alive = 0, from_end = 0, from_start = 0;
    for (int y = first; y < min(first + chunk, (long)rows); y++) {
        const item_row cells = load_row(field + quad_at(y, item, items), items);
        const uint before = alive;
        UNROLLED_FOR (int j = 0; j < WORDS; j++) alive += popcount(cells.word[j] & columns[j]);
        if (alive > before) from_end = max(from_end, (uint)(rows - y)), from_start = y + 1;
    }
    if (!alive) return;
    add_to_sum(found, alive);
    atomic_max(found + 2, from_end);
    atomic_max(found + 3, from_start);
}
