#include "life/backends/tiled/memo.h"

#include "base/os/pages.h"
#include "life/backends/tiled/field.h"

#include <xxhash.h>

// A recalled window saves about eight times what a look-up costs.
enum { ROUND = 4096, WORTHWHILE = ROUND / 8, REST = 15 * ROUND };

typedef struct memo_entry {
    _Alignas(64) uint32_t seen; // the hash of the last window that came here
    unsigned kind, outcome;     // the kind of pass is 0 in an empty entry
    tile_cells next;
    uint64_t rows[TILE_WINDOW];
} memo_entry;

void memo_init(tile_memo *memo, int strips)
{
    const uint32_t size = MEMO_RANK_BYTES / sizeof(memo_entry) / strips;
    *memo = (tile_memo){size ? pages_map_sparse(size * sizeof(memo_entry)) : NULL, size};
}

void memo_free(tile_memo *memo)
{
    if (memo->entries) pages_unmap(memo->entries, memo->size * sizeof(memo_entry));
}

// xxHash is quickest on pieces of up to two slices.
static uint64_t hash_of(const tile_window *window)
{
    uint64_t hash = 0;
    for (int y = 0; y < TILE_WINDOW; y += 2 * TILE_MARGIN)
        if (~window->dead_slices >> y / TILE_MARGIN & 3)
            hash += XXH3_64bits_withSeed(&window->rows[y], sizeof(uint64_t[2 * TILE_MARGIN]), y);
    return hash;
}

// The entry for a window that has been seen before, or NULL.
static memo_entry *find_entry(tile_memo *memo, const tile_window *window)
{
    if (++memo->tried == ROUND) {
        memo->tried = memo->recalled < WORTHWHILE ? -REST : 0;
        memo->recalled = 0;
    }
    if (memo->tried < 0) return NULL;
    const uint64_t hash = hash_of(window);
    memo_entry *entry = &memo->entries[(hash >> 32) * memo->size >> 32];
    const bool again = entry->seen == (uint32_t)hash;
    entry->seen = (uint32_t)hash;
    return again ? entry : NULL;
}

unsigned memo_advance(tile_memo *memo, const life_kernel *kernel, const kernel_routine *routine,
                      tile_cells *next, const tile_window *window, tile_pass *pass)
{
    const bool plain = !pass->limits && !pass->count_at;
    memo_entry *entry = plain && memo->entries ? find_entry(memo, window) : NULL;
    if (!entry) return kernel->advance(routine, next, window, pass);

    const unsigned kind = 2 * pass->generations + (int)(pass->from & 1);
    const bool known =
        entry->kind == kind && memcmp(entry->rows, window->rows, sizeof entry->rows) == 0;
    if (!known) {
        field_copy(entry->rows, window->rows, sizeof entry->rows);
        entry->kind = kind;
        entry->outcome = kernel->advance(routine, &entry->next, window, pass);
    }
    memo->recalled += known;
    if (entry->outcome & TILE_ALIVE) field_copy(next, &entry->next, sizeof *next);
    return entry->outcome | (known ? MEMO_RECALLED : 0);
}
