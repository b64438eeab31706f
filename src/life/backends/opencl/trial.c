#include "life/backends/opencl/trial.h"

#include "analysis/verify/blocks.h"
#include "life/backends/opencl/field.h"
#include "life/soup.h"

#include <string.h>

enum { ROWS = 64, LEAST_COLS = 504, PITCH = 64 }; // three items, in two chunks

typedef uint8_t trial_rows[ROWS][PITCH];

static int cell_of(trial_rows rows, int y, int x)
{
    return rows[y][x / 8] >> (7 - x % 8) & 1;
}

// A field doesn't wrap at its top and bottom.
static row_range compared_rows(const device_shape *shape)
{
    const int generations = shape->wrap ? 2 * shape->depth + 1 : 0;
    return (row_range){generations, ROWS - generations};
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

    const field_sweep sweep = {MAIN_QUEUE, all, .counted = {compared_rows(&session->shape)}, tally};
    const int depth = session->shape.depth;
    int64_t census[SHAPE_WORDS] = {0};
    const strip_step steps[] = {{depth}, {depth, census}, {1}};
    for (int i = 0; i < 3; i++) {
        field_advance(session, pair, &sweep, &steps[i]);
        field_add_census(session, MAIN_QUEUE, tally, &steps[i]);
    }

    field_unpack(session, plain, pair[0], all);
    session_read(session, MAIN_QUEUE, staging, 0, sizeof(trial_rows), rows);
    for (int i = 0; i < 2; i++) session_release(session, &pair[i].buffer);
    return census[depth - 1];
}

// Fills in the compared rows of `after`. Returns their population, or -1 without memory.
static int64_t advance_reference(const device_shape *shape, const backend_spec *spec,
                                 trial_rows before, int generations, trial_rows after)
{
    block_board *board = blocks_create(ROWS, spec->cols, spec->torus, spec->rule);
    if (!board) return -1;
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < spec->cols; x++)
            if (cell_of(before, y, x)) blocks_set(board, y, x);
    blocks_advance(board, generations, INT64_MAX);
    int64_t population = 0;
    memset(after, 0, sizeof(trial_rows));
    const row_range rows = compared_rows(shape);
    for (int64_t y = rows.first; y < rows.end; y++)
        for (int x = 0; x < spec->cols; x++) {
            const int alive = blocks_take(board, y, x);
            after[y][x / 8] |= alive << (7 - x % 8);
            population += alive;
        }
    if (!blocks_are_whole(board)) population = -1;
    blocks_destroy(board);
    return population;
}

static bool check_against_reference(device_session *session, const backend_spec *spec,
                                    trial_rows before, trial_rows after, int64_t population)
{
    const device_shape *shape = &session->shape;
    trial_rows expected;
    const int64_t counted = advance_reference(shape, spec, before, 2 * shape->depth, expected);
    if (counted < 0 || advance_reference(shape, spec, before, 2 * shape->depth + 1, expected) < 0)
        return error_failed(&session->failure, "out of memory");
    bool same = population == counted;
    const row_range rows = compared_rows(shape);
    for (int y = (int)rows.first; y < rows.end; y++)
        for (int x = 0; x < spec->cols; x++)
            same &= cell_of(expected, y, x) == cell_of(after, y, x);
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
