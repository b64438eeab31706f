#include "life/backends/opencl/staging.h"

#include <string.h>

enum { LONGEST_RUN = 1 << 16 }; // for one work item

static int64_t row_bytes(const field_staging *staging)
{
    return staging->session->shape.plain_bytes;
}

static int64_t most_rows(const field_staging *staging)
{
    return staging->session->shape.staging_bytes / row_bytes(staging);
}

static plain_rows staged_rows(const field_staging *staging)
{
    return (plain_rows){staging->buffer, 0, row_bytes(staging)};
}

void staging_flush(field_staging *staging)
{
    device_session *session = staging->session;
    if (staging->holds == STAGING_ROWS_SET) {
        session_write(session, MAIN_QUEUE, staging->buffer, 0,
                      range_count(staging->rows) * row_bytes(staging), staging->bytes);
        field_pack(session, MAIN_QUEUE, *staging->field, staging->rows, staged_rows(staging));
    } else if (staging->holds == STAGING_RUNS_SET) {
        session_write(session, MAIN_QUEUE, staging->buffer, 0,
                      staging->runs * (int64_t)sizeof(cell_run), staging->bytes);
        field_set_runs(session, *staging->field, staging->buffer, staging->runs);
    }
    staging->holds = STAGING_EMPTY;
    staging->runs = 0;
}

void staging_set_rows(field_staging *staging, row_range rows, const uint8_t *plain)
{
    while (range_count(rows)) {
        if (staging->holds != STAGING_ROWS_SET || staging->rows.end != rows.first ||
            range_count(staging->rows) == most_rows(staging)) {
            staging_flush(staging);
            staging->holds = STAGING_ROWS_SET;
            staging->rows = (row_range){rows.first, rows.first};
        }
        const int64_t held = range_count(staging->rows);
        const int64_t count = min64(range_count(rows), most_rows(staging) - held);
        memcpy(staging->bytes + held * row_bytes(staging), plain, count * row_bytes(staging));
        plain += count * row_bytes(staging);
        rows.first = staging->rows.end += count;
    }
}

void staging_set_cells(field_staging *staging, int64_t row, int64_t col, int64_t count)
{
    const int64_t most_runs = staging->session->shape.staging_bytes / (int64_t)sizeof(cell_run);
    for (const int64_t end = col + count; col < end; col += LONGEST_RUN) {
        if (staging->holds != STAGING_RUNS_SET || staging->runs == most_runs)
            staging_flush(staging);
        staging->holds = STAGING_RUNS_SET;
        const cell_run run = {(int)row, (int)col, (int)min64(LONGEST_RUN, end - col)};
        memcpy(staging->bytes + staging->runs++ * sizeof run, &run, sizeof run);
    }
}

// A caller that reads in order gets twice as many rows read ahead each time.
static void read_rows(field_staging *staging, row_range rows)
{
    const bool goes_on = staging->holds == STAGING_READ && staging->rows.end == rows.first;
    const int64_t wanted = max64(range_count(rows), goes_on ? 2 * range_count(staging->rows) : 0);
    staging_flush(staging);
    staging->holds = STAGING_READ;
    staging->rows = (row_range){
        rows.first, min64(rows.first + min64(wanted, most_rows(staging)), staging->field->rows)};
    field_unpack(staging->session, staged_rows(staging), *staging->field, staging->rows);
    session_read(staging->session, MAIN_QUEUE, staging->buffer, 0,
                 range_count(staging->rows) * row_bytes(staging), staging->bytes);
}

void staging_get_rows(field_staging *staging, row_range rows, uint8_t *plain)
{
    while (range_count(rows)) {
        if (staging->holds != STAGING_READ || rows.first < staging->rows.first ||
            rows.first >= staging->rows.end)
            read_rows(staging, rows);
        const int64_t count = range_count(range_overlap(rows, staging->rows));
        memcpy(plain, staging->bytes + (rows.first - staging->rows.first) * row_bytes(staging),
               count * row_bytes(staging));
        plain += count * row_bytes(staging);
        rows.first += count;
    }
}
