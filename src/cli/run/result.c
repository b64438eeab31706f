#include "cli/run/result.h"

#include "base/ranks.h"
#include "base/wall.h"
#include "kernels/kernel.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void gather_ranks(const life_run *run, run_result *result)
{
    const board_facts *facts = board_describe(run->board);
    rank_result own = {
        .threads = facts->threads, .crowded = facts->crowded, .work = board_own_work(run->board)};
    ranks_name_host(own.host);
    while (strcmp(kernel_name(own.kernel), facts->kernel) != 0) own.kernel++;
    ranks_gather(facts->comm, &own, sizeof own, result->ranks);

    result->least_threads = result->most_threads = own.threads;
    result->fastest_kernel = result->slowest_kernel = own.kernel;
    for (const rank_result *of = result->ranks; of < result->ranks + facts->ranks; of++) {
        result->least_threads = (int)min64(result->least_threads, of->threads);
        result->most_threads = (int)max64(result->most_threads, of->threads);
        result->fastest_kernel = (int)min64(result->fastest_kernel, of->kernel);
        result->slowest_kernel = (int)max64(result->slowest_kernel, of->kernel);
        result->crowded |= of->crowded;
    }
}

bool run_result_gather(const life_run *run, run_result *result, halolife_error *error)
{
    const board_facts *facts = board_describe(run->board);
    *result = (run_result){.advanced = run_generation(run) - run->first_generation,
                           .moves = board_count_moves(run->board),
                           .ranks = calloc(facts->ranks, sizeof *result->ranks)};
    if (!error_agree(facts->comm, result->ranks || error_failed(error, "out of memory"), error))
        return false;
    rule_name(facts->rule, result->rule);
    gather_ranks(run, result);

    double began = wall_now();
    result->population = board_population(run->board);
    snprintf(result->digest, sizeof result->digest, "%016" PRIx64, board_digest(run->board));
    result->digest_seconds = wall_now() - began;

    result->engine = board_time_spent(run->board);
    double updates = (double)facts->rows * (double)facts->cols * (double)result->advanced;
    if (result->engine.evolve > 0) result->rate = updates / result->engine.evolve;
    if (run->verification != RUN_UNVERIFIED)
        result->verify_seconds = fmax(0, run->seconds.legs - result->engine.evolve);
    result->total_seconds = wall_now() - run->job->started;
    return true;
}

static json_t *seconds_as_json(const life_run *run, const run_result *result)
{
    const board_seconds *engine = &result->engine;
    const struct {
        const char *name;
        double seconds;
    } parts[] = {
        {"setup", run->seconds.setup},      {"start", run->seconds.start},
        {"evolve", engine->evolve},         {"interior", engine->interior},
        {"edges", engine->edges},           {"wait", engine->halo_wait + engine->clock_wait},
        {"halo_wait", engine->halo_wait},   {"clock_wait", engine->clock_wait},
        {"balance", result->moves.seconds}, {"verify", result->verify_seconds},
        {"output", run->seconds.output},    {"digest", result->digest_seconds},
        {"total", result->total_seconds},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        json_object_set_new(object, parts[i].name, json_real(parts[i].seconds));
    return object;
}

static json_t *ranks_as_json(const life_run *run, const run_result *result)
{
    json_t *list = json_array();
    for (int rank = 0; rank < run->job->ranks; rank++) {
        const rank_result *of = &result->ranks[rank];
        const board_seconds *seconds = &of->work.seconds;
        const json_int_t rows = range_count(partition_band(board_partition(run->board), rank));
        // clang-format off
        json_array_append_new(list, json_pack("{ss ss si sI s{sf sf}}",
            "host", of->host,
            "kernel", kernel_name(of->kernel),
            "threads", of->threads,
            "rows", rows,
            "seconds", "compute", seconds->interior + seconds->edges,
                       "wait", seconds->halo_wait + seconds->clock_wait));
        // clang-format on
    }
    return list;
}

json_t *run_result_as_json(const life_run *run, const run_result *result)
{
    static const char *const verified[] = {
        [RUN_VERIFY_WINDOWS] = "windows", [RUN_VERIFY_BOARD] = "board"};
    const board_facts *facts = board_describe(run->board);
    json_t *o = json_object();
    json_object_set_new(o, "rows", json_integer(run->scene.rows));
    json_object_set_new(o, "cols", json_integer(run->scene.cols));
    json_object_set_new(o, "generation", json_integer(run_generation(run)));
    json_object_set_new(o, "generations_advanced", json_integer(result->advanced));
    json_object_set_new(o, "finished", json_boolean(!run->stop_signal));
    json_object_set_new(o, "rule", json_string(result->rule));
    json_object_set_new(o, "boundary", json_string(facts->torus ? "torus" : "dead"));
    json_object_set_new(o, "population", json_integer(result->population));
    json_object_set_new(o, "digest", json_string(result->digest));
    json_object_set_new(o, "verified", json_pack("s?", verified[run->verification]));
    json_object_set_new(o, "ranks", json_integer(run->job->ranks));
    json_object_set_new(o, "threads", json_integer(result->most_threads));
    json_object_set_new(o, "oversubscribed", json_boolean(result->crowded));
    json_object_set_new(o, "kernel", json_string(kernel_name(result->slowest_kernel)));
    json_object_set_new(o, "halo_depth", json_integer(facts->halo_depth));
    json_object_set_new(o, "max_delay", json_integer(facts->max_delay));
    json_object_set_new(o, "moves", json_integer(result->moves.count));
    json_object_set_new(o, "rows_moved", json_integer(result->moves.rows));
    json_object_set_new(o, "cell_updates_per_second", json_real(result->rate));
    json_object_set_new(o, "seconds", seconds_as_json(run, result));
    json_object_set_new(o, "per_rank", ranks_as_json(run, result));
    return o;
}
