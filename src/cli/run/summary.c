#include "cli/run/summary.h"

#include "base/text/number.h"
#include "cli/print.h"
#include "cli/run/result.h"

#include <inttypes.h>
#include <math.h>

static void print_circuit(FILE *out, const rank_result *rank)
{
    const circuit_use *circuit = &rank->work.circuit;
    if (strcmp(circuit->code, CIRCUIT_NONE) == 0) return;
    fprintf(out, "circuit     %g operations for a vector, in %s code%s\n", circuit->operations,
            circuit->code, circuit->forbidden ? ", as this system forbids executable memory" : "");
}

static void print_outcome(FILE *out, const life_run *run, const run_result *result)
{
    fprintf(out, "generation  %" PRId64, result->generation);
    if (result->generation < run->last_generation)
        fprintf(out, " of %" PRId64, run->last_generation);
    if (run->first_generation) fprintf(out, ", from %" PRId64, run->first_generation);
    fprintf(out, "\npopulation  %" PRId64 "\ndigest      %s\n", result->population,
            *result->digest ? result->digest : "none, as the board is nearly all empty space");
    if (result->period)
        fprintf(out, "settled     yes, with period %" PRId64 "\n", result->period);
    else if (run->search)
        fputs("settled     no repeat was found\n", out);
    if (run_is_verified(run))
        fprintf(out, "verified    %s, against the reference\n",
                run->verification.used_windows
                    ? "windows at the corners, the seams, live cells and random places"
                    : "every cell");
}

// A rate that counts skipped cells must never pass for the dense one.
static void print_rate(FILE *out, const life_run *run, const run_result *result)
{
    const double percent = 100 * result->computed_share;
    const bool skipped = percent < 99.95;
    fprintf(out, "rate        %s cell updates/s%s\n", number_rounded(result->rate).text,
            skipped ? ", counting those that were skipped" : "");
    const int decimals = percent > 0 ? (int)fmax(0, 2 - floor(log10(percent))) : 0;
    fprintf(out, "computed    %.*f%% of the cell updates", skipped ? decimals : 0, percent);
    fputs(run->plan->lacks_tiles
              ? "; there was no room for tiles, so only empty rows could be skipped\n"
              : "\n",
          out);
}

static void print_speed(FILE *out, const life_run *run, const run_result *result)
{
    const board_seconds *engine = &result->engine;
    fprintf(out, "seconds     %.3f: setup %.3f, evolve %.3f, ", result->total_seconds,
            run->seconds.setup, engine->evolve);
    if (run_is_verified(run)) fprintf(out, "verify %.3f, ", run->seconds.verify);
    if (run->search) fprintf(out, "settling %.3f, ", result->search_seconds);
    fprintf(out, "output %.3f, digest %.3f\n", run->seconds.output, result->digest_seconds);
    if (result->rate == 0) return;

    double percent = 100 / engine->evolve;
    fprintf(out, "evolve      interior %.0f%%, edges %.0f%%, halo wait %.0f%%, clock wait %.0f%%\n",
            percent * engine->interior, percent * engine->edges, percent * engine->halo_wait,
            percent * engine->clock_wait);
    const run_efficiency *factors = &result->workers.efficiency;
    fputs("efficiency  ", out);
    if (result->setting.ranks > 1 || result->setting.most_threads > 1)
        fprintf(out, "load balance %.0f%%, communication %.0f%%, ", 100 * factors->load_balance,
                100 * factors->communication);
    fprintf(out, "useful work %.0f%%\n", 100 * factors->useful_work);
    print_rate(out, run, result);
}

// Oversubscribed workers take the CPUs from one another, which the engine's line already says.
static void print_cpu_share(FILE *out, const run_result *result)
{
    const double busy_below = 0.9, least_lost_seconds = 0.02;
    const board_worker_work *starved = result->workers.most_starved;
    if (!starved || result->setting.oversubscribed || starved->cpu_share >= busy_below ||
        (1 - starved->cpu_share) * result->engine.evolve < least_lost_seconds)
        return;
    fprintf(out,
            "busy        other programs took the cores: a worker of rank %d on %s had no CPU for "
            "%.0f%% of its time\n",
            starved->rank, result->setting.of_rank[starved->rank].host,
            100 * (1 - starved->cpu_share));
}

// Says nothing of workers that differ by no more than noise does.
static void print_balance(FILE *out, const life_run *run, const run_result *result)
{
    const double unequal_below = 0.8, least_seconds = 0.02;
    const board_worker_work *slowest = result->workers.slowest;
    const double speed = slowest ? slowest->speed / result->workers.fastest->speed : 1;
    const bool unequal = slowest && speed < unequal_below && result->engine.evolve >= least_seconds;
    if (!unequal && result->moves.rows == 0) return;
    if (unequal)
        fprintf(
            out,
            "balance     unequal workers: the slowest, in rank %d on %s, averaged %.0f%% of the "
            "fastest's speed; ",
            slowest->rank, result->setting.of_rank[slowest->rank].host, 100 * speed);
    else
        fputs("balance     uneven work, or speeds that differed for a while; ", out);
    if (run->options.balance)
        fprintf(out, "%" PRId64 " row%s moved\n", result->moves.rows,
                print_plural(result->moves.rows));
    else
        fputs("no rows moved, as --balance is off\n", out);
}

static void print_memory(FILE *out, const run_setting *setting)
{
    if (setting->peak_bytes == 0) return;
    fprintf(out, "memory      %s at its peak", number_of_bytes(setting->peak_bytes).text);
    if (setting->device_bytes > 0)
        fprintf(out, ", and %s on a device", number_of_bytes(setting->device_bytes).text);
    fputs(setting->ranks > 1 ? ", in the rank that took most\n" : "\n", out);
}

bool run_summary_print(const life_run *run, halolife_error *error)
{
    run_result result;
    const bool ok = run_result_gather(run, &result, error);
    if (ok && run->job->rank == 0 && run->options.json) {
        run_setting_print_json(&result.setting, run_result_as_json(run, &result));
    } else if (ok && run->job->rank == 0) {
        // A printed board has standard output to itself, so that it can go down a pipe.
        FILE *out = run->options.print_board ? stderr : stdout;
        fflush(stdout);
        run_setting_print(out, &result.setting);
        print_circuit(out, result.shown);
        print_outcome(out, run, &result);
        print_speed(out, run, &result);
        print_cpu_share(out, &result);
        print_balance(out, run, &result);
        print_memory(out, &result.setting);
    }
    run_result_free(&result);
    return ok;
}
