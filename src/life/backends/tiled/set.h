// Sets of tiles, in order: line by line from the top, and each line from the left.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A line of tiles is cut into groups of so many, which one mask covers. Bit 0 is the leftmost.
enum { GROUP_TILES = 32 };

typedef struct {
    int64_t key;
    uint32_t tiles;
} set_entry;

typedef struct {
    set_entry *entries;
    int64_t count, room;
} tile_set;

static inline int64_t set_key(int64_t line, int64_t group)
{
    return line << 32 | group;
}

static inline int32_t set_line(set_entry entry)
{
    return (int32_t)(entry.key >> 32);
}

static inline int32_t set_group(set_entry entry)
{
    return (int32_t)entry.key;
}

// A set begins as all zero. Those that return bool are false if memory runs out.
void set_free(tile_set *set);

// Quick at or near the set's end.
bool set_add(tile_set *set, int64_t key, uint32_t tiles);

// The index of the first entry whose key is at least that.
int64_t set_find(const tile_set *set, int64_t key);

// Makes `all` the union of four other sets, and empties those.
bool set_unite(tile_set *all, tile_set parts[4]);
