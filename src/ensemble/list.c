#include "ensemble/list.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

bool list_append(key_list *list, uint64_t first, uint64_t last, halolife_error *error)
{
    key_run *latest = list->run_count ? &list->runs[list->run_count - 1] : NULL;
    if (latest && first > 0 && latest->last == first - 1) {
        latest->last = last;
    } else {
        if (!latest || list->run_count == list->room) {
            key_run *runs = reallocarray(list->runs, 2 * list->room + 1, sizeof *runs);
            if (!runs) return error_no_memory(error);
            list->runs = runs, list->room = 2 * list->room + 1;
        }
        list->runs[list->run_count++] = (key_run){first, last, list->count};
    }
    list->count += (int64_t)(last - first) + 1;
    return true;
}

uint64_t list_at(const key_list *list, int64_t place)
{
    const key_run *run = list->runs;
    for (int64_t count = list->run_count; count > 1; count -= count / 2)
        if (run[count / 2].place <= place) run += count / 2;
    return run->first + (place - run->place);
}

static int compare_runs(const void *left, const void *right)
{
    const key_run *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

bool list_find_repeat(const key_list *list, int64_t *place, halolife_error *error)
{
    *place = -1;
    if (list->run_count < 2) return true;
    key_run *sorted = malloc(list->run_count * sizeof *sorted);
    if (!sorted) return error_no_memory(error);
    memcpy(sorted, list->runs, list->run_count * sizeof *sorted);
    qsort(sorted, list->run_count, sizeof *sorted, compare_runs);
    for (int64_t i = 1; i < list->run_count && *place < 0; i++)
        if (sorted[i].first <= sorted[i - 1].last) *place = sorted[i].place;
    free(sorted);
    return true;
}

uint64_t list_hash(const key_list *list)
{
    return list->runs ? XXH3_64bits(list->runs, list->run_count * sizeof *list->runs) : 0;
}
