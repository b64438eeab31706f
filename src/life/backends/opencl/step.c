#include "life/backends/opencl/step.h"

#include <assert.h>

void stepper_init(device_stepper *stepper, device_session *session, const backend_spec *spec)
{
    const int64_t depth = spec->depth;
    *stepper = (device_stepper){session};
    for (int i = 0; i < QUEUES; i++)
        stepper->tallies[i] = session_allocate(session, shape_tally_bytes(depth));
    if (spec->alone) return;
    stepper->edges = session_allocate(session, 2 * depth * session->shape.edge_bytes);
    stepper->halos = session_allocate(session, 2 * depth * session->shape.edge_bytes);
    for (int i = 0; i < 2; i++) stepper->rim[i] = field_create(session, session->shape.rim_rows);
}

void stepper_free(device_stepper *stepper)
{
    device_session *session = stepper->session;
    step_drain(stepper);
    for (int i = 0; i < QUEUES; i++) session_release(session, &stepper->tallies[i]);
    for (int i = 0; i < 2; i++) session_release(session, &stepper->rim[i].buffer);
    session_release(session, &stepper->edges);
    session_release(session, &stepper->halos);
}

// Where a step's rows are. Those of a side that isn't open are none.
typedef struct {
    row_range interior, edges[2]; // of the strip
    row_range copied[2];          // likewise: what the rim gets of it
    row_range rim, own;           // of the rim: with the halos, and without
    row_range rim_edges[2], rim_halos[2];
} step_rows;

static void ends_of(row_range rows, int64_t top, int64_t bottom, row_range ends[2])
{
    ends[TOP] = (row_range){rows.first, rows.first + top};
    ends[BOTTOM] = (row_range){rows.end - bottom, rows.end};
}

// An edge needs twice its rows. The error from the cut spreads by a row in each generation, and so
// stops just short of the edge.
static step_rows lay_out(const device_stepper *stepper, const device_strip *strip,
                         const strip_step *step)
{
    const row_range all = {0, strip->pair[0].rows};
    const int64_t top = strip->open[TOP] ? step->generations : 0;
    const int64_t bottom = strip->open[BOTTOM] ? step->generations : 0;
    const int64_t own = min64(all.end, 2 * (top + bottom)), count = top + own + bottom;
    // A dead border of the board must be one of the rim's field.
    const int64_t first = strip->open[BOTTOM] ? 0 : stepper->rim[0].rows - count;
    step_rows rows = {.interior = {top, all.end - bottom},
                      .rim = {first, first + count},
                      .own = {first + top, first + top + own}};
    ends_of(all, top, bottom, rows.edges);
    ends_of(all, min64(2 * top, own), own - min64(2 * top, own), rows.copied);
    ends_of(rows.own, top, bottom, rows.rim_edges);
    ends_of(rows.rim, top, bottom, rows.rim_halos);
    return rows;
}

static plain_rows staged(const device_stepper *stepper, device_buffer buffer, int side,
                         const strip_step *step)
{
    return (plain_rows){buffer, side * step->generations, stepper->session->shape.edge_bytes};
}

static bool has_neighbour(const device_strip *strip)
{
    return strip->open[TOP] || strip->open[BOTTOM];
}

void step_begin(device_stepper *stepper, device_strip *strip, const strip_step *step,
                edge_box boxes[2])
{
    device_session *session = stepper->session;
    session->polls = step->poll != NULL; // until step_drain, as the edges may outlast their step
    const step_rows rows = lay_out(stepper, strip, step);
    const device_field cells = strip->pair[0];
    if (has_neighbour(strip)) {
        field_copy(session, stepper->rim[0], rows.own.first, cells, rows.copied[TOP]);
        field_copy(session, stepper->rim[0], rows.own.end - range_count(rows.copied[BOTTOM]), cells,
                   rows.copied[BOTTOM]);
        for (int side = TOP; side <= BOTTOM; side++)
            if (strip->open[side])
                field_unpack(session, staged(stepper, stepper->edges, side, step), cells,
                             rows.edges[side]);
        session_follow(session, RIM_QUEUE);
    }

    const field_sweep sweep = {MAIN_QUEUE,
                               {0, cells.rows},
                               {strip->open[TOP], strip->open[BOTTOM]},
                               {rows.interior},
                               stepper->tallies[MAIN_QUEUE],
                               stepper->latest};
    stepper->swept =
        range_count(rows.interior) ? field_advance(session, strip->pair, &sweep, step) : 0;

    for (int side = TOP; side <= BOTTOM; side++) {
        if (!strip->open[side]) continue;
        const plain_rows edge = staged(stepper, stepper->edges, side, step);
        const int64_t bytes = step->generations * edge.pitch;
        *boxes[side].edge = (strip_edge){EDGE_PLAIN, EDGE_PLAIN, bytes / 8};
        session_read(session, RIM_QUEUE, edge.buffer, edge.first * edge.pitch, bytes,
                     boxes[side].edge->words);
    }
}

// The host stays at most one step ahead of the device.
void step_keep_pace(device_stepper *stepper)
{
    stepper->busy_seconds += session_time(stepper->session, stepper->before);
    for (int i = 0; i < 2; i++) {
        stepper->before[i] = stepper->latest[i];
        stepper->latest[i] = NULL;
    }
}

static void take_halo(device_stepper *stepper, const strip_step *step, int side,
                      const strip_edge *halo, row_range place)
{
    device_session *session = stepper->session;
    assert(halo->kind == EDGE_DEAD || halo->kind == EDGE_PLAIN);
    if (halo->kind == EDGE_DEAD) {
        field_clear(session, RIM_QUEUE, stepper->rim[0], place);
        return;
    }
    const plain_rows plain = staged(stepper, stepper->halos, side, step);
    session_write(session, RIM_QUEUE, plain.buffer, plain.first * plain.pitch,
                  step->generations * plain.pitch, halo->words);
    field_pack(session, RIM_QUEUE, stepper->rim[0], place, plain);
}

static void advance_rim(device_stepper *stepper, device_strip *strip, const strip_step *step,
                        const step_rows *rows)
{
    device_session *session = stepper->session;
    const row_range top = rows->rim_edges[TOP], bottom = rows->rim_edges[BOTTOM];
    const field_sweep sweep = {RIM_QUEUE,
                               rows->rim,
                               {strip->open[TOP], strip->open[BOTTOM]},
                               {top, {max64(top.end, bottom.first), bottom.end}},
                               stepper->tallies[RIM_QUEUE]};
    stepper->swept += field_advance(session, stepper->rim, &sweep, step);
    session_follow(session, MAIN_QUEUE);
    for (int side = TOP; side <= BOTTOM; side++)
        field_copy(session, strip->pair[0], rows->edges[side].first, stepper->rim[0],
                   rows->rim_edges[side]);
    field_add_populations(session, RIM_QUEUE, sweep.tally, step);
}

void step_end(device_stepper *stepper, device_strip *strip, const strip_step *step,
              const strip_edge *const halos[2])
{
    const step_rows rows = lay_out(stepper, strip, step);
    for (int side = TOP; side <= BOTTOM; side++)
        if (strip->open[side]) take_halo(stepper, step, side, halos[side], rows.rim_halos[side]);
    if (has_neighbour(strip)) advance_rim(stepper, strip, step, &rows);
    if (range_count(rows.interior))
        field_add_populations(stepper->session, MAIN_QUEUE, stepper->tallies[MAIN_QUEUE], step);
}

void step_drain(device_stepper *stepper)
{
    step_keep_pace(stepper);
    session_finish(stepper->session);
    stepper->session->polls = false;
}
