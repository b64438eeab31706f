#include "cli/run/summary.h"

#include "base/ranks.h"
#include "base/wall.h"
#include "cli/print.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    int64_t population, advanced;
    char digest[17], rule[RULE_NAME_SIZE];
    const char *boundary;
    int threads; // the most in any rank
    bool crowded;
    double rate;
    board_seconds engine;
    double verify_seconds, digest_seconds, total_seconds;
} run_result;

static run_result gather(const life_run *run)
{
    const board_facts *facts = board_describe(run->board);
    const life_scene *scene = &run->scene;
    run_result result = {.advanced = run_generation(run) - run->first_generation,
                         .boundary = scene->torus ? "torus" : "dead"};
    rule_name(scene->rule, result.rule);

    double began = wall_now();
    result.population = board_population(run->board);
    snprintf(result.digest, sizeof result.digest, "%016" PRIx64, board_digest(run->board));
    result.digest_seconds = wall_now() - began;

    int most[] = {facts->threads, facts->crowded};
    ranks_reduce(run->job->comm, most, 2, MPI_INT, MPI_MAX);
    result.threads = most[0];
    result.crowded = most[1];

    result.engine = board_time_spent(run->board);
    double updates = (double)scene->rows * (double)scene->cols * (double)result.advanced;
    if (result.engine.evolve > 0) result.rate = updates / result.engine.evolve;
    if (run->verification != RUN_UNVERIFIED)
        result.verify_seconds = fmax(0, run->seconds.legs - result.engine.evolve);
    result.total_seconds = wall_now() - run->job->started;
    return result;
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
        {"verify", result->verify_seconds}, {"output", run->seconds.output},
        {"digest", result->digest_seconds}, {"total", result->total_seconds},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        json_object_set_new(object, parts[i].name, json_real(parts[i].seconds));
    return object;
}

static json_t *as_json(const life_run *run, const run_result *result)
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
    json_object_set_new(o, "boundary", json_string(result->boundary));
    json_object_set_new(o, "population", json_integer(result->population));
    json_object_set_new(o, "digest", json_string(result->digest));
    json_object_set_new(o, "verified", json_pack("s?", verified[run->verification]));
    json_object_set_new(o, "ranks", json_integer(run->job->ranks));
    json_object_set_new(o, "threads", json_integer(result->threads));
    json_object_set_new(o, "oversubscribed", json_boolean(result->crowded));
    json_object_set_new(o, "kernel", json_string(facts->kernel));
    json_object_set_new(o, "halo_depth", json_integer(facts->halo_depth));
    json_object_set_new(o, "max_delay", json_integer(facts->max_delay));
    json_object_set_new(o, "cell_updates_per_second", json_real(result->rate));
    json_object_set_new(o, "seconds", seconds_as_json(run, result));
    return o;
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_what_ran(FILE *out, const life_run *run, const run_result *result)
{
    const run_options *options = &run->options;
    const board_facts *facts = board_describe(run->board);
    fprintf(out, "board       %" PRId64 " x %" PRId64 ", %s, %s\n", run->scene.rows,
            run->scene.cols, result->rule,
            run->scene.torus       ? "torus"
            : run->scene.unbounded ? "sized for the infinite plane"
                                   : "dead border");
    if (options->input)
        fprintf(out, "start       %s\n", options->input);
    else
        fprintf(out, "start       soup, seed %" PRIu64 ", density %g\n", options->seed,
                options->density);
    fprintf(out,
            "engine      %d rank%s x %d thread%s%s, %s kernel, halo depth %" PRId64
            ", max delay %" PRId64 "\n",
            run->job->ranks, plural(run->job->ranks), result->threads, plural(result->threads),
            result->crowded ? " (oversubscribed)" : "", facts->kernel, facts->halo_depth,
            facts->max_delay);
}

static void print_outcome(FILE *out, const life_run *run, const run_result *result)
{
    fprintf(out, "generation  %" PRId64, run_generation(run));
    if (run->stop_signal) fprintf(out, " of %" PRId64, run->last_generation);
    if (run->first_generation) fprintf(out, ", from %" PRId64, run->first_generation);
    fprintf(out, "\npopulation  %" PRId64 "\ndigest      %s\n", result->population, result->digest);
    if (run->verification != RUN_UNVERIFIED)
        fprintf(out, "verified    %s, against the reference\n",
                run->verification == RUN_VERIFY_BOARD
                    ? "every cell"
                    : "windows at the corners, the seams, live cells and random places");
}

static void print_speed(FILE *out, const life_run *run, const run_result *result)
{
    const board_seconds *engine = &result->engine;
    fprintf(out, "seconds     %.3f: setup %.3f, evolve %.3f, ", result->total_seconds,
            run->seconds.setup, engine->evolve);
    if (run->verification != RUN_UNVERIFIED) fprintf(out, "verify %.3f, ", result->verify_seconds);
    fprintf(out, "output %.3f, digest %.3f\n", run->seconds.output, result->digest_seconds);
    if (result->rate == 0) return;

    double percent = 100 / engine->evolve;
    fprintf(out, "evolve      interior %.0f%%, edges %.0f%%, halo wait %.0f%%, clock wait %.0f%%\n",
            percent * engine->interior, percent * engine->edges, percent * engine->halo_wait,
            percent * engine->clock_wait);
    bool billions = result->rate >= 1e9;
    fprintf(out, "rate        %.4g %s cell updates/s\n", result->rate / (billions ? 1e9 : 1e6),
            billions ? "billion" : "million");
}

void run_summary_print(const life_run *run)
{
    run_result result = gather(run);
    if (run->options.json) {
        print_json(run->job, as_json(run, &result));
    } else if (run->job->rank == 0) {
        // A printed board has standard output to itself, so that it can go down a pipe.
        FILE *out = run->options.print_board ? stderr : stdout;
        fflush(stdout);
        print_what_ran(out, run, &result);
        print_outcome(out, run, &result);
        print_speed(out, run, &result);
    }
}
