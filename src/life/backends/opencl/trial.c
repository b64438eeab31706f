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

typedef struct {
    device_session *session;
    backend_spec spec; // with the trial's columns
    device_buffer staging, tally;
    device_field pair[2];
} device_trial;

static void advance_on_device(device_trial *trial, trial_rows rows, const strip_step *step)
{
    device_session *session = trial->session;
    const row_range all = {0, ROWS};
    const plain_rows plain = {trial->staging, 0, PITCH};
    session_write(session, MAIN_QUEUE, trial->staging, 0, sizeof(trial_rows), rows);
    field_pack(session, MAIN_QUEUE, trial->pair[0], all, plain);
    const field_sweep sweep = {MAIN_QUEUE, all, .counted = {all}, trial->tally};
    field_advance(session, trial->pair, &sweep, step);
    field_add_populations(session, MAIN_QUEUE, trial->tally, step);
    field_unpack(session, plain, trial->pair[0], all);
    session_read(session, MAIN_QUEUE, trial->staging, 0, sizeof(trial_rows), rows);
}

// A byte for each cell, in a frame of one more. A field doesn't wrap at its top and bottom.
typedef uint8_t trial_cells[ROWS + 2][8 * PITCH + 2];

// Returns the population.
static int64_t step_reference(const backend_spec *spec, trial_cells cells, int64_t generation)
{
    for (int y = 1; spec->torus && y <= ROWS; y++)
        cells[y][0] = cells[y][spec->cols], cells[y][spec->cols + 1] = cells[y][1];
    trial_cells old;
    memcpy(old, cells, sizeof old);
    const rule_table table = rule_table_at(spec->rule, generation);
    int64_t population = 0;
    for (int y = 1; y <= ROWS; y++) {
        reference_row(cells[y] + 1, old[y - 1] + 1, old[y] + 1, old[y + 1] + 1, spec->cols, &table);
        for (int x = 1; x <= spec->cols; x++) population += cells[y][x];
    }
    return population;
}

// Each pass starts from the soup, as a rule may leave nothing of it for a second one to get wrong.
static bool pass_is_right(device_trial *trial, const strip_step *step)
{
    const int64_t cols = trial->spec.cols;
    trial_rows rows = {{0}};
    trial_cells cells = {{0}};
    for (int y = 0; y < ROWS; y++) {
        soup_row(rows[y], soup_prepare(1, 0.5), y, cols);
        for (int x = 0; x < cols; x++) cells[y + 1][x + 1] = (uint8_t)cell_of(rows, y, x);
    }
    advance_on_device(trial, rows, step);

    bool same = true;
    for (int g = 0; g < step->generations; g++) {
        const int64_t population = step_reference(&trial->spec, cells, step->from + g);
        same &= !step->populations || step->populations[g] == population;
    }
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < cols; x++) same &= cells[y + 1][x + 1] == cell_of(rows, y, x);
    return same;
}

// A full pass, a counting one, and a short one.
static bool passes_are_right(device_trial *trial, int64_t from)
{
    const int depth = trial->session->shape.depth;
    int64_t populations[SHAPE_WORDS] = {0};
    return pass_is_right(trial, &(strip_step){depth, .from = from}) &&
           pass_is_right(trial, &(strip_step){depth, populations, .from = from}) &&
           pass_is_right(trial, &(strip_step){1, .from = from});
}

bool trial_run(device_session *session, const backend_spec *spec, device_buffer staging,
               device_buffer tally)
{
    if (!session_ok(session)) return false;
    device_trial trial = {session, *spec, staging, tally};
    trial.spec.cols = LEAST_COLS + spec->cols % SHAPE_WORDS; // as the kernels were compiled for
    const device_shape real = session->shape;
    session->shape = shape_plan(&trial.spec);
    session->shape.depth = real.depth;
    session->shape.wave = 2 * (int64_t)session->shape.items;

    for (int i = 0; i < 2; i++) trial.pair[i] = field_create(session, ROWS);
    const bool right =
        passes_are_right(&trial, 0) && (!session->alternates || passes_are_right(&trial, 1));
    for (int i = 0; i < 2; i++) session_release(session, &trial.pair[i].buffer);
    session->shape = real;
    return session_ok(session) &&
           (right ||
            error_failed(&session->failure,
                         "%s computes wrong cells in a trial; try another version of its driver",
                         session->device.label));
}
