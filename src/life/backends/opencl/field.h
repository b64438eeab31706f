// Rows of cells on a device, and what its kernels do with them. Rows are numbered from 0 in their
// field. All but field_survey and field_add_populations only queue their work.
#pragma once

#include "life/backends/opencl/session.h"

typedef struct {
    device_buffer buffer;
    int64_t rows;
} device_field;

// Dead. For session_release.
device_field field_create(device_session *session, int64_t rows);

void field_copy(device_session *session, device_field to, int64_t first, device_field from,
                row_range rows); // on the main queue
void field_clear(device_session *session, session_queue queue, device_field field, row_range rows);

// Plain rows in a buffer, `pitch` bytes apart, from its row `first` on.
typedef struct {
    device_buffer buffer;
    int64_t first, pitch;
} plain_rows;

void field_pack(device_session *session, session_queue queue, device_field to, row_range rows,
                plain_rows from);
void field_unpack(device_session *session, plain_rows to, device_field from, row_range rows);

typedef struct {
    cl_int row, col, count;
} cell_run;

// Brings the cells of `count` runs in a buffer to life.
void field_set_runs(device_session *session, device_field field, device_buffer runs, int64_t count);

typedef struct {
    int64_t population;
    row_range occupied;
} field_facts;

field_facts field_survey(device_session *session, device_field field, device_buffer tally);

// The generations of a step, for some rows. The field's ends are dead borders.
typedef struct {
    session_queue queue;
    row_range rows;       // that are known at first
    bool open[2];         // at such a side, each generation leaves one row less that is known
    row_range counted[2]; // for the step's populations; they must stay known, and not overlap
    device_buffer tally;
    cl_event *span; // if not NULL, gets the first and last pass for session_time
} field_sweep;

// From the first of two equal fields, where the result ends up as they change places.
// Returns the cell updates that this takes, with those that neighbouring work items both make.
double field_advance(device_session *session, device_field pair[2], const field_sweep *sweep,
                     const strip_step *step);

// Waits for that, if the step wants populations.
void field_add_populations(device_session *session, session_queue queue, device_buffer tally,
                           const strip_step *step);
