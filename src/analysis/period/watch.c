#include "analysis/period/watch.h"

#include "analysis/period/copy.h"

#include <stdlib.h>

// A look ends an epoch, so they are a usual halo depth apart. Where that costs little, there is
// also one after each of the first generations, which finds short periods soon.
enum { STRIDE = 32, MOST_ALIVE_FOR_CLOSE_LOOKS = 100000 };

struct repeat_watch {
    life_board *board;
    band_copy copy;
    int64_t origin;
    int64_t since;    // the board was as in the copy at this generation
    int64_t renewal;  // of the copy
    bool closely;     // it looks at each of the first generations since
    int64_t multiple; // of the period, once the board has come back; otherwise 0
    int64_t due;      // the next look, in generations since
    int64_t period;
};

double watch_bytes(int64_t rows, int64_t cols)
{
    return runs_bytes(rows, cols);
}

static bool renew(repeat_watch *watch, bool closely, halolife_error *error)
{
    watch->since = board_generation(watch->board);
    // After a resume, the first copy is off the usual generations, and lasts a stride at least.
    int64_t age = STRIDE;
    while (watch->origin + age < watch->since + STRIDE) age *= 2;
    watch->renewal = watch->origin + age;
    watch->closely = closely || board_population(watch->board) <= MOST_ALIVE_FOR_CLOSE_LOOKS;
    watch->due = watch->closely ? 1 : STRIDE;
    return copy_take(&watch->copy, error);
}

repeat_watch *watch_create(life_board *board, int64_t origin, halolife_error *error)
{
    repeat_watch *watch = malloc(sizeof *watch);
    if (watch) *watch = (repeat_watch){board, .origin = origin};
    if (error_agree(board_describe(board)->comm, watch || error_failed(error, "out of memory"),
                    error) &&
        copy_init(&watch->copy, board, error) && renew(watch, false, error))
        return watch;
    watch_destroy(watch);
    return NULL;
}

void watch_destroy(repeat_watch *watch)
{
    if (watch) copy_free(&watch->copy);
    free(watch);
}

int64_t watch_until_due(const repeat_watch *watch)
{
    const int64_t look = watch->since + watch->due;
    return (watch->multiple ? look : min64(look, watch->renewal)) - board_generation(watch->board);
}

// The board first came back after `multiple` generations, a number of strides. So its period is
// that, or that over a power of two up to the stride: any other divisor would have shown sooner.
static void try_next_divisor(repeat_watch *watch, int64_t tried)
{
    const int64_t least = max64(tried, watch->closely ? STRIDE : 0);
    for (watch->due = watch->multiple / STRIDE; watch->due <= least;) watch->due *= 2;
    if (watch->due == watch->multiple) watch->period = watch->multiple;
}

bool watch_look(repeat_watch *watch, halolife_error *error)
{
    if (watch_until_due(watch) > 0) return true;
    const int64_t now = board_generation(watch->board), age = now - watch->since;
    bool same = false;
    if (age == watch->due && !copy_compare(&watch->copy, &same, error)) return false;

    if (same && (watch->multiple || (watch->closely && age <= STRIDE))) {
        watch->period = age;
    } else if (same) {
        watch->multiple = age;
        watch->since = now;
        try_next_divisor(watch, 0);
    } else if (watch->multiple) {
        try_next_divisor(watch, age);
    } else if (now == watch->renewal) {
        return renew(watch, false, error);
    } else {
        watch->due += age < STRIDE ? 1 : STRIDE;
    }
    return true;
}

bool watch_has_repeated(const repeat_watch *watch)
{
    return watch->multiple || watch->period;
}

int64_t watch_period(const repeat_watch *watch)
{
    return watch->period;
}

bool watch_look_ahead(repeat_watch *watch, halolife_error *error)
{
    if (watch->period) return true;
    if (!watch->multiple) {
        if (!renew(watch, true, error)) return false;
        watch->renewal = INT64_MAX;
    }
    board_end_trace(watch->board);
    board_set_balance(watch->board, false);
    while (!watch->period && (watch->multiple || watch->due <= STRIDE))
        if (!board_advance(watch->board, &(board_epoch){watch_until_due(watch)}, error) ||
            !watch_look(watch, error))
            return false;
    return board_check(watch->board, error);
}
