#include "cli/ensemble/compute.h"

#include "base/integer.h"
#include "base/mpi/wait.h"
#include "base/os/wall.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "ensemble/job/dealer.h"

#include <inttypes.h>

typedef struct {
    ensemble_run *run;
    chunk_dealer *dealer;
    cli_progress progress;
    point_sums sums; // of what this rank has computed, under the critical section of that name
} computation;

static soup_totals add_over_ranks(MPI_Comm comm, const point_sums *sums, soup_totals totals)
{
    double own[] = {(double)sums->soups, (double)sums->settled, (double)sums->lifetime.values};
    ranks_reduce(comm, own, 3, MPI_DOUBLE, MPI_SUM);
    return (soup_totals){totals.soups + (int64_t)own[0], totals.settled + (int64_t)own[1],
                         totals.lifetimes + own[2]};
}

void ensemble_survey_store(ensemble_run *run)
{
    const cli_job *job = run->job;
    const int64_t chunks = run->layout.chunks;
    point_sums sums = {0};
    run->first_missing = chunks;
    for (int64_t number = job->rank; number < chunks; number += job->ranks) {
        const soup_chunk chunk = layout_chunk(&run->layout, number);
        if (store_has(&run->store, &chunk, &sums))
            run->earlier_cells += chunk_amount(&run->layout, &chunk).cells;
        else
            run->first_missing = min64(run->first_missing, number);
        wait_poll_watchdog();
    }
    ranks_reduce(job->comm, &run->first_missing, 1, MPI_INT64_T, MPI_MIN);
    ranks_reduce(job->comm, &run->earlier_cells, 1, MPI_DOUBLE, MPI_SUM);
    run->earlier = add_over_ranks(job->comm, &sums, (soup_totals){0});
}

static take_outcome take(void *context, int thread, int64_t *number)
{
    const computation *self = context;
    for (;;) {
        const take_outcome outcome = dealer_take(self->dealer, thread, number);
        if (outcome != TAKE_GOT || !self->run->resumed) return outcome;
        const soup_chunk chunk = layout_chunk(&self->run->layout, *number);
        if (!store_has(&self->run->store, &chunk, &(point_sums){0})) return outcome;
    }
}

static bool put(void *context, const soup_chunk *chunk, uint8_t *record, halolife_error *error)
{
    computation *self = context;
    const record_store *store = &self->run->store;
    if (store->fd >= 0 && !store_put(store, chunk, record, error)) return false;
#pragma omp critical(sums)
    chunk_add_sums(chunk, record, &self->sums);
    dealer_note_finished(self->dealer, chunk);
    return true;
}

static void show_progress(computation *self)
{
    const soup_amount all = layout_amount(&self->run->layout);
    const soup_amount earlier = {self->run->earlier.soups, self->run->earlier_cells};
    const soup_amount done = amount_add(earlier, dealer_count_done(self->dealer));
    char place[64];
    snprintf(place, sizeof place, "%" PRId64 " of %" PRId64 " soups", done.soups, all.soups);
    progress_show(&self->progress, done.cells / all.cells, earlier.cells / all.cells, place);
}

static bool poll(void *context)
{
    computation *self = context;
    if (progress_is_due(&self->progress)) show_progress(self);
    return dealer_poll(self->dealer, signals_pending());
}

bool ensemble_compute(ensemble_run *run, halolife_error *error)
{
    MPI_Comm comm = run->job->comm;
    computation self = {
        run, dealer_create(comm, &run->layout, run->first_missing, run->team.threads, error),
        progress_begin(run->job)};
    if (!self.dealer) return false;
    bool ok = workers_run(&run->team, (team_hooks){&self, take, put, poll}, error);
    dealer_leave(self.dealer, !ok);
    for (const double since = wall_now(); dealer_has_others(self.dealer); wait_back_off(since))
        poll(&self);
    progress_end(&self.progress);
    run->requests = dealer_count_requests(self.dealer);
    dealer_destroy(self.dealer);

    // What was done is kept even if something failed.
    halolife_error later;
    ok = error_agree(comm, ok, error);
    ok = (run->store.fd < 0 || store_flush(&run->store, ok ? error : &later)) && ok;
    run->totals = add_over_ranks(comm, &self.sums, run->earlier);
    if (!ok) error->status = HALOLIFE_FAILED;
    return ok;
}
