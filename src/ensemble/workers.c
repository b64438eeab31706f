// A worker keeps its runner full. So it opens the next chunk while the last soups of earlier ones
// are still running, and a long-lived soup takes up one slot and nothing else.
#include "ensemble/workers.h"

#include "base/os/marker.h"
#include "base/os/wall.h"
#include "ensemble/runner.h"
#include "kernels/batch.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { OPEN_BYTES = 32 << 20 }; // a worker opens no third chunk while its records take this much
static const double poll_seconds = 1e-3, nap_seconds = 100e-6;

typedef struct open_chunk {
    soup_chunk chunk;
    int64_t added, pending; // soups
    struct open_chunk *next;
    _Alignas(point_sums) uint8_t record[];
} open_chunk;

typedef struct {
    const ensemble_team *team;
    team_hooks hooks;
    // Both are relaxed: the end of the parallel region orders all else.
    atomic_bool stopped;
    atomic_int working;
} team_state;

// Soups with the same key can share a runner.
typedef struct {
    int64_t size, rule; // the rule is -1 with METHOD_MIXED
    board_method method;
} runner_key;

typedef struct {
    team_state *state;
    const ensemble_spec *spec;
    open_chunk *newest; // of a list
    int64_t open_count, open_bytes;
    bool exhausted;
    soup_runner *runner;
    runner_key key;
} worker;

board_method workers_method(const ensemble_team *team, int64_t size, bool life_like)
{
    const ensemble_spec *spec = team->layout->spec;
    const double rules = (double)spec_count(spec, LIST_RULES);
    const double of_rule =
        (double)(spec_count(spec, LIST_DENSITIES) * spec_count(spec, LIST_SEEDS));
    const size_layout *of = team->layout->of_size[size];
    const double in_chunk = (double)(of->points * of->seeds), workers = (double)team->workers;
    const board_workload work = {spec_size(spec, size).rows,
                                 spec_size(spec, size).cols,
                                 spec->generations,
                                 fmax(rules * of_rule / workers, in_chunk),
                                 fmax(of_rule / workers, fmin(of_rule, in_chunk)),
                                 life_like,
                                 rules == 1 && rule_is_conway(spec_rule(spec, 0))};
    return method_choose(team->kernel, work);
}

static serial_request request_of(const ensemble_team *team, int64_t size, life_rule rule)
{
    const ensemble_spec *spec = team->layout->spec;
    return (serial_request){spec_size(spec, size).rows,
                            spec_size(spec, size).cols,
                            rule,
                            spec->torus,
                            team->kernel ? team->kernel->name : NULL,
                            team->device};
}

bool workers_bytes(const ensemble_team *team, double *bytes, halolife_error *error)
{
    const chunk_layout *layout = team->layout;
    double most = 0;
    for (int64_t size = 0; size < spec_count(layout->spec, LIST_SIZES); size++) {
        const serial_request request = request_of(team, size, RULE_CONWAY);
        double runner;
        if (!serial_bytes(&request, &runner, error)) return false;
        runner += runner_single_bytes(&request);
        if (workers_method(team, size, true) != METHOD_SINGLE ||
            workers_method(team, size, false) != METHOD_SINGLE)
            runner =
                fmax(runner, (double)batch_bytes(
                                 team->kernel, (batch_size){(int)request.rows, (int)request.cols}));
        const size_layout *of = layout->of_size[size];
        const double record = (double)layout_chunk(layout, of->first_chunk).bytes;
        const double open = fmin((double)min64(of->chunks, BATCH_MAX_SLOTS + 1) * record,
                                 fmax(OPEN_BYTES, record) + record);
        most = fmax(most, runner + open);
    }
    *bytes = most * team->threads;
    return true;
}

static population_tally tally_of(const worker *self, open_chunk *open, int64_t point)
{
    const int64_t count = spec_samples(self->spec);
    sample_sums *samples = (sample_sums *)(open->record + open->chunk.samples_at) + point * count;
    return (population_tally){count ? samples : NULL, count, self->spec->stats_every};
}

static soup_outcome *outcomes_of(open_chunk *open, int64_t point)
{
    return (soup_outcome *)(open->record + open->chunk.outcomes_at) + point * open->chunk.seeds;
}

static bool has_soups_to_add(const open_chunk *open)
{
    return open && open->added < open->chunk.points * open->chunk.seeds;
}

static bool is_busy(const worker *self)
{
    return self->runner && self->runner->busy;
}

static bool open_next(worker *self, halolife_error *error)
{
    if (self->exhausted || (self->open_count > 1 && self->open_bytes >= OPEN_BYTES)) return true;
    const team_hooks *hooks = &self->state->hooks;
    int64_t number;
    const take_outcome outcome = hooks->take(hooks->context, omp_get_thread_num(), &number);
    self->exhausted = outcome == TAKE_NO_MORE;
    if (outcome != TAKE_GOT) return true;
    const soup_chunk chunk = layout_chunk(self->state->team->layout, number);
    open_chunk *open = calloc(1, sizeof *open + chunk.bytes);
    if (!open) return error_no_memory(error);
    *open = (open_chunk){chunk, .pending = chunk.points * chunk.seeds, self->newest};
    self->newest = open;
    self->open_count++, self->open_bytes += chunk.bytes;
    return true;
}

static bool replace_runner(worker *self, runner_key key, halolife_error *error)
{
    const ensemble_team *team = self->state->team;
    if (self->runner) self->runner->destroy(self->runner);
    const serial_request request =
        request_of(team, key.size, spec_rule(self->spec, max64(key.rule, 0)));
    const int64_t generations = self->spec->generations;
    self->key = key;
    self->runner = key.method == METHOD_SINGLE
                       ? runner_create_single(&request, generations, error)
                       : runner_create_shared(team->kernel, &request, key.method == METHOD_MIXED,
                                              generations, error);
    return self->runner;
}

// Adds soups of the newest chunk's next point, unless the runner must first finish others.
static bool add_from_point(worker *self, bool *added, halolife_error *error)
{
    const ensemble_team *team = self->state->team;
    open_chunk *open = self->newest;
    const int64_t seeds = open->chunk.seeds, point = open->added / seeds;
    const point_places places =
        layout_point(team->layout, layout_point_of(team->layout, &open->chunk, point));
    unsigned counts[2];
    const bool life_like = spec_rule_counts(self->spec, places.rule, counts);
    runner_key key = self->key;
    if (!self->runner || key.size != places.size ||
        key.rule != (key.method == METHOD_MIXED && life_like ? -1 : places.rule)) {
        *added = false;
        if (is_busy(self)) return true;
        key = (runner_key){places.size, places.rule, workers_method(team, places.size, life_like)};
        if (key.method == METHOD_MIXED) key.rule = -1;
        if (!replace_runner(self, key, error)) return false;
    }
    soup_task task = {.density = spec_density(self->spec, places.density),
                      key.method == METHOD_MIXED ? batch_terms(counts[0], counts[1]) : 0,
                      tally_of(self, open, point),
                      .pending = &open->pending};
    for (int64_t i = open->added % seeds; i < seeds && self->runner->room; i++, open->added++) {
        task.seed = spec_seed(self->spec, open->chunk.first_seed + i);
        task.outcome = outcomes_of(open, point) + i;
        if (!self->runner->add(self->runner, &task, error)) return false;
    }
    *added = true;
    return true;
}

static bool fill_runner(worker *self, halolife_error *error)
{
    for (bool added = true; added && (!self->runner || self->runner->room);) {
        if (!has_soups_to_add(self->newest) && !open_next(self, error)) return false;
        if (!has_soups_to_add(self->newest)) return true;
        if (!add_from_point(self, &added, error)) return false;
    }
    return true;
}

static bool put_record(const worker *self, open_chunk *open, halolife_error *error)
{
    const soup_chunk *chunk = &open->chunk;
    *(record_head *)open->record = (record_head){.chunk = chunk->number};
    for (int64_t point = 0; point < chunk->points; point++) {
        point_sums *sums = (point_sums *)(open->record + chunk->sums_at) + point;
        for (int64_t i = 0; i < chunk->seeds; i++)
            sums_add_outcome(sums, outcomes_of(open, point)[i]);
        tally_finish(tally_of(self, open, point));
    }
    const team_hooks *hooks = &self->state->hooks;
    return hooks->put(hooks->context, chunk, open->record, error);
}

static bool close_finished(worker *self, halolife_error *error)
{
    for (open_chunk **link = &self->newest, *open; (open = *link);) {
        if (open->pending) {
            link = &open->next;
            continue;
        }
        if (!put_record(self, open, error)) return false;
        *link = open->next;
        self->open_count--, self->open_bytes -= open->chunk.bytes;
        free(open);
    }
    return true;
}

static bool is_stopped(team_state *state)
{
    return atomic_load_explicit(&state->stopped, memory_order_relaxed);
}

static void stop(team_state *state)
{
    atomic_store_explicit(&state->stopped, true, memory_order_relaxed);
}

static void poll(team_state *state)
{
    if (!state->hooks.poll(state->hooks.context)) stop(state);
}

static bool work(worker *self, bool polls, halolife_error *error)
{
    double polled = 0;
    while (!is_stopped(self->state) && (!self->exhausted || self->newest)) {
        if (!fill_runner(self, error)) return false;
        const bool busy = is_busy(self);
        if (busy && !(self->runner->advance(self->runner, error) && close_finished(self, error)))
            return false;
        if (polls && (!busy || wall_now() - polled > poll_seconds)) {
            poll(self->state);
            polled = wall_now();
        }
        if (!busy && !self->exhausted) wall_nap(nap_seconds);
    }
    return true;
}

static bool run_worker(team_state *state, bool polls, halolife_error *error)
{
    worker self = {state, state->team->layout->spec};
    marker_register_thread();
    marker_start(MARKER_INTERIOR);
    const bool ok = work(&self, polls, error);
    marker_stop(MARKER_INTERIOR);
    if (!ok) stop(state);
    if (self.runner) self.runner->destroy(self.runner);
    for (open_chunk *open = self.newest, *next; open; open = next) {
        next = open->next;
        free(open);
    }
    atomic_fetch_sub_explicit(&state->working, 1, memory_order_relaxed);
    while (polls && atomic_load_explicit(&state->working, memory_order_relaxed)) {
        poll(state);
        wall_nap(nap_seconds);
    }
    return ok;
}

bool workers_run(const ensemble_team *team, team_hooks hooks, halolife_error *error)
{
    team_state state = {team, hooks};
    bool ok = true;
#pragma omp parallel num_threads(team->threads)
    {
#pragma omp single
        atomic_store_explicit(&state.working, omp_get_num_threads(), memory_order_relaxed);
        halolife_error cause;
        if (!run_worker(&state, omp_get_thread_num() == 0, &cause)) {
#pragma omp critical(workers_error)
            ok = false, *error = cause;
        }
    }
    return ok;
}
