#include "life/live.h"

#include "base/mpi/wait.h"

#include <endian.h>
#include <string.h>

enum { ROWS_PER_POLL = 64, WORD_BYTES = sizeof(uint64_t) };

static bool next_stretch(const life_strip *strip, live_cursor *at)
{
    const int64_t end_row = min64(at->rows.end, strip->rows.end);
    const byte_range wanted = {at->cols.first / 64 * WORD_BYTES,
                               divide_up(at->cols.end, 64) * WORD_BYTES};
    while (at->rows.first < end_row) {
        const byte_range left = {max64(at->rest.end, wanted.first), wanted.end};
        const byte_range got =
            range_count(left)
                ? strip->backend->get_stretch(strip, at->rows.first, left.first, at->plain)
                : (byte_range){0, 0};
        at->rest = range_overlap(got, left);
        if (range_count(at->rest)) {
            memset(at->plain + got.end, 0, -got.end & (WORD_BYTES - 1));
            return true;
        }
        at->rest = (byte_range){0, 0};
        at->rows.first = backend_next_live_row(strip, (row_range){at->rows.first + 1, end_row});
        if (at->rows.first % ROWS_PER_POLL == 0) wait_poll_watchdog();
    }
    return false;
}

int64_t live_read(const life_strip *strip, live_cursor *cursor, live_word *words, int64_t room)
{
    live_cursor at = *cursor;
    int64_t count = 0;
    while (count < room && (range_count(at.rest) || next_stretch(strip, &at))) {
        const int64_t col = 8 * at.rest.first;
        uint64_t cells;
        memcpy(&cells, at.plain + at.rest.first, sizeof cells);
        cells = be64toh(cells);
        if (col < at.cols.first) cells &= UINT64_MAX >> (at.cols.first - col);
        if (col + 64 > at.cols.end) cells &= ~(UINT64_MAX >> (at.cols.end - col));
        words[count] = (live_word){(int32_t)at.rows.first, (int32_t)col, cells};
        count += cells != 0;
        at.rest.first += WORD_BYTES;
    }
    *cursor = at;
    return count;
}
