#include "cli/run/workers.h"

#include <math.h>
#include <stdlib.h>

static void sum_up(run_workers *workers, int count, double longest, double elapsed)
{
    double compute = 0, swept = 0;
    for (const board_worker_work *each = workers->all; each < workers->all + count; each++) {
        compute += each->seconds.compute;
        workers->updates += each->updates;
        swept += each->swept;
    }
    // A device's own clock may make its time a little longer than the host's.
    workers->efficiency = (run_efficiency){longest > 0 ? compute / count / longest : 1,
                                           elapsed > 0 ? fmin(longest / elapsed, 1) : 1,
                                           swept > 0 ? workers->updates / swept : 1};
}

static void find_extremes(run_workers *workers, int count)
{
    for (const board_worker_work *each = workers->all; each < workers->all + count; each++) {
        if (each->speed > 0 && (!workers->slowest || each->speed < workers->slowest->speed))
            workers->slowest = each;
        if (each->speed > 0 && (!workers->fastest || each->speed > workers->fastest->speed))
            workers->fastest = each;
        if (!isnan(each->cpu_share) &&
            (!workers->most_starved || each->cpu_share < workers->most_starved->cpu_share))
            workers->most_starved = each;
    }
}

bool run_workers_gather(const run_setting *setting, run_workers *workers, halolife_error *error)
{
    const life_run *run = setting->run;
    const int ranks = run->job->ranks, own = run->plan->threads, each = sizeof *workers->all;
    const bool first = run->job->rank == 0;
    int *counts = calloc(ranks, 2 * sizeof *counts), count = own;
    for (int rank = 1; first && rank < ranks; rank++) count += setting->of_rank[rank].threads;
    *workers = (run_workers){calloc(count, each)};
    const bool ok =
        error_agree(run->job->comm, (counts && workers->all) || error_no_memory(error), error);
    if (ok) {
        int *offsets = counts + ranks;
        for (int rank = 0; first && rank < ranks; rank++) {
            counts[rank] = setting->of_rank[rank].threads * each;
            offsets[rank] = rank ? offsets[rank - 1] + counts[rank - 1] : 0;
        }
        for (int i = 0; i < own; i++) workers->all[i] = board_work_of(run->board, i);
        ranks_gather_on_root(run->job->comm, workers->all, own * each, counts, offsets);
    }
    const double longest = board_longest_compute(run->board);
    if (ok && first) {
        sum_up(workers, count, longest, board_evolve_seconds(run->board));
        find_extremes(workers, count);
    }
    free(counts);
    return ok;
}

json_t *run_workers_as_json(const board_worker_work *first, int count)
{
    json_t *list = json_array();
    // json_real gives NULL for a NaN, and "o?" makes that null.
    for (const board_worker_work *worker = first; worker < first + count; worker++)
        // clang-format off
        json_array_append_new(list, json_pack("{so? sI so? so? s{sf sf so?}}",
            "cpu", worker->cpu >= 0 ? json_integer(worker->cpu) : NULL,
            "rows", (json_int_t)worker->rows,
            "cpu_share", json_real(worker->cpu_share),
            "cell_updates_per_second", worker->speed > 0 ? json_real(worker->speed) : NULL,
            "seconds", "compute", worker->seconds.compute,
                       "wait", worker->seconds.wait,
                       "cpu", json_real(worker->seconds.cpu)));
    // clang-format on
    return list;
}
