#include "cli/run/summary.h"

#include "base/text/number.h"
#include "cli/print.h"
#include "cli/run/result.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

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
    print_rate(out, run, result);
}

// Says nothing of workers that differ by no more than noise does.
static void print_balance(FILE *out, const life_run *run, const run_result *result)
{
    const double unequal_below = 0.8, least_seconds = 0.02;
    int slowest = 0;
    double least = INFINITY, most = 0;
    for (int rank = 0; rank < run->job->ranks; rank++) {
        const board_rank_work *work = &result->setting.of_rank[rank].work;
        most = fmax(most, work->fastest);
        if (work->slowest > 0 && work->slowest < least) least = work->slowest, slowest = rank;
    }
    const bool unequal = least < unequal_below * most && result->engine.evolve >= least_seconds;
    if (!unequal && result->moves.rows == 0) return;
    if (unequal)
        fprintf(
            out,
            "balance     unequal workers: the slowest, in rank %d on %s, averaged %.0f%% of the "
            "fastest's speed; ",
            slowest, result->setting.of_rank[slowest].host, 100 * least / most);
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
        print_balance(out, run, &result);
        print_memory(out, &result.setting);
    }
    free(result.setting.of_rank);
    return ok;
}
