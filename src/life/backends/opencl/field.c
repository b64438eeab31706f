#include "life/backends/opencl/field.h"

#include "life/limits.h"

#include <assert.h>

device_field field_create(device_session *session, int64_t rows)
{
    return (device_field){session_allocate(session, shape_field_bytes(&session->shape, rows)),
                          rows};
}

static int64_t row_offset(const device_session *session, int64_t row)
{
    return (row + SHAPE_PAD) * session->shape.row_bytes;
}

void field_copy(device_session *session, device_field to, int64_t first, device_field from,
                row_range rows)
{
    session_copy(session, to.buffer, row_offset(session, first), from.buffer,
                 row_offset(session, rows.first), range_count(rows) * session->shape.row_bytes);
}

void field_clear(device_session *session, session_queue queue, device_field field, row_range rows)
{
    session_clear(session, queue, field.buffer, row_offset(session, rows.first),
                  range_count(rows) * session->shape.row_bytes);
}

static void convert(device_session *session, session_queue queue, session_kernel kernel,
                    device_field field, row_range rows, plain_rows plain)
{
    const device_shape *shape = &session->shape;
    session_run(session, queue,
                &(session_launch){kernel,
                                  range_count(rows) * shape->items,
                                  {field.buffer.handle, plain.buffer.handle},
                                  {shape->items, shape->cols, shape->wrap, (int)rows.first,
                                   (int)rows.end, (int)plain.first, (int)plain.pitch}});
}

void field_pack(device_session *session, session_queue queue, device_field to, row_range rows,
                plain_rows from)
{
    convert(session, queue, RUN_PACK, to, rows, from);
}

void field_unpack(device_session *session, plain_rows to, device_field from, row_range rows)
{
    convert(session, MAIN_QUEUE, RUN_UNPACK, from, rows, to);
}

void field_set_runs(device_session *session, device_field field, device_buffer runs, int64_t count)
{
    const device_shape *shape = &session->shape;
    session_run(session, MAIN_QUEUE,
                &(session_launch){RUN_SET_RUNS,
                                  count,
                                  {field.buffer.handle, runs.handle},
                                  {shape->items, shape->wrap, (int)count}});
}

static int64_t sum_of(const cl_uint words[2])
{
    return (int64_t)words[1] << 32 | words[0];
}

field_facts field_survey(device_session *session, device_field field, device_buffer tally)
{
    const device_shape *shape = &session->shape;
    const int64_t chunk = shape_chunk(shape, field.rows);
    cl_uint found[4];
    session_clear(session, MAIN_QUEUE, tally, 0, sizeof found);
    session_run(
        session, MAIN_QUEUE,
        &(session_launch){RUN_SURVEY,
                          divide_up(field.rows, chunk) * shape->items,
                          {field.buffer.handle, tally.handle},
                          {shape->items, shape->cols, shape->wrap, (int)field.rows, (int)chunk}});
    session_read(session, MAIN_QUEUE, tally, 0, sizeof found, found);
    return (field_facts){sum_of(found), {field.rows - found[2], found[3]}};
}

// A bit for each of `count` generations after `done`.
static int counted_generations(const strip_step *step, int64_t done, int64_t count)
{
    int bits = 0;
    for (int g = 0; step->populations && g < count; g++)
        bits |= (step->populations[done + g] >= 0) << g;
    return bits;
}

static bool wants_populations(const strip_step *step)
{
    for (int64_t g = 0; g < step->generations; g++)
        if (counted_generations(step, g, 1)) return true;
    return false;
}

static void wrap_rows(device_session *session, session_queue queue, device_field field,
                      row_range rows)
{
    const device_shape *shape = &session->shape;
    session_run(session, queue,
                &(session_launch){RUN_WRAP,
                                  range_count(rows),
                                  {field.buffer.handle},
                                  {shape->items, shape->cols, (int)rows.first, (int)rows.end}});
}

static session_kernel pass_kernel(const device_session *session, int64_t generation, bool counts)
{
    if (session->alternates && generation % 2) return counts ? RUN_ODD_COUNTING_PASS : RUN_ODD_PASS;
    return counts ? RUN_COUNTING_PASS : RUN_PASS;
}

double field_advance(device_session *session, device_field pair[2], const field_sweep *sweep,
                     const strip_step *step)
{
    const device_shape *shape = &session->shape;
    const row_range *counted = sweep->counted;
    if (wants_populations(step))
        session_clear(session, sweep->queue, sweep->tally, 0, sweep->tally.bytes);
    row_range rows = sweep->rows;
    int64_t swept = 0; // in rows
    for (int64_t done = 0, generations; done < step->generations; done += generations) {
        generations = min64(shape->depth, step->generations - done);
        if (shape->wrap) wrap_rows(session, sweep->queue, pair[0], rows);
        if (sweep->open[TOP]) rows.first += generations;
        if (sweep->open[BOTTOM]) rows.end -= generations;
        assert(range_count(rows) > 0);

        const int64_t chunk = shape_chunk(shape, range_count(rows));
        const int64_t chunks = divide_up(range_count(rows), chunk);
        swept += (range_count(rows) + chunks * (generations - 1)) * generations;
        const int wanted = counted_generations(step, done, generations);
        const bool timed = sweep->span && (done == 0 || done + generations == step->generations);
        const session_launch pass = {
            pass_kernel(session, step->from + done, wanted),
            chunks * shape->items,
            {pair[0].buffer.handle, pair[1].buffer.handle, sweep->tally.handle},
            {shape->items, shape->cols, shape->wrap, (int)pair[0].rows, (int)rows.first,
             (int)rows.end, (int)chunk, (int)generations, (int)done, wanted, (int)counted[0].first,
             (int)counted[0].end, (int)counted[1].first, (int)counted[1].end},
            timed ? &sweep->span[done > 0] : NULL};
        session_run(session, sweep->queue, &pass);

        const device_field from = pair[0];
        pair[0] = pair[1];
        pair[1] = from;
    }
    session_flush(session, sweep->queue);
    return 8 * (double)shape->row_bytes * (double)swept;
}

void field_add_populations(device_session *session, session_queue queue, device_buffer tally,
                           const strip_step *step)
{
    if (!wants_populations(step)) return;
    cl_uint sums[BOARD_MAX_HALO_DEPTH][2];
    session_read(session, queue, tally, 0, step->generations * (int64_t)sizeof *sums, sums);
    for (int64_t g = 0; g < step->generations; g++)
        if (step->populations[g] >= 0) step->populations[g] += sum_of(sums[g]);
}
