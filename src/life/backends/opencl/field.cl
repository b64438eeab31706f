// How a device holds cells. The .cl files are one OpenCL C 1.2 program, which begins here.
//
// A row is cut into items, each WORDS words wide. Place p of a row is in word p % WORDS, so that
// its neighbours are the same bit of the words beside it. Item i has the places from OWN * i on, at
// bit (p - OWN * i) / WORDS. Its bits 0 and 31 belong to the items beside it, and are zero in
// memory, except that the first item owns its bit 0.
//
// Column x is at place x + WRAP. On a torus, WRAP places at each end repeat the row's other end.
// Memory holds [row][quad][item] quads of words, so that neighbouring items load adjacent bytes.
// PAD dead rows lie above a field's first row, and below its last.
//
// The host defines WORDS and PAD.

#define OWN (30 * WORDS)
#define QUADS (WORDS / 4)

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED_FOR _Pragma("unroll") for
#define ROLLED_FOR _Pragma("unroll 1") for

typedef uint vec;

typedef struct {
    vec word[WORDS];
} item_row;

INLINE long quad_at(int row, int item, int items)
{
    return ((long)row + PAD) * QUADS * items + item;
}

INLINE item_row load_row(__global const uint4 *at, int items)
{
    item_row row;
    UNROLLED_FOR (int q = 0; q < QUADS; q++) {
        const uint4 four = at[q * items];
        row.word[4 * q] = four.x, row.word[4 * q + 1] = four.y;
        row.word[4 * q + 2] = four.z, row.word[4 * q + 3] = four.w;
    }
    return row;
}

INLINE void store_row(__global uint4 *at, int items, item_row row, vec kept)
{
    UNROLLED_FOR (int q = 0; q < QUADS; q++)
        at[q * items] = (uint4)(row.word[4 * q] & kept, row.word[4 * q + 1] & kept,
                                row.word[4 * q + 2] & kept, row.word[4 * q + 3] & kept);
}

INLINE vec owned_bits(int item)
{
    return item ? 0x7ffffffe : 0x7fffffff;
}

// The bits of one of an item's words that lie before a place.
INLINE vec bits_before(long place, int item, int word)
{
    const long bits = (place - (long)item * OWN - word + WORDS - 1) / WORDS;
    return bits <= 0 ? 0 : bits >= 32 ? ~0u : (1u << bits) - 1;
}

// Those that the item owns, and that are columns of the board.
INLINE vec column_bits(int item, int word, int cols, int wrap)
{
    return owned_bits(item) & bits_before((long)cols + wrap, item, word) &
           ~bits_before(wrap, item, word);
}

// To a 64-bit sum in two words, as OpenCL 1.2 has no wider atomics.
INLINE void add_to_sum(__global uint *sum, uint count)
{
    if (count && atomic_add(sum, count) > UINT_MAX - count) atomic_inc(sum + 1);
}
