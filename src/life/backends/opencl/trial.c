#include "life/backends/opencl/trial.h"

#include "kernels/reference.h"
#include "life/backends/opencl/field.h"
#include "life/soup.h"

#include <string.h>

enum { ROWS = 64, LEAST_COLS = 504, PITCH = 64 }; // three items, in two chunks

typedef uint8_t trial_rows[ROWS][PITCH];

static int cell_of(trial_rows rows, int y, int x)
{
    return rows[y][x / 8] >> (7 - x % 8) & 1;
}

// A full pass, a counting one, and a short one. Gives the population after the second.
static int64_t advance_on_device(device_session *session, trial_rows rows, device_buffer staging,
                                 device_buffer tally)
{
    device_field pair[] = {field_create(session, ROWS), field_create(session, ROWS)};
    const row_range all = {0, ROWS};
    const plain_rows plain = {staging, 0, PITCH};
    session_write(session, MAIN_QUEUE, staging, 0, sizeof(trial_rows), rows);
    field_pack(session, MAIN_QUEUE, pair[0], all, plain);

    const field_sweep sweep = {MAIN_QUEUE, all, .counted = {all}, tally};
    const int depth = session->shape.depth;
    int64_t populations[SHAPE_WORDS] = {0};
    const strip_step steps[] = {{depth}, {depth, populations}, {1}};
    for (int i = 0; i < 3; i++) {
        field_advance(session, pair, &sweep, &steps[i]);
        field_add_populations(session, MAIN_QUEUE, tally, &steps[i]);
    }

    field_unpack(session, plain, pair[0], all);
    session_read(session, MAIN_QUEUE, staging, 0, sizeof(trial_rows), rows);
    for (int i = 0; i < 2; i++) session_release(session, &pair[i].buffer);
    return populations[depth - 1];
}

// A byte for each cell, in a frame of one more. A field doesn't wrap at its top and bottom.
typedef uint8_t trial_cells[ROWS + 2][8 * PITCH + 2];

// Returns the population.
static int64_t step_reference(const backend_spec *spec, trial_cells cells)
{
    for (int y = 1; spec->torus && y <= ROWS; y++)
        cells[y][0] = cells[y][spec->cols], cells[y][spec->cols + 1] = cells[y][1];
    trial_cells old;
    memcpy(old, cells, sizeof old);
    const rule_table table = rule_table_at(spec->rule, 0);
    int64_t population = 0;
    for (int y = 1; y <= ROWS; y++) {
        reference_row(cells[y] + 1, old[y - 1] + 1, old[y] + 1, old[y + 1] + 1, spec->cols, &table);
        for (int x = 1; x <= spec->cols; x++) population += cells[y][x];
    }
    return population;
}

static bool check_against_reference(device_session *session, const backend_spec *spec,
                                    trial_rows before, trial_rows after, int64_t population)
{
    trial_cells cells = {{0}};
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < spec->cols; x++) cells[y + 1][x + 1] = (uint8_t)cell_of(before, y, x);
    for (int g = 1; g < 2 * session->shape.depth; g++) step_reference(spec, cells);
    bool same = step_reference(spec, cells) == population;
    step_reference(spec, cells);
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < spec->cols; x++) same &= cells[y + 1][x + 1] == cell_of(after, y, x);
    return same ||
           error_failed(&session->failure,
                        "%s computes wrong cells in a trial; try another version of its driver",
                        session->device.label);
}

bool trial_run(device_session *session, const backend_spec *spec, device_buffer staging,
               device_buffer tally)
{
    backend_spec small = *spec;
    small.cols = LEAST_COLS + spec->cols % SHAPE_WORDS; // as the kernels were compiled for
    trial_rows before, after;
    for (int y = 0; y < ROWS; y++) soup_row(before[y], 1, 0.5, y, small.cols);
    memcpy(after, before, sizeof after);

    const device_shape real = session->shape;
    session->shape = shape_plan(&small);
    session->shape.wave = 2 * (int64_t)session->shape.items;
    const int64_t population = advance_on_device(session, after, staging, tally);
    session->shape = real;
    return session_ok(session) &&
           check_against_reference(session, &small, before, after, population);
}
