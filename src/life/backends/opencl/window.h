// The host's window on a field. Callers come for a row or a few cells at a time, and each trip to
// the device takes tens of microseconds. So what is set gathers here, and what is got is read
// ahead.
#pragma once

#include "life/backends/opencl/field.h"

typedef struct {
    device_session *session;
    const device_field *field;
    device_buffer staging; // the device's side of it
    uint8_t *bytes;        // both have the shape's window_bytes
    enum { WINDOW_EMPTY, WINDOW_READ, WINDOW_ROWS_SET, WINDOW_RUNS_SET } holds;
    row_range rows;
    int64_t runs;
} field_window;

void window_set_rows(field_window *window, row_range rows, const uint8_t *plain);
void window_set_cells(field_window *window, int64_t row, int64_t col, int64_t count);
void window_get_rows(field_window *window, row_range rows, uint8_t *plain);

// Before anything else uses the field. Sends what was set, and forgets what was read.
void window_empty(field_window *window);
