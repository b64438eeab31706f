#include "cli/run/result.h"

#include "base/os/wall.h"
#include "cli/print.h"
#include "cli/run/plane.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

// The board of an infinite plane is sized for the run alone. Beyond that it stands for the plane
// only until life can have crossed its border.
static bool find_period(const life_run *run, run_result *result, halolife_error *error)
{
    const double began = wall_now();
    const bool repeated = period_has_repeated(run->search);
    int64_t room = INT64_MAX;
    if (!run->stop_signal && !period_look_ahead(run->search, error)) return false;
    if (!repeated && run_period(run) && !run_plane_room(run, &room, error)) return false;
    result->period = run_period(run) <= room ? run_period(run) : 0;
    result->search_seconds = run->seconds.search + wall_now() - began;
    return true;
}

static int slowness(const rank_result *rank)
{
    const char *code = rank->work.circuit.code;
    return *code ? 2 * rank->kernel + (strcmp(code, CIRCUIT_IN_C) == 0) : -1;
}

static void sum_up_ranks(run_result *result, int ranks)
{
    const rank_result *all = result->shown = result->setting.of_rank;
    for (const rank_result *of = all; of < all + ranks; of++) {
        if (slowness(of) > slowness(result->shown)) result->shown = of;
        result->compile_seconds = fmax(result->compile_seconds, of->work.compile_seconds);
    }
}

bool run_result_gather(const life_run *run, run_result *result, halolife_error *error)
{
    const board_plan *plan = run->plan;
    *result = (run_result){.generation = run_generation(run),
                           .advanced = run_generation(run) - run->first_generation,
                           .moves = board_count_moves(run->board)};

    double began = wall_now();
    result->population = board_population(run->board);
    if (run_plane_has_digest(&run->metadata, result->population))
        snprintf(result->digest, sizeof result->digest, "%016" PRIx64, board_digest(run->board));
    result->digest_seconds = wall_now() - began;
    if (!board_check(run->board, error)) return false;

    result->engine = board_time_spent(run->board);
    double updates = (double)plan->rows * (double)plan->cols * (double)result->advanced;
    if (result->engine.evolve > 0) result->rate = updates / result->engine.evolve;
    bool ok = run_setting_gather(run, board_own_work(run->board), &result->setting, error);
    if (ok) sum_up_ranks(result, run->job->ranks);
    ok = ok && run_workers_gather(&result->setting, &result->workers, error);
    if (updates > 0) result->computed_share = result->workers.updates / updates;
    ok = ok && (!run->search || find_period(run, result, error));
    result->total_seconds = wall_now() - run->job->started;
    return ok;
}

void run_result_free(run_result *result)
{
    free(result->setting.of_rank);
    free(result->workers.all);
}

static json_t *efficiency_as_json(const run_result *result)
{
    const run_efficiency *of = &result->workers.efficiency;
    if (result->rate == 0) return json_null();
    return json_pack("{sf sf sf}", "load_balance", of->load_balance, "communication",
                     of->communication, "useful_work", of->useful_work);
}

static json_t *seconds_as_json(const life_run *run, const run_result *result)
{
    const board_seconds *engine = &result->engine;
    const struct {
        const char *name;
        double seconds;
    } parts[] = {
        {"setup", run->seconds.setup},
        {"compile", result->compile_seconds},
        {"start", run->seconds.start},
        {"evolve", engine->evolve},
        {"interior", engine->interior},
        {"edges", engine->edges},
        {"wait", engine->halo_wait + engine->clock_wait},
        {"halo_wait", engine->halo_wait},
        {"clock_wait", engine->clock_wait},
        {"balance", result->moves.seconds},
        {"verify", run->seconds.verify},
        {"output", run->seconds.output},
        {"digest", result->digest_seconds},
        {"settling", result->search_seconds},
        {"total", result->total_seconds},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        json_object_set_new(object, parts[i].name, json_real(parts[i].seconds));
    return object;
}

static json_t *circuit_as_json(const circuit_use *circuit)
{
    if (!*circuit->code) return json_null();
    json_t *operations =
        strcmp(circuit->code, CIRCUIT_NONE) != 0 ? json_real(circuit->operations) : json_null();
    return json_pack("{so ss}", "operations", operations, "code", circuit->code);
}

static json_t *ranks_as_json(const life_run *run, const run_result *result)
{
    json_t *list = json_array();
    const board_worker_work *workers = result->workers.all;
    for (int rank = 0; rank < run->job->ranks; rank++) {
        const rank_result *of = &result->setting.of_rank[rank];
        const board_seconds *seconds = &of->work.seconds;
        const json_int_t rows = range_count(partition_band(board_partition(run->board), rank));
        // clang-format off
        json_array_append_new(list, json_pack("{ss ss so so si sI s{sf sf} so}",
            "host", of->host,
            "kernel", board_kernel_name(of->kernel),
            "circuit", circuit_as_json(&of->work.circuit),
            "device", print_name_as_json(*of->device ? of->device : NULL),
            "threads", of->threads,
            "rows", rows,
            "seconds", "compute", seconds->interior + seconds->edges,
                       "wait", seconds->halo_wait + seconds->clock_wait,
            "workers", run_workers_as_json(workers, of->threads)));
        // clang-format on
        workers += of->threads;
    }
    return list;
}

json_t *run_result_as_json(const life_run *run, const run_result *result)
{
    const char *verified = run->verification.used_windows ? "windows" : "board";
    const json_int_t peak = (json_int_t)result->setting.peak_bytes;
    const board_worker_work *starved = result->workers.most_starved;
    json_t *o = json_object();
    json_object_set_new(o, "generation", json_integer(result->generation));
    json_object_set_new(o, "generations_advanced", json_integer(result->advanced));
    json_object_set_new(o, "finished", json_boolean(!run->stop_signal));
    json_object_set_new(o, "period", result->period ? json_integer(result->period) : json_null());
    json_object_set_new(o, "population", json_integer(result->population));
    json_object_set_new(o, "digest", *result->digest ? json_string(result->digest) : json_null());
    json_object_set_new(o, "verified", json_pack("s?", run_is_verified(run) ? verified : NULL));
    json_object_set_new(o, "oversubscribed", json_boolean(result->setting.oversubscribed));
    json_object_set_new(o, "peak_memory_bytes", peak ? json_integer(peak) : json_null());
    json_object_set_new(o, "moves", json_integer(result->moves.count));
    json_object_set_new(o, "rows_moved", json_integer(result->moves.rows));
    json_object_set_new(o, "cell_updates_per_second", json_real(result->rate));
    json_object_set_new(o, "computed_share", json_real(result->computed_share));
    json_object_set_new(o, "efficiency", efficiency_as_json(result));
    json_object_set_new(o, "cpu_share", starved ? json_real(starved->cpu_share) : json_null());
    json_object_set_new(o, "circuit", circuit_as_json(&result->shown->work.circuit));
    json_object_set_new(o, "seconds", seconds_as_json(run, result));
    json_object_set_new(o, "per_rank", ranks_as_json(run, result));
    return o;
}
