#include "life/balance/balance.h"

#include "base/mpi/ranks.h"
#include "base/os/wall.h"
#include "life/balance/move.h"
#include "life/balance/policy.h"

#include <stdlib.h>

enum { MOST_WINDOWS_IDLE = 64 };

struct band_balance {
    balance_policy *policy;   // on rank 0
    policy_strip *strips;     // on rank 0 the job's, and elsewhere this rank's
    strip_profile *profiles;  // likewise
    int *counts, *offsets;    // on rank 0: room for each rank's part of those, in bytes
    worker_effort *at_window; // of this rank's workers, when the window began
    row_partition proposal;

    int64_t window; // its generations at least
    int64_t done;   // of them
    double seconds; // that they took
    double moving_seconds;
    bool meets;         // however little of the run is left
    int idle, refusals; // windows to sit out, which double with each move that can't be made

    band_move *home; // while the bands are away from where the caller expects them
};

void balance_destroy(band_balance *balance)
{
    if (!balance) return;
    policy_destroy(balance->policy);
    free(balance->strips);
    free(balance->profiles);
    free(balance->counts);
    free(balance->offsets);
    free(balance->at_window);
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
        policy_create(table, board->peers, board->facts.halo_depth, board->facts.cols);
    return balance->policy;
}

static bool are_alike(const life_board *board)
{
    bool alike = true;
    for (int rank = 1; rank < board->facts.ranks; rank++)
        alike &= board->peers[rank].rows_per_second == board->peers[0].rows_per_second;
    return alike;
}

band_balance *balance_create(const life_board *board, halolife_error *error)
{
    const bool first = board->facts.rank == 0;
    const int strips = first ? board->partition.strips : board->worker_count + 1;
    band_balance *balance = malloc(sizeof *balance);
    if (balance)
        *balance = (band_balance){
            .strips = calloc(strips, sizeof(policy_strip)),
            .profiles = calloc(strips, sizeof(strip_profile)),
            .at_window = calloc(board->worker_count + 1U, sizeof(worker_effort)),
            // Between unlike kernels, the run begins at a fraction of its speed.
            .window = divide_up(board->facts.halo_depth, are_alike(board) ? 1 : 4),
            // And a device's speed can be too far from the guess to call a run short.
            .meets = board->facts.devices && !are_alike(board)};
    const bool ok = balance && balance->strips && balance->profiles && balance->at_window &&
                    partition_copy(&balance->proposal, &board->partition) &&
                    (!first || init_first_rank(balance, board));
    if (error_agree(board->facts.comm, ok || error_failed(error, "out of memory"), error))
        return balance;
    balance_destroy(balance);
    return NULL;
}

// Collective. Gathers something of each strip on rank 0.
static void collect(const life_board *board, void *of_strips, int bytes_each)
{
    const band_balance *balance = board->balance;
    const row_partition *table = &board->partition;
    for (int rank = 0; board->facts.rank == 0 && rank < table->ranks; rank++) {
        balance->counts[rank] = partition_strips_in(table, rank) * bytes_each;
        balance->offsets[rank] = table->first_strip[rank] * bytes_each;
    }
    ranks_gather_on_root(board->facts.comm, of_strips, board->worker_count * bytes_each,
                         balance->counts, balance->offsets);
}

// Ends the window.
static policy_verdict consult(life_board *board, int64_t generations, int64_t later)
{
    band_balance *balance = board->balance;
    const board_facts *facts = &board->facts;
    for (int i = 0; i < board->worker_count; i++) {
        const life_strip *strip = board->workers[i].strip;
        const worker_effort now = band_effort(&board->workers[i]), then = balance->at_window[i];
        balance->strips[i] = (policy_strip){now.work - then.work, now.seconds - then.seconds,
                                            strip->backend->live_rows(strip)};
        balance->profiles[i] = backend_profile(strip);
        balance->at_window[i] = now;
    }
    collect(board, balance->strips, sizeof(policy_strip));
    if (facts->skips) collect(board, balance->profiles, sizeof(strip_profile));

    policy_verdict verdict = {0};
    if (facts->rank == 0) {
        const policy_window window = {.table = &board->partition,
                                      .strips = balance->strips,
                                      .generations = balance->done,
                                      .seconds = balance->seconds,
                                      .remaining = generations + later,
                                      .until_return =
                                          board->keeps_bands && facts->ranks > 1 ? generations : 0,
                                      .moving_seconds = balance->moving_seconds,
                                      .profiles = facts->skips ? balance->profiles : NULL,
                                      .only_tiles = facts->only_tiles};
        verdict = policy_decide(balance->policy, &window, &balance->proposal);
    }
    ranks_broadcast(facts->comm, &verdict, sizeof verdict, 0);
    balance->window = max64(verdict.window, 1);
    balance->meets = true;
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

static void count_move(life_board *board, int64_t rows)
{
    board->moves.count++;
    board->moves.rows += rows;
}

// The way back is prepared first, so that it can't fail when it is due.
static bool follow_proposal(life_board *board)
{
    band_balance *balance = board->balance;
    row_partition *proposal = &balance->proposal;
    ranks_broadcast(board->facts.comm, proposal->first_row,
                    proposal->strips * (int)sizeof *proposal->first_row, 0);
    const bool leaves =
        board->keeps_bands && !balance->home && changes_bands(&board->partition, proposal);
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
    const bool wanted = consult(board, generations, later).move;
    if (balance->idle > 0) {
        balance->idle--;
    } else if (wanted) {
        const double began = wall_now();
        const bool moved = follow_proposal(board);
        ranks_barrier(board->facts.comm); // so that the next window doesn't begin with this wait
        balance->moving_seconds = moved ? wall_now() - began : 0;
        balance->idle = balance->refusals =
            moved ? 0 : (int)min64(2 * balance->refusals + 1, MOST_WINDOWS_IDLE);
    }
}

int64_t balance_before_epoch(life_board *board, int64_t generations, int64_t later)
{
    band_balance *balance = board->balance;
    if (balance->done >= balance->window) {
        const double began = wall_now();
        rebalance(board, generations, later);
        board->moves.seconds += wall_now() - began;
    }
    // Whole sweeps. A window that would end near the run's own end is worth no meeting.
    const int64_t sweep = min64(board->step, balance->window);
    const int64_t length = sweep * divide_up(balance->window - balance->done, sweep);
    const int64_t left = generations + later - length;
    const bool meets =
        left >= length / 2 &&
        (balance->meets || policy_wants_meeting((double)left / board->facts.nominal_pace));
    return meets ? min64(length, generations) : generations;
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
    balance->window = balance->done; // the next call begins by moving again, if that pays
    return true;
}
