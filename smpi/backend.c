// The dense back end, with a meter on its calls and on its kernel. It computes the same cells, and
// tells the model how much work that was.
#include "life/backends/dense/dense.h"
#include "life/backends/opencl/shape.h"
#include "smpi/model.h"

static struct {
    strip_backend backend;
    life_kernel kernel;
    const life_kernel *real_kernel;
    double row_bytes;
} meter;

static void add_rows(cost_kind kind, double rows)
{
    model_add(kind, rows * meter.row_bytes);
}

// Rows without life cost next to nothing.
static void add_live_rows(cost_kind kind, const life_strip *strip, row_range rows)
{
    add_rows(kind, (double)range_count(backend_dense.live_rows(strip, rows)));
}

static void add_vectors(cost_kind kind, int64_t rows, int vectors)
{
    model_add(kind, (double)rows * vectors * meter.kernel.lanes * sizeof(uint64_t));
}

static void step_rows(const kernel_routine *routine, int64_t generation, uint64_t *rows,
                      ptrdiff_t pitch, int64_t count)
{
    meter.real_kernel->step(routine, generation, rows, pitch, count);
    add_vectors(COST_STEP, count, routine->shape.vectors);
}

static int64_t count_rows(const uint64_t *rows, ptrdiff_t pitch, int64_t count, int vectors,
                          const uint64_t *mask)
{
    add_vectors(COST_COUNT, max64(count, 0), vectors);
    return meter.real_kernel->count(rows, pitch, count, vectors, mask);
}

static void *open_shared(const backend_spec *spec, halolife_error *error)
{
    if (!model_open(spec->kernel->name, error)) return NULL;
    meter.row_bytes = backend_dense.traits(spec).row_bytes;
    meter.real_kernel = spec->kernel;
    meter.kernel = *spec->kernel;
    meter.kernel.step = step_rows;
    meter.kernel.count = count_rows;
    backend_spec metered = *spec;
    metered.kernel = &meter.kernel;
    return backend_dense.open(&metered, error);
}

static life_strip *create(void *shared, row_range rows, const life_strip *old)
{
    life_strip *strip = backend_dense.create(shared, rows, old);
    if (strip) strip->backend = &meter.backend;
    return strip;
}

static void set_rows(life_strip *strip, row_range rows, const uint8_t *plain)
{
    model_start();
    backend_dense.set_rows(strip, rows, plain);
    add_live_rows(COST_SET, strip, rows);
    model_stop();
}

static void get_rows(const life_strip *strip, row_range rows, uint8_t *plain)
{
    model_start();
    backend_dense.get_rows(strip, rows, plain);
    add_live_rows(COST_GET, strip, rows);
    model_stop();
}

static int64_t count(const life_strip *strip)
{
    model_start();
    const int64_t alive = backend_dense.count(strip);
    model_stop();
    return alive;
}

static void adopt_rows(life_strip *strip, life_strip *from, row_range rows)
{
    model_start();
    backend_dense.adopt_rows(strip, from, rows);
    add_live_rows(COST_ADOPT, strip, rows);
    model_stop();
}

static void add_edge(const strip_edge *edge, const strip_step *step)
{
    if (edge && edge->kind != EDGE_DEAD) add_rows(COST_EDGE, (double)step->generations);
}

static void export_edges(life_strip *strip, const strip_step *step, edge_box boxes[2])
{
    model_begin_sweep();
    model_start();
    backend_dense.export_edges(strip, step, boxes);
    for (int side = TOP; side <= BOTTOM; side++) add_edge(boxes[side].edge, step);
    model_stop();
}

// MPI is called at the simulated time that the sweep has reached.
static void poll_in_time(void *context)
{
    const strip_step *step = context;
    model_stop();
    step->poll(step->context);
    model_start();
}

static void sweep_interior(life_strip *strip, const strip_step *step)
{
    strip_step real = *step, metered = *step;
    metered.poll = step->poll ? poll_in_time : NULL;
    metered.context = &real;
    model_start();
    backend_dense.sweep_interior(strip, &metered);
    add_rows(COST_PASS, dense_workload(strip));
    model_stop();
}

static step_work finish_edges(life_strip *strip, const strip_step *step,
                              const strip_edge *const halos[2])
{
    model_start();
    const step_work work = backend_dense.finish_edges(strip, step, halos);
    for (int side = TOP; side <= BOTTOM; side++) add_edge(halos[side], step);
    model_stop();
    model_end_sweep();
    return work;
}

// The model knows nothing of tiles.
backend_set backends_of_build(void)
{
    strip_backend *backend = &meter.backend;
    *backend = backend_dense;
    backend->open = open_shared;
    backend->create = create;
    backend->set_rows = set_rows;
    backend->get_rows = get_rows;
    backend->count = count;
    backend->adopt_rows = adopt_rows;
    backend->export_edges = export_edges;
    backend->sweep_interior = sweep_interior;
    backend->finish_edges = finish_edges;
    return (backend_set){.dense = backend, .device = &backend_opencl};
}
