#include "life/backends/opencl/window.h"

#include <string.h>

enum { LONGEST_RUN = 1 << 16 }; // for one work item

static int64_t row_bytes(const field_window *window)
{
    return window->session->shape.plain_bytes;
}

static int64_t most_rows(const field_window *window)
{
    return window->session->shape.window_bytes / row_bytes(window);
}

static plain_rows staged_rows(const field_window *window)
{
    return (plain_rows){window->staging, 0, row_bytes(window)};
}

void window_empty(field_window *window)
{
    device_session *session = window->session;
    if (window->holds == WINDOW_ROWS_SET) {
        session_write(session, MAIN_QUEUE, window->staging, 0,
                      range_count(window->rows) * row_bytes(window), window->bytes);
        field_pack(session, MAIN_QUEUE, *window->field, window->rows, staged_rows(window));
    } else if (window->holds == WINDOW_RUNS_SET) {
        session_write(session, MAIN_QUEUE, window->staging, 0,
                      window->runs * (int64_t)sizeof(cell_run), window->bytes);
        field_set_runs(session, *window->field, window->staging, window->runs);
    }
    window->holds = WINDOW_EMPTY;
    window->runs = 0;
}

void window_set_rows(field_window *window, row_range rows, const uint8_t *plain)
{
    while (range_count(rows)) {
        if (window->holds != WINDOW_ROWS_SET || window->rows.end != rows.first ||
            range_count(window->rows) == most_rows(window)) {
            window_empty(window);
            window->holds = WINDOW_ROWS_SET;
            window->rows = (row_range){rows.first, rows.first};
        }
        const int64_t held = range_count(window->rows);
        const int64_t count = min64(range_count(rows), most_rows(window) - held);
        memcpy(window->bytes + held * row_bytes(window), plain, count * row_bytes(window));
        plain += count * row_bytes(window);
        rows.first = window->rows.end += count;
    }
}

void window_set_cells(field_window *window, int64_t row, int64_t col, int64_t count)
{
    const int64_t most_runs = window->session->shape.window_bytes / (int64_t)sizeof(cell_run);
    for (const int64_t end = col + count; col < end; col += LONGEST_RUN) {
        if (window->holds != WINDOW_RUNS_SET || window->runs == most_runs) window_empty(window);
        window->holds = WINDOW_RUNS_SET;
        const cell_run run = {(int)row, (int)col, (int)min64(LONGEST_RUN, end - col)};
        memcpy(window->bytes + window->runs++ * sizeof run, &run, sizeof run);
    }
}

// For a caller that goes on where it stopped, twice as many as before.
static void read_rows(field_window *window, row_range rows)
{
    const bool goes_on = window->holds == WINDOW_READ && window->rows.end == rows.first;
    const int64_t wanted = max64(range_count(rows), goes_on ? 2 * range_count(window->rows) : 0);
    window_empty(window);
    window->holds = WINDOW_READ;
    window->rows = (row_range){
        rows.first, min64(rows.first + min64(wanted, most_rows(window)), window->field->rows)};
    field_unpack(window->session, staged_rows(window), *window->field, window->rows);
    session_read(window->session, MAIN_QUEUE, window->staging, 0,
                 range_count(window->rows) * row_bytes(window), window->bytes);
}

void window_get_rows(field_window *window, row_range rows, uint8_t *plain)
{
    while (range_count(rows)) {
        if (window->holds != WINDOW_READ || rows.first < window->rows.first ||
            rows.first >= window->rows.end)
            read_rows(window, rows);
        const int64_t count = range_count(range_overlap(rows, window->rows));
        memcpy(plain, window->bytes + (rows.first - window->rows.first) * row_bytes(window),
               count * row_bytes(window));
        plain += count * row_bytes(window);
        rows.first += count;
    }
}
