// A device as a back end. A rank that has one has a single strip, and so a single thread here.
#include "life/backends/opencl/compile.h"
#include "life/backends/opencl/step.h"
#include "life/backends/opencl/trial.h"
#include "life/backends/opencl/window.h"

#include <assert.h>
#include <stdlib.h>

typedef struct opencl_strip opencl_strip;

typedef struct {
    device_session session;
    device_stepper stepper;
    device_buffer staging;
    opencl_strip *settled; // the one strip that has its second field, or NULL
} opencl_shared;

struct opencl_strip {
    life_strip base;
    opencl_shared *shared;
    device_strip cells;
    field_window window;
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
    if (!shared) {
        error_set(error, HALOLIFE_FAILED, "out of memory");
        return NULL;
    }
    device_session *session = &shared->session;
    if (session_open(session, spec)) compile_kernels(session, spec, ptx);
    stepper_init(&shared->stepper, session, spec);
    shared->staging = session_allocate(session, session->shape.window_bytes);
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

// Reading a strip changes its window, and may be the first use of its memory.
static opencl_strip *state_of(const life_strip *strip)
{
    return (opencl_strip *)strip;
}

static life_strip *create(void *opened, row_range rows, const strip_beyond beyond[2],
                          halolife_error *error)
{
    opencl_shared *shared = opened;
    opencl_strip *state = malloc(sizeof *state);
    uint8_t *window = malloc(shared->session.shape.window_bytes);
    if (!state || !window) {
        free(state);
        free(window);
        error_set(error, HALOLIFE_FAILED, "out of memory");
        return NULL;
    }
    *state =
        (opencl_strip){{&backend_opencl, rows},
                       shared,
                       {.open = {beyond[TOP] != BEYOND_BORDER, beyond[BOTTOM] != BEYOND_BORDER}},
                       {&shared->session, &state->cells.pair[0], shared->staging, window}};
    return &state->base;
}

static void release_second_field(opencl_shared *shared)
{
    if (shared->settled) session_release(&shared->session, &shared->settled->cells.pair[1].buffer);
    shared->settled = NULL;
}

static void destroy(life_strip *strip)
{
    opencl_strip *state = state_of(strip);
    if (state->shared->settled == state) release_second_field(state->shared);
    session_release(&state->shared->session, &state->cells.pair[0].buffer);
    free(state->window.bytes);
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
    window_empty(&state->window);
    return state->cells.pair[0];
}

static void settle(life_strip *strip)
{
    opencl_strip *state = state_of(strip);
    opencl_shared *shared = state->shared;
    const int64_t rows = cells_of(strip).rows;
    if (shared->settled != state) state->cells.pair[1] = field_create(&shared->session, rows);
    shared->settled = state;
    session_finish(&shared->session);
}

static bool check(const life_strip *strip, halolife_error *error)
{
    const device_session *session = &state_of(strip)->shared->session;
    if (!session_ok(session)) *error = session->failure;
    return session_ok(session);
}

static void set_rows(life_strip *strip, row_range rows, const uint8_t *plain)
{
    window_set_rows(&with_cells(strip)->window, backend_own_rows(strip, rows), plain);
}

static void get_rows(const life_strip *strip, row_range rows, uint8_t *plain)
{
    window_get_rows(&with_cells(strip)->window, backend_own_rows(strip, rows), plain);
}

static void set_cells(life_strip *strip, int64_t row, int64_t col, int64_t count)
{
    window_set_cells(&with_cells(strip)->window, row - strip->rows.first, col, count);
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
static row_range live_rows(const life_strip *strip)
{
    return strip->rows;
}

static double workload(const life_strip *strip)
{
    return (double)range_count(strip->rows);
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

static void export_edges(life_strip *strip, const strip_step *step, strip_edge edges[2])
{
    opencl_strip *state = state_of(strip);
    assert(state->shared->settled == state);
    window_empty(&state->window);
    step_begin(&state->shared->stepper, &state->cells, step, edges);
}

static void sweep_interior(life_strip *strip, const strip_step *step)
{
    (void)step;
    step_keep_pace(&state_of(strip)->shared->stepper);
}

static void finish_edges(life_strip *strip, const strip_step *step, const strip_edge halos[2])
{
    opencl_strip *state = state_of(strip);
    step_end(&state->shared->stepper, &state->cells, step, halos);
}

static void *halo_place(const life_strip *strip, const strip_step *step, int side)
{
    (void)strip, (void)step, (void)side;
    return NULL;
}

static device_usage drain(const life_strip *strip)
{
    opencl_shared *shared = state_of(strip)->shared;
    step_drain(&shared->stepper);
    return (device_usage){shared->stepper.busy_seconds, (double)shared->session.peak_bytes};
}

const strip_backend backend_opencl = {
    .traits = opencl_traits,
    .open = open_shared,
    .close = close_shared,
    .create = create,
    .destroy = destroy,
    .settle = settle,
    .check = check,
    .set_rows = set_rows,
    .get_rows = get_rows,
    .set_cells = set_cells,
    .count = count,
    .live_rows = live_rows,
    .occupied_rows = occupied_rows,
    .workload = workload,
    .drop_rows = drop_rows,
    .adopt_rows = adopt_rows,
    .export_edges = export_edges,
    .sweep_interior = sweep_interior,
    .finish_edges = finish_edges,
    .halo_place = halo_place,
    .drain = drain,
};
