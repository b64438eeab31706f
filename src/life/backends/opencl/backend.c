// A device as a back end. A rank that has one has a single strip, and so a single thread here.
#include "life/backends/common.h"
#include "life/backends/opencl/compile.h"
#include "life/backends/opencl/staging.h"
#include "life/backends/opencl/step.h"
#include "life/backends/opencl/trial.h"

#include <assert.h>
#include <stdlib.h>

typedef struct opencl_strip opencl_strip;

typedef struct {
    backend_spec spec;
    device_session session;
    device_stepper stepper;
    device_buffer staging;
    opencl_strip *prepared; // the one strip that has its second field, or NULL
    bool ptx;
} opencl_shared;

struct opencl_strip {
    life_strip base;
    opencl_shared *shared;
    device_strip cells;
    field_staging staging;
};

static void close_shared(void *opened)
{
    opencl_shared *shared = opened;
    if (!shared) return;
    stepper_free(&shared->stepper);
    session_release(&shared->session, &shared->staging);
    session_close(&shared->session);
    free(shared);
}

static opencl_shared *try_to_open(const backend_spec *spec, bool ptx, halolife_error *error)
{
    opencl_shared *shared = calloc(1, sizeof *shared);
    if (!shared) return backend_refuse_memory(error);
    shared->spec = *spec;
    shared->ptx = ptx;
    device_session *session = &shared->session;
    if (session_open(session, spec)) compile_kernels(session, spec, ptx);
    stepper_init(&shared->stepper, session, spec);
    shared->staging = session_allocate(session, session->shape.staging_bytes);
    if (trial_run(session, spec, shared->staging, shared->stepper.tallies[MAIN_QUEUE]))
        return shared;
    error_set(error, HALOLIFE_INVALID, "%s", session->failure.message);
    close_shared(shared);
    return NULL;
}

// NVIDIA's cards have other drivers too, which may not take its assembly language.
static void *open_shared(const backend_spec *spec, halolife_error *error)
{
    assert(spec->strips == 1);
    driver_setup saved;
    driver_begin_setup(&saved);
    opencl_shared *shared = NULL;
    if (spec->device->info.vendor == VENDOR_NVIDIA)
        shared = try_to_open(spec, true, &(halolife_error){HALOLIFE_OK});
    if (!shared) shared = try_to_open(spec, false, error);
    driver_end_setup(&saved);
    return shared;
}

static circuit_use circuit(const void *opened)
{
    const opencl_shared *shared = opened;
    const double operations = shared->session.operations;
    return shared->ptx ? (circuit_use){operations, "opencl-ptx"}
                       : (circuit_use){operations, "opencl"};
}

// Reading a strip changes its staging, and may be the first use of its memory.
static opencl_strip *state_of(const life_strip *strip)
{
    return (opencl_strip *)strip;
}

static life_strip *create(void *opened, row_range rows, const life_strip *old)
{
    (void)old;
    opencl_shared *shared = opened;
    opencl_strip *state = backend_new_strip(sizeof *state, &backend_opencl, &shared->spec, rows);
    uint8_t *bytes = state ? malloc(shared->session.shape.staging_bytes) : NULL;
    if (!bytes) {
        free(state);
        return NULL;
    }
    state->shared = shared;
    state->cells.open[TOP] = state->base.has_neighbour[TOP];
    state->cells.open[BOTTOM] = state->base.has_neighbour[BOTTOM];
    state->staging =
        (field_staging){&shared->session, &state->cells.pair[0], shared->staging, bytes};
    return &state->base;
}

static void release_second_field(opencl_shared *shared)
{
    if (shared->prepared)
        session_release(&shared->session, &shared->prepared->cells.pair[1].buffer);
    shared->prepared = NULL;
}

static void destroy(life_strip *strip)
{
    opencl_strip *state = state_of(strip);
    if (state->shared->prepared == state) release_second_field(state->shared);
    session_release(&state->shared->session, &state->cells.pair[0].buffer);
    free(state->staging.bytes);
    free(state);
}

// In a move, the new strip's cells take the place of the old one's second field. So the device
// never holds more than two fields of the larger band.
static opencl_strip *with_cells(const life_strip *strip)
{
    opencl_strip *state = state_of(strip);
    if (state->cells.pair[0].rows == 0) {
        release_second_field(state->shared);
        state->cells.pair[0] = field_create(&state->shared->session, range_count(strip->rows));
    }
    return state;
}

static device_field cells_of(const life_strip *strip)
{
    opencl_strip *state = with_cells(strip);
    staging_flush(&state->staging);
    return state->cells.pair[0];
}

static void prepare(life_strip *strip)
{
    opencl_strip *state = state_of(strip);
    opencl_shared *shared = state->shared;
    const int64_t rows = cells_of(strip).rows;
    if (shared->prepared != state) state->cells.pair[1] = field_create(&shared->session, rows);
    shared->prepared = state;
    session_finish(&shared->session);
    strip->device_bytes = (double)shared->session.peak_bytes;
}

static bool check(const life_strip *strip, halolife_error *error)
{
    const device_session *session = &state_of(strip)->shared->session;
    if (!session_ok(session)) *error = session->failure;
    return session_ok(session);
}

static void set_rows(life_strip *strip, row_range rows, const uint8_t *plain)
{
    staging_set_rows(&with_cells(strip)->staging, backend_own_rows(strip, rows), plain);
}

static void get_rows(const life_strip *strip, row_range rows, uint8_t *plain)
{
    staging_get_rows(&with_cells(strip)->staging, backend_own_rows(strip, rows), plain);
}

static void set_cells(life_strip *strip, int64_t row, int64_t col, int64_t count)
{
    staging_set_cells(&with_cells(strip)->staging, row - strip->rows.first, col, count);
}

static field_facts survey(const life_strip *strip)
{
    opencl_shared *shared = state_of(strip)->shared;
    return field_survey(&shared->session, cells_of(strip), shared->stepper.tallies[MAIN_QUEUE]);
}

static int64_t count(const life_strip *strip)
{
    return survey(strip).population;
}

static row_range occupied_rows(const life_strip *strip)
{
    const row_range rows = survey(strip).occupied;
    return (row_range){strip->rows.first + rows.first, strip->rows.first + rows.end};
}

// A device skips nothing.
static row_range live_rows(const life_strip *strip, row_range rows)
{
    return range_overlap(rows, strip->rows);
}

static strip_profile profile(const life_strip *strip)
{
    return backend_even_profile((double)range_count(strip->rows));
}

// A field is one buffer, which goes with its strip.
static void drop_rows(life_strip *strip, row_range rows)
{
    (void)strip, (void)rows;
}

static void adopt_rows(life_strip *strip, life_strip *from, row_range rows)
{
    const device_field source = cells_of(from);
    field_copy(&state_of(strip)->shared->session, cells_of(strip), rows.first - strip->rows.first,
               source, backend_own_rows(from, rows));
}

static void export_edges(life_strip *strip, const strip_step *step, edge_box boxes[2])
{
    opencl_strip *state = state_of(strip);
    assert(state->shared->prepared == state);
    staging_flush(&state->staging);
    step_begin(&state->shared->stepper, &state->cells, step, boxes);
}

static void sweep_interior(life_strip *strip, const strip_step *step)
{
    (void)step;
    step_keep_pace(&state_of(strip)->shared->stepper);
}

static step_work finish_edges(life_strip *strip, const strip_step *step,
                              const strip_edge *const halos[2])
{
    opencl_strip *state = state_of(strip);
    device_stepper *stepper = &state->shared->stepper;
    step_end(stepper, &state->cells, step, halos);
    if (step->is_last) step_drain(stepper);
    const double rows = (double)range_count(strip->rows) * (double)step->generations;
    const step_work work = {rows, rows, .swept = stepper->swept,
                            .device_seconds = stepper->busy_seconds};
    stepper->busy_seconds = 0;
    return work;
}

const strip_backend backend_opencl = {
    .traits = opencl_traits,
    .open = open_shared,
    .close = close_shared,
    .circuit = circuit,
    .create = create,
    .destroy = destroy,
    .prepare = prepare,
    .check = check,
    .set_rows = set_rows,
    .set_cells = set_cells,
    .get_rows = get_rows,
    .get_stretch = backend_get_whole_row,
    .count = count,
    .live_rows = live_rows,
    .occupied_rows = occupied_rows,
    .profile = profile,
    .drop_rows = drop_rows,
    .adopt_rows = adopt_rows,
    .export_edges = export_edges,
    .sweep_interior = sweep_interior,
    .finish_edges = finish_edges,
};
