#include "analysis/period/runs.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

// A run begins with a word that has its row, its first word's place in that row, and its length.
enum { LENGTH_BITS = 8, PLACE_BITS = 25, LONGEST_RUN = (1 << LENGTH_BITS) - 1 };
_Static_assert(BOARD_MAX_SIDE / 64 < 1 << PLACE_BITS, "a row's words can be numbered");

static int64_t length_of(uint64_t head)
{
    return (int64_t)(head & LONGEST_RUN);
}

double runs_bytes(int64_t rows, int64_t cols)
{
    const int64_t words = divide_up(cols, 64);
    return (double)rows * (double)sizeof(uint64_t) *
           (double)(words + divide_up(words, LONGEST_RUN));
}

// Room that isn't used takes only addresses.
bool runs_make_room(word_runs *runs, int64_t more)
{
    if (runs->count + more <= runs->room) return true;
    const int64_t room = runs->count + runs->count / 8 + more + 1024;
    uint64_t *words = realloc(runs->words, room * sizeof *words);
    runs->out_of_memory |= !words;
    if (words) runs->words = words, runs->room = room;
    return words;
}

void runs_append_row(word_runs *runs, const life_board *board, int64_t row, uint8_t *plain)
{
    int64_t head = 0, next_place = -1; // that would go on with the open run
    for (byte_range got = {0, 0};
         range_count(got = board_get_stretch(board, row, got.end, plain)) &&
         runs_make_room(runs, range_count(got) / 4 + 2);) {
        memset(plain + got.end, 0, -got.end & 7);
        for (int64_t place = got.first / 8; place < divide_up(got.end, 8); place++) {
            uint64_t word;
            memcpy(&word, plain + 8 * place, sizeof word);
            if (!word) continue;
            if (place != next_place || length_of(runs->words[head]) == LONGEST_RUN)
                runs->words[head = runs->count++] = ((uint64_t)row << PLACE_BITS | place)
                                                    << LENGTH_BITS;
            runs->words[head]++;
            runs->words[runs->count++] = word;
            next_place = place + 1;
        }
    }
}

int64_t runs_row_at(const word_runs *runs, int64_t at)
{
    return at < runs->count ? (int64_t)(runs->words[at] >> (PLACE_BITS + LENGTH_BITS)) : INT64_MAX;
}

int64_t runs_skip_to(const word_runs *runs, int64_t at, int64_t row)
{
    while (runs_row_at(runs, at) < row) at += 1 + length_of(runs->words[at]);
    return at;
}

int64_t runs_count_alive(const word_runs *runs, int64_t at, int64_t row)
{
    int64_t alive = 0;
    for (; runs_row_at(runs, at) == row; at += 1 + length_of(runs->words[at]))
        for (int64_t i = 1; i <= length_of(runs->words[at]); i++)
            alive += __builtin_popcountll(runs->words[at + i]);
    return alive;
}

// Within one row, heads are in the order of their places.
bool runs_overlap(const word_runs *runs, int64_t at, const word_runs *other, int64_t row)
{
    for (int64_t other_at = 0; runs_row_at(runs, at) == row && other_at < other->count;) {
        const uint64_t *a = runs->words + at, *b = other->words + other_at;
        const int64_t offset = (int64_t)(*b >> LENGTH_BITS) - (int64_t)(*a >> LENGTH_BITS);
        for (int64_t i = max64(0, offset); i < min64(length_of(*a), offset + length_of(*b)); i++)
            if (a[1 + i] & b[1 + i - offset]) return true;
        if (length_of(*a) < offset + length_of(*b))
            at += 1 + length_of(*a);
        else
            other_at += 1 + length_of(*b);
    }
    return false;
}
