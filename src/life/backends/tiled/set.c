#include "life/backends/tiled/set.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

void set_free(tile_set *set)
{
    free(set->entries);
}

static bool reserve(tile_set *set, int64_t count)
{
    if (count <= set->room) return true;
    const int64_t room = count + count / 2 + 16;
    set_entry *entries = realloc(set->entries, room * sizeof *entries);
    if (!entries) return false;
    set->entries = entries;
    set->room = room;
    return true;
}

int64_t set_find(const tile_set *set, int64_t key)
{
    int64_t low = 0, high = set->count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (set->entries[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool set_add(tile_set *set, int64_t key, uint32_t tiles)
{
    enum { NEAR_END = 4 };
    int64_t at = set->count;
    for (; at > 0 && set->entries[at - 1].key >= key; at--)
        if (at == set->count - NEAR_END) {
            at = set_find(set, key);
            break;
        }
    if (at < set->count && set->entries[at].key == key) {
        set->entries[at].tiles |= tiles;
        return true;
    }
    if (!reserve(set, set->count + 1)) return false;
    set_entry *place = &set->entries[at];
    if (at < set->count) memmove(place + 1, place, (set->count - at) * sizeof *place);
    *place = (set_entry){key, tiles};
    set->count++;
    return true;
}

// Each part gets a sentinel, so that no branch depends on which part is next.
bool set_unite(tile_set *all, tile_set parts[4])
{
    const set_entry *next[4];
    int64_t most = 0;
    for (int i = 0; i < 4; i++) {
        if (!reserve(&parts[i], parts[i].count + 1)) return false;
        parts[i].entries[parts[i].count] = (set_entry){INT64_MAX};
        next[i] = parts[i].entries;
        most += parts[i].count;
        parts[i].count = 0;
    }
    if (!reserve(all, most)) return false;
    for (all->count = 0;; all->count++) {
        set_entry entry = {
            min64(min64(next[0]->key, next[1]->key), min64(next[2]->key, next[3]->key))};
        if (entry.key == INT64_MAX) return true;
        for (int i = 0; i < 4; i++) {
            const uint32_t has = next[i]->key == entry.key;
            entry.tiles |= next[i]->tiles & -has;
            next[i] += has;
        }
        all->entries[all->count] = entry;
    }
}
