// The host's staging area for a field. Callers come for a row or a few cells at a time, and each
// trip to the device takes tens of microseconds. So what is set gathers here, and what is got is
// read ahead.
#pragma once

#include "life/backends/opencl/field.h"

typedef struct {
    device_session *session;
    const device_field *field;
    device_buffer buffer; // the device's side of it
    uint8_t *bytes;       // both have the shape's staging_bytes
    enum { STAGING_EMPTY, STAGING_READ, STAGING_ROWS_SET, STAGING_RUNS_SET } holds;
    row_range rows;
    int64_t runs;
} field_staging;

void staging_set_rows(field_staging *staging, row_range rows, const uint8_t *plain);
void staging_set_cells(field_staging *staging, int64_t row, int64_t col, int64_t count);
void staging_get_rows(field_staging *staging, row_range rows, uint8_t *plain);

// Before anything else uses the field. Sends what was set, and forgets what was read.
void staging_flush(field_staging *staging);
