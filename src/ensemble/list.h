// A list of 64-bit keys in the order given, in which a run of consecutive keys takes one entry.
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { LIST_MAX_RUNS = 10000000 };

typedef struct {
    uint64_t first, last;
    int64_t place; // of its first key in the list
} key_run;

// It starts zeroed.
typedef struct {
    int64_t count; // of keys
    int64_t run_count, room;
    key_run *runs; // for free()
} key_list;

// The count must stay within its type. False if memory runs out.
bool list_append(key_list *list, uint64_t first, uint64_t last, halolife_error *error);

uint64_t list_at(const key_list *list, int64_t place);

// Gives the place of a key that is in the list twice, or -1. False if memory runs out.
bool list_find_repeat(const key_list *list, int64_t *place, halolife_error *error);

uint64_t list_hash(const key_list *list);
