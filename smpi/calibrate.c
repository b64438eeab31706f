// halolife-calibrate KERNEL RULE BOUNDARY COLS: times the back end on one core of this machine, and
// prints the model's costs as JSON.
#include "life/backends/dense/dense.h"
#include "life/soup.h"
#include "smpi/costs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    STRIP_BYTES = 4 << 20, // past a core's own caches, as most strips of a study are
    MOST_COLS = 1 << 17,   // a wider row is only more panels of the same kind
    DEPTH = 32,
    SHALLOW_SWEEPS = 8,
    MOST_ROUNDS = 61, // each cost is their median
};
// These keep it short with a slow kernel.
static const double sweep_seconds = 0.25, rounds_seconds = 2;

typedef struct {
    void *shared;
    row_range rows;
    double row_bytes;
    uint8_t *plain; // a soup
    edge_box boxes[2];
} test_bed;

static void fail(const char *message)
{
    fprintf(stderr, "halolife-calibrate: %s\n", message);
    exit(2);
}

// It leaves out what other programs take from this core.
static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Since the last call.
static double lap(void)
{
    static double before;
    const double then = before;
    before = cpu_seconds();
    return before - then;
}

static life_strip *create(const test_bed *bed)
{
    life_strip *strip = backend_dense.create(bed->shared, bed->rows, NULL);
    if (!strip) fail("out of memory");
    return strip;
}

// Returns the bytes that it went through.
static double sweep(const test_bed *bed, life_strip *strip, int generations)
{
    int64_t populations[DEPTH];
    for (int g = 0; g < DEPTH; g++) populations[g] = -1;
    const strip_step step = {generations, populations};
    const double rows = dense_workload(strip);
    static const strip_edge dead = {EDGE_DEAD};
    backend_dense.export_edges(strip, &step, NULL);
    backend_dense.sweep_interior(strip, &step);
    backend_dense.finish_edges(strip, &step, (const strip_edge *[]){&dead, &dead});
    return rows * bed->row_bytes;
}

// The costs of a pass and of a step are told apart by sweeps of two depths. Under some rules a soup
// dies out, so each sweep gets a new one.
static void time_sweeps(const test_bed *bed, life_strip *strip, double costs[COST_KINDS])
{
    double seconds[2] = {0}, bytes[2] = {0};
    for (int i = 0; i <= SHALLOW_SWEEPS; i++) {
        const bool deep = i == SHALLOW_SWEEPS;
        if (dense_workload(strip) < (double)bed->rows.end) {
            backend_dense.set_rows(strip, bed->rows, bed->plain);
            backend_dense.prepare(strip);
        }
        lap();
        bytes[deep] += sweep(bed, strip, deep ? DEPTH : 1);
        seconds[deep] += lap();
    }
    const double shallow = seconds[0] / bytes[0], deep = seconds[1] / bytes[1];
    costs[COST_PASS] = fmax(0, (DEPTH * shallow - deep) / (DEPTH - 1));
    costs[COST_STEP] = (deep - costs[COST_PASS]) / DEPTH;
}

static void time_round(test_bed *bed, double costs[COST_KINDS])
{
    const double bytes = (double)bed->rows.end * bed->row_bytes;
    // The first only sends edges, and the second only sweeps.
    life_strip *first = create(bed), *second = create(bed);
    for (int side = TOP; side <= BOTTOM; side++)
        first->has_neighbour[side] = true, second->has_neighbour[side] = false;
    lap();
    backend_dense.set_rows(first, bed->rows, bed->plain);
    costs[COST_SET] = lap() / bytes;
    backend_dense.prepare(first);
    lap();
    backend_dense.get_rows(first, bed->rows, bed->plain);
    costs[COST_GET] = lap() / bytes;
    backend_dense.count(first);
    costs[COST_COUNT] = lap() / bytes;
    backend_dense.export_edges(first, &(strip_step){DEPTH}, bed->boxes);
    costs[COST_EDGE] = lap() / (2 * DEPTH * bed->row_bytes);
    backend_dense.adopt_rows(second, first, bed->rows);
    backend_dense.destroy(first);
    backend_dense.prepare(second);
    costs[COST_ADOPT] = lap() / bytes;
    time_sweeps(bed, second, costs);
    backend_dense.destroy(second);
}

static test_bed make_bed(const backend_spec *spec)
{
    halolife_error error;
    const backend_traits traits = backend_dense.traits(spec);
    const double rows =
        fmin(STRIP_BYTES / traits.row_bytes, traits.rows_per_second * sweep_seconds / DEPTH);
    test_bed bed = {
        backend_dense.open(spec, &error), {0, max64(DEPTH, (int64_t)rows)}, traits.row_bytes};
    if (!bed.shared) fail(error.message);
    const int64_t plain_bytes = divide_up(spec->cols, 8);
    bed.plain = malloc(bed.rows.end * plain_bytes + 2 * sizeof(uint64_t));
    for (int side = TOP; side <= BOTTOM; side++) {
        bed.boxes[side].wanted = EDGE_STRIDED + spec->kernel->lanes;
        if (!bed.plain || !edge_make_room(&bed.boxes[side], traits.edge_bytes / 8))
            fail("out of memory");
    }
    for (int64_t row = 0; row < bed.rows.end; row++)
        soup_row(bed.plain + row * plain_bytes, soup_prepare(1, 0.5), row, spec->cols);
    return bed;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    if (argc != 5) fail("give a kernel, a rule, dead or torus, and the columns");
    backend_spec spec = {.cols = min64(strtoll(argv[4], NULL, 10), MOST_COLS),
                         .torus = strcmp(argv[3], "torus") == 0,
                         .depth = DEPTH,
                         .kernel = kernel_find(argv[1]),
                         .strips = 1};
    halolife_error error;
    if (!rule_parse(argv[2], &spec.rule, &error)) fail(error.message);
    if (!spec.kernel) fail("this CPU has no such kernel");
    if (spec.cols < 1) fail("a board has at least one column");
    spec.program = program_create(spec.kernel, kernel_target(spec.kernel), spec.rule, &error);
    if (!spec.program) fail(error.message);

    test_bed bed = make_bed(&spec);
    double samples[COST_KINDS][MOST_ROUNDS];
    int rounds = 0;
    for (; rounds == 0 || (rounds < MOST_ROUNDS && cpu_seconds() < rounds_seconds); rounds++) {
        double costs[COST_KINDS];
        time_round(&bed, costs);
        for (cost_kind kind = 0; kind < COST_KINDS; kind++) samples[kind][rounds] = costs[kind];
    }
    for (cost_kind kind = 0; kind < COST_KINDS; kind++) {
        qsort(samples[kind], rounds, sizeof(double), compare);
        printf("%s\"%s\": %.4g", kind ? ", " : "{", cost_name(kind), samples[kind][rounds / 2]);
    }
    puts("}");
    return 0;
}
