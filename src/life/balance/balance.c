#include "life/balance/balance.h"

#include "base/mpi/ranks.h"
#include "base/os/wall.h"
#include "life/balance/move.h"
#include "life/balance/policy.h"

#include <stdlib.h>

enum { MOST_INTERVALS_IDLE = 64 };

struct band_balance {
    balance_policy *policy;     // on rank 0
    policy_strip *strips;       // on rank 0 the job's, and elsewhere this rank's
    strip_profile *profiles;    // likewise
    int *counts, *offsets;      // on rank 0: room for each rank's part of those, in bytes
    worker_effort *at_interval; // of this rank's workers, when the interval began
    row_partition proposal;

    int64_t interval; // the generations that it lasts at least
    int64_t done;     // of them
    double seconds;   // that they took
    double moving_seconds;
    bool syncs;         // the interval ends on time, even if little of the run is left
    int idle, refusals; // intervals without a move; they double each time that one is refused

    band_move *home; // the move back, while the bands are not where the caller expects them
};

void balance_destroy(band_balance *balance)
{
    if (!balance) return;
    policy_destroy(balance->policy);
    free(balance->strips);
    free(balance->profiles);
    free(balance->counts);
    free(balance->offsets);
    free(balance->at_interval);
    partition_free(&balance->proposal);
    free(balance);
}

static bool init_first_rank(band_balance *balance, const life_board *board)
{
    const row_partition *table = &board->partition;
    balance->counts = calloc(table->ranks, sizeof(int));
    balance->offsets = calloc(table->ranks, sizeof(int));
    if (!balance->counts || !balance->offsets) return false;
    balance->policy =
        policy_create(table, board->plan->peers, board->plan->halo_depth, board->plan->cols);
    return balance->policy;
}

static bool are_alike(const life_board *board)
{
    bool alike = true;
    for (int rank = 1; rank < board->plan->ranks; rank++)
        alike &= board->plan->peers[rank].rows_per_second == board->plan->peers[0].rows_per_second;
    return alike;
}

band_balance *balance_create(const life_board *board, halolife_error *error)
{
    const bool first = board->plan->rank == 0;
    const int strips = first ? board->partition.strips : board->worker_count + 1;
    band_balance *balance = malloc(sizeof *balance);
    if (balance)
        *balance = (band_balance){
            .strips = calloc(strips, sizeof(policy_strip)),
            .profiles = calloc(strips, sizeof(strip_profile)),
            .at_interval = calloc(board->worker_count + 1U, sizeof(worker_effort)),
            // Unlike kernels begin badly balanced, so their first interval is shorter.
            .interval = divide_up(board->plan->halo_depth, are_alike(board) ? 1 : 4),
            // A device's speed is too uncertain to tell that a run is too short to balance.
            .syncs = board->plan->devices && !are_alike(board)};
    const bool ok = balance && balance->strips && balance->profiles && balance->at_interval &&
                    partition_copy(&balance->proposal, &board->partition) &&
                    (!first || init_first_rank(balance, board));
    if (error_agree(board->comm, ok || error_no_memory(error), error)) return balance;
    balance_destroy(balance);
    return NULL;
}

// Collective. Gathers something of each strip on rank 0.
static void collect(const life_board *board, void *of_strips, int bytes_each)
{
    const band_balance *balance = board->balance;
    const row_partition *table = &board->partition;
    for (int rank = 0; board->plan->rank == 0 && rank < table->ranks; rank++) {
        balance->counts[rank] = partition_strips_in(table, rank) * bytes_each;
        balance->offsets[rank] = table->first_strip[rank] * bytes_each;
    }
    ranks_gather_on_root(board->comm, of_strips, board->worker_count * bytes_each, balance->counts,
                         balance->offsets);
}

// Collective. Ends the interval, and has rank 0 decide whether rows should move.
static policy_verdict ask_policy(life_board *board, int64_t generations, int64_t later)
{
    band_balance *balance = board->balance;
    const board_plan *plan = board->plan;
    for (int i = 0; i < board->worker_count; i++) {
        const life_strip *strip = board->workers[i].strip;
        const worker_effort now = band_effort(&board->workers[i]), then = balance->at_interval[i];
        balance->strips[i] = (policy_strip){now.work - then.work, now.seconds - then.seconds,
                                            backend_live_rows(strip)};
        balance->profiles[i] = strip->backend->profile(strip);
        balance->at_interval[i] = now;
    }
    collect(board, balance->strips, sizeof(policy_strip));
    if (plan->skips) collect(board, balance->profiles, sizeof(strip_profile));

    policy_verdict verdict = {0};
    if (plan->rank == 0) {
        const policy_interval interval = {
            .table = &board->partition,
            .strips = balance->strips,
            .generations = balance->done,
            .seconds = balance->seconds,
            .remaining = generations + later,
            .until_return = board->plan->keeps_bands && plan->ranks > 1 ? generations : 0,
            .moving_seconds = balance->moving_seconds,
            .profiles = plan->skips ? balance->profiles : NULL,
            .sparse_only = plan->sparse_only};
        verdict = policy_decide(balance->policy, &interval, &balance->proposal);
    }
    ranks_broadcast(board_comm(board), &verdict, sizeof verdict, 0);
    balance->interval = max64(verdict.interval, 1);
    balance->syncs = true;
    balance->done = 0;
    balance->seconds = balance->moving_seconds = 0;
    return verdict;
}

static bool changes_bands(const row_partition *from, const row_partition *to)
{
    for (int rank = 0; rank < from->ranks; rank++)
        if (!range_equal(partition_band(from, rank), partition_band(to, rank))) return true;
    return false;
}

// Collective.
static void count_move(life_board *board, int64_t rows)
{
    board->longest_compute = board_longest_compute(board);
    for (int i = 0; i < board->worker_count; i++)
        board->workers[i].compute_at_move = band_effort(&board->workers[i]).seconds;
    board->moves.count++;
    board->moves.rows += rows;
}

// If the bands must return, that move is prepared first, so that it can't fail later.
static bool follow_proposal(life_board *board)
{
    band_balance *balance = board->balance;
    row_partition *proposal = &balance->proposal;
    ranks_broadcast(board->comm, proposal->first_row,
                    proposal->strips * (int)sizeof *proposal->first_row, 0);
    const bool leaves =
        board->plan->keeps_bands && !balance->home && changes_bands(&board->partition, proposal);
    band_move *home = leaves ? move_prepare(board, &board->partition) : NULL;
    band_move *move = home || !leaves ? move_prepare(board, proposal) : NULL;
    if (!move) {
        move_discard(home);
        return false;
    }
    if (leaves) balance->home = home;
    count_move(board, move_carry_out(board, move));
    return true;
}

static void rebalance(life_board *board, int64_t generations, int64_t later)
{
    band_balance *balance = board->balance;
    const bool wanted = ask_policy(board, generations, later).move;
    if (balance->idle > 0) {
        balance->idle--;
    } else if (wanted) {
        const double began = wall_now();
        lanes_add_until_now(board->lanes, LANE_OTHER);
        const bool moved = follow_proposal(board);
        ranks_barrier(board->comm); // so that the next interval doesn't begin with this wait
        lanes_add_until_now(board->lanes, LANE_MOVING);
        balance->moving_seconds = moved ? wall_now() - began : 0;
        balance->idle = balance->refusals =
            moved ? 0 : (int)min64(2 * balance->refusals + 1, MOST_INTERVALS_IDLE);
    }
}

int64_t balance_before_epoch(life_board *board, int64_t generations, int64_t later)
{
    band_balance *balance = board->balance;
    if (balance->done >= balance->interval) {
        const double began = wall_now();
        rebalance(board, generations, later);
        board->moves.seconds += wall_now() - began;
    }
    // The epoch is whole sweeps. It isn't cut short for an interval that ends near the run's end.
    const int64_t sweep = min64(board->step, balance->interval);
    const int64_t length = sweep * divide_up(balance->interval - balance->done, sweep);
    const int64_t left = generations + later - length;
    const bool syncs =
        left >= length / 2 &&
        (balance->syncs || policy_wants_sync((double)left / board->plan->nominal_pace));
    return syncs ? min64(length, generations) : generations;
}

void balance_after_epoch(life_board *board, int64_t generations, double seconds)
{
    board->balance->done += generations;
    board->balance->seconds += seconds;
}

bool balance_finish(life_board *board)
{
    band_balance *balance = board->balance;
    if (!balance->home) return false;
    const double began = wall_now();
    count_move(board, move_carry_out(board, balance->home));
    const double seconds = wall_now() - began;
    board->moves.seconds += seconds;
    balance->moving_seconds += seconds;
    balance->home = NULL;
    balance->interval = balance->done; // the next call begins by moving again, if that pays
    return true;
}
