#include "analysis/period/search.h"

#include "analysis/period/copy.h"

#include <stdlib.h>

// A comparison ends an epoch, so comparisons are a usual halo depth apart. On a board with few live
// cells there is also one after each of the first generations, which finds short periods soon.
enum { STRIDE = 32, MOST_ALIVE_FOR_EVERY_GENERATION = 100000 };

struct period_search {
    life_board *board;
    band_copy copy;
    int64_t origin;
    int64_t since;    // the board was as in the copy at this generation
    int64_t renewal;  // of the copy
    bool closely;     // it compares at each of the first generations after the copy
    int64_t multiple; // of the period, once the board has come back; otherwise 0
    int64_t due;      // the next comparison, in generations after the copy
    int64_t period;
};

double period_bytes(int64_t rows, int64_t cols)
{
    return runs_bytes(rows, cols);
}

static bool renew(period_search *search, bool closely, halolife_error *error)
{
    search->since = board_generation(search->board);
    // After a resume, the first copy is off the usual generations, and lasts a stride at least.
    int64_t age = STRIDE;
    while (search->origin + age < search->since + STRIDE) age *= 2;
    search->renewal = search->origin + age;
    search->closely =
        closely || board_count_stored(search->board) <= MOST_ALIVE_FOR_EVERY_GENERATION;
    search->due = search->closely ? 1 : STRIDE;
    return copy_take(&search->copy, error);
}

period_search *period_create(life_board *board, int64_t origin, halolife_error *error)
{
    period_search *search = malloc(sizeof *search);
    if (search) *search = (period_search){board, .origin = origin};
    if (error_agree(board_comm(board), search || error_no_memory(error), error) &&
        copy_init(&search->copy, board, error) && renew(search, false, error))
        return search;
    period_destroy(search);
    return NULL;
}

void period_destroy(period_search *search)
{
    if (search) copy_free(&search->copy);
    free(search);
}

int64_t period_until_due(const period_search *search)
{
    const int64_t due = search->since + search->due;
    return (search->multiple ? due : min64(due, search->renewal)) - board_generation(search->board);
}

// The board first came back after `multiple` generations, a number of strides. So its period is
// that, or that over a power of two up to the stride: any other divisor would have shown sooner.
static void try_next_divisor(period_search *search, int64_t tried)
{
    const int64_t least = max64(tried, search->closely ? STRIDE : 0);
    for (search->due = search->multiple / STRIDE; search->due <= least;) search->due *= 2;
    if (search->due == search->multiple) search->period = search->multiple;
}

bool period_check(period_search *search, halolife_error *error)
{
    if (period_until_due(search) > 0) return true;
    const int64_t now = board_generation(search->board), age = now - search->since;
    bool same = false;
    if (age == search->due && !copy_compare(&search->copy, &same, error)) return false;

    if (same && (search->multiple || (search->closely && age <= STRIDE))) {
        search->period = age;
    } else if (same) {
        search->multiple = age;
        search->since = now;
        try_next_divisor(search, 0);
    } else if (search->multiple) {
        try_next_divisor(search, age);
    } else if (now == search->renewal) {
        return renew(search, false, error);
    } else {
        search->due += age < STRIDE ? 1 : STRIDE;
    }
    return true;
}

bool period_has_repeated(const period_search *search)
{
    return search->multiple || search->period;
}

int64_t period_found(const period_search *search)
{
    return search->period;
}

bool period_look_ahead(period_search *search, halolife_error *error)
{
    if (search->period) return true;
    if (!search->multiple) {
        if (!renew(search, true, error)) return false;
        search->renewal = INT64_MAX;
    }
    clock_end_trace(board_clock(search->board));
    board_set_balance(search->board, false);
    while (!search->period && (search->multiple || search->due <= STRIDE))
        if (!board_advance(search->board, &(board_epoch){period_until_due(search)}, error) ||
            !period_check(search, error))
            return false;
    return board_check(search->board, error);
}
