#include "life/plan/setup.h"

#include "life/plan/sparse.h"

enum {
    // Deep enough that memory and a message's latency are a small part of a sweep.
    USUAL_DEPTH = 32,
    SHALLOW_DEPTH = 8,
    // A strip redoes about one row of its neighbours' for each row of depth.
    ROWS_PER_DEPTH = 16,
    // Beside a device, the CPUs' strips matter little.
    ROWS_PER_DEPTH_BESIDE_DEVICES = 4,
    // A device redoes four, and each of its sweeps also goes through the host.
    DEVICE_DEPTH = 128,
    DEVICE_ROWS_PER_DEPTH = 64,
    NARROW_COLS = 512,
};

// The manual allows a rank 64 MB beyond its cells, of which the program and MPI take half.
double setup_memory_bound(int64_t rows, int64_t cols)
{
    return 1.25 / 8 * (double)rows * (double)cols + (32 << 20);
}

backend_traits setup_traits(const rank_setup *setup)
{
    const struct kernel_facts facts = setup->facts->kernels[setup->kernel];
    const life_kernel kernel = {.lanes = facts.lanes, .nominal_rate = facts.nominal_rate};
    backend_spec spec = setup->spec;
    spec.kernel = &kernel;
    return setup->backend->traits(&spec);
}

double setup_host_bytes(const rank_setup *setup, const backend_traits *traits)
{
    const backend_spec *spec = &setup->spec;
    // A worker's plain row takes memory only where it is touched.
    const int64_t plain = traits->sparse_only ? 0 : edge_plain_bytes(spec->cols);
    const int64_t edges = spec->alone ? 0 : EDGE_BOXES * traits->edge_bytes;
    return (double)setup->rows * traits->row_bytes + traits->rank_bytes +
           spec->strips * (traits->strip_bytes + (double)(plain + edges));
}

double setup_device_bytes(const rank_setup *setup, const backend_traits *traits)
{
    return (double)setup->rows * traits->device.row_bytes + traits->device.fixed_bytes;
}

// In the memory that holds the cells.
static double band_bytes(rank_setup setup, int64_t depth)
{
    setup.spec.depth = depth;
    const backend_traits traits = setup_traits(&setup);
    return (setup.spec.device ? setup_device_bytes : setup_host_bytes)(&setup, &traits);
}

// Whether `bytes` keep to the memory bound. Where even the `least` possible is over it, some more
// are not worth a slower run.
static bool is_frugal(const rank_setup *setup, double bytes, double least, double tolerance)
{
    const int64_t cols = setup->spec.cols;
    const double bound = setup->spec.device ? 2.2 / 8 * (double)setup->rows * (double)cols + 16e6
                                            : setup_memory_bound(setup->rows, cols);
    return setup->rows == 0 || bytes <= (least <= bound ? bound : tolerance * least);
}

// The fastest that the rank may use, or a narrower one where wide vectors would be mostly padding.
static void choose_kernel(rank_setup *setup)
{
    const struct kernel_facts *kernels = setup->facts->kernels;
    rank_setup narrowest = *setup;
    for (int kind = 0, lanes = INT32_MAX; kind < KERNEL_KINDS; kind++)
        if (kernels[kind].lanes && kernels[kind].lanes < lanes)
            narrowest.kernel = kind, lanes = kernels[kind].lanes;
    const double least = band_bytes(narrowest, 1);
    for (setup->kernel = 0; setup->kernel < narrowest.kernel; setup->kernel++)
        if (kernels[setup->kernel].lanes && is_frugal(setup, band_bytes(*setup, 1), least, 1.1))
            return;
}

// A rank goes without tiles if a board full of them would break the memory bound even at a shallow
// depth, as in strips that are thin and very wide. The bound doesn't hold for narrow boards, where
// tiles take at most 11 bytes more for each row.
static bool has_room_for_tiles(const plan_candidate *candidate, rank_setup setup)
{
    const board_request *request = candidate->request;
    if (request->cols < NARROW_COLS || sparse_is_mostly_empty(request, request->rows)) return true;
    const int64_t depth = min64(request->halo_depth ? request->halo_depth : SHALLOW_DEPTH,
                                candidate->shape.thinnest_strip);
    const double dense = band_bytes(setup, depth);
    setup.backend = candidate->backend;
    return is_frugal(&setup, band_bytes(setup, depth), dense, 1.25);
}

// Thin strips still need some depth, since their time goes into waiting and not into rows.
static int64_t usual_depth(const plan_candidate *candidate, const rank_setup *setup)
{
    if (setup->spec.device)
        return min64(DEVICE_DEPTH, max64(setup->rows / DEVICE_ROWS_PER_DEPTH, USUAL_DEPTH));
    const int64_t rows = candidate->job->devices ? ROWS_PER_DEPTH_BESIDE_DEVICES : ROWS_PER_DEPTH;
    return min64(USUAL_DEPTH, max64(candidate->shape.thinnest_strip / rows, SHALLOW_DEPTH));
}

// Tiles sleep only through an even number of generations, so they need a depth of 2 at least.
static int64_t choose_depth(const plan_candidate *candidate, const rank_setup *setup)
{
    const board_request *request = candidate->request;
    int64_t depth = min64(usual_depth(candidate, setup), candidate->shape.thinnest_strip);
    depth = min64(depth, edge_most_depth(request->cols));
    if (request->max_delay) depth = min64(depth, request->max_delay);
    const bool has_tiles = !setup->spec.device && setup->backend != candidate->job->backends.dense;
    const int64_t least_depth = !has_tiles                                       ? 1
                                : sparse_is_mostly_empty(request, request->rows) ? SHALLOW_DEPTH
                                                                                 : 2;
    const double least = band_bytes(*setup, 1);
    while (depth > least_depth && !is_frugal(setup, band_bytes(*setup, depth), least, 1.1)) depth--;
    if (candidate->job->devices && depth > SETUP_DEVICE_DEPTHS)
        depth -= depth % SETUP_DEVICE_DEPTHS;
    return candidate->skips && depth > 1 ? depth - depth % 2 : depth;
}

// Chooses the kernel. For an adaptive candidate it gives the dense back end, which setup_choose
// replaces if there is room for tiles.
static rank_setup begin_setup(const plan_candidate *candidate, int entry, int64_t rows, int strips)
{
    const board_request *request = candidate->request;
    const job_facts *job = candidate->job;
    const bool on_device = job->device_of && job->device_of[entry].sharers;
    rank_setup setup = {
        &job->of[entry], rows,
        on_device                                      ? job->backends.device
        : candidate->backend == job->backends.adaptive ? job->backends.dense
                                                       : candidate->backend,
        .spec = {request->rows, request->cols, request->rule, request->torus, .depth = 1,
                 .strips = strips, .alone = candidate->partition.strips == 1 && !request->torus,
                 .device = on_device ? &job->device_of[entry] : NULL,
                 .every_cell = request->every_cell, .owns_stderr = request->owns_stderr,
                 .sparse = request->pattern_tiles > 0 && !request->every_cell}};
    if (!on_device) choose_kernel(&setup);
    return setup;
}

double setup_guess_speed(const plan_candidate *candidate, int entry)
{
    const rank_setup setup = begin_setup(candidate, entry, 0, 0);
    return setup_traits(&setup).rows_per_second;
}

rank_setup setup_choose(const plan_candidate *candidate, int entry)
{
    const int rank = candidate->job->of[entry].rank;
    const row_partition *table = &candidate->partition;
    rank_setup setup = begin_setup(candidate, entry, range_count(partition_band(table, rank)),
                                   partition_strips_in(table, rank));
    if (!setup.spec.device && setup.backend != candidate->backend &&
        has_room_for_tiles(candidate, setup))
        setup.backend = candidate->backend;
    const int64_t asked = candidate->request->halo_depth;
    setup.spec.depth = asked ? asked : choose_depth(candidate, &setup);
    return setup;
}

// A smaller strip's sweep is over in the few microseconds that its exchange of halos takes. A row
// costs a vector at least.
int64_t setup_useful_threads(int64_t rows, int64_t cols)
{
    const int64_t least_cells = 1 << 16;
    return max64(1, min64(rows / SHALLOW_DEPTH, rows * max64(cols, NARROW_COLS) / least_cells));
}
