// Noise makes some worker the slowest in every interval, so an interval's own best division always
// looks like a gain. Rows therefore move only if the division that the interval before called for
// would have been faster in this one too. Before the first interval, the kernels' nominal rates
// stand in.
#include "life/balance/policy.h"

#include "life/balance/divide.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The share of the time that a move must win. A scheduler's time slice distorts a short interval.
static const double least_gain = 0.02, slice_seconds = 4e-3;
// Each interval ends in a synchronisation, whose cost grows with the ranks.
static const double longest_interval = 0.5, interval_per_rank = 3e-4, confirming_interval = 0.04;
// A move must win this many times its cost. And beyond the first few, moves may take only so much
// of the run, however the speeds swing.
static const double least_return = 3, moving_share = 0.03;
// What a move costs until one has been timed.
static const double move_seconds = 200e-6, copy_bytes_per_second = 3e9;
static const double device_move_seconds = 5e-3, device_copy_bytes_per_second = 100e9;
static const double send_bytes_per_second = 1e9, send_seconds_per_row = 300e-9;
enum { FREE_MOVES = 4, LEAST_SWEEPS_WHEN_STEADY = 8 };

struct balance_policy {
    int64_t depth;
    double row_bytes;
    band_peer *ranks;
    double *work_before;
    double *earlier, *latest; // the strips' speeds in the last two intervals
    double *planned;          // room for as many
    double last_seconds;      // of the last interval, or 0
    bool imbalanced;          // it showed a large imbalance
    int moves;
    double expected_cost; // of the last move, before it was corrected
    double correction;    // of such estimates, by the time that the last one really took
    double run_seconds, moving_seconds;
};

balance_policy *policy_create(const row_partition *table, const band_peer *ranks, int64_t depth,
                              int64_t cols)
{
    balance_policy *policy = malloc(sizeof *policy);
    if (!policy) return NULL;
    *policy = (balance_policy){.depth = depth,
                               .row_bytes = (double)cols / 8,
                               .ranks = malloc(table->ranks * sizeof *ranks),
                               .work_before = calloc(table->strips + 1U, sizeof(double)),
                               .earlier = calloc(table->strips, sizeof(double)),
                               .latest = calloc(table->strips, sizeof(double)),
                               .planned = calloc(table->strips, sizeof(double)),
                               .correction = 1};
    if (!policy->ranks || !policy->work_before || !policy->earlier || !policy->latest ||
        !policy->planned) {
        policy_destroy(policy);
        return NULL;
    }
    memcpy(policy->ranks, ranks, table->ranks * sizeof *ranks);
    for (int strip = 0; strip < table->strips; strip++)
        policy->latest[strip] = ranks[partition_rank_of(table, strip)].rows_per_second;
    return policy;
}

void policy_destroy(balance_policy *policy)
{
    if (!policy) return;
    free(policy->ranks);
    free(policy->work_before);
    free(policy->earlier);
    free(policy->latest);
    free(policy->planned);
    free(policy);
}

// It takes a few time slices to prove that a move would gain, and more for it to pay. A shorter run
// can't move rows, and on a slow network a synchronisation would cost it a tenth of its time.
bool policy_wants_sync(double seconds_left)
{
    return seconds_left > 5 * slice_seconds;
}

// A strip with next to no work tells nothing of its worker's speed, so that keeps its earlier ratio
// to the others.
static void take_speeds(balance_policy *policy, const policy_interval *interval)
{
    const int strips = interval->table->strips;
    const double least_work = (double)policy->depth * (double)interval->generations / 2;
    memcpy(policy->earlier, policy->latest, strips * sizeof(double));
    double before = 0, now = 0;
    for (int i = 0; i < strips; i++) {
        const policy_strip *strip = &interval->strips[i];
        const bool measured = strip->work >= least_work && strip->seconds > 0;
        policy->latest[i] = measured ? strip->work / strip->seconds : 0;
        before += measured ? policy->earlier[i] : 0;
        now += policy->latest[i];
    }
    for (int i = 0; i < strips; i++)
        if (policy->latest[i] == 0)
            policy->latest[i] = policy->earlier[i] * (now > 0 ? now / before : 1);
}

// A strip that changes is built anew, and live rows between ranks go as plain ones. Live words
// cost about as much as building their tiles.
static double estimate_cost(const balance_policy *policy, const policy_interval *interval,
                            const row_partition *to)
{
    const row_partition *from = interval->table;
    row_range live = {0, 0};
    for (int strip = 0; strip < from->strips; strip++)
        live = range_hull(live, interval->strips[strip].live);
    const double sending = interval->sparse_only
                               ? 0
                               : policy->row_bytes / send_bytes_per_second + send_seconds_per_row;
    double most = 0;
    for (int strip = 0; strip < from->strips; strip++) {
        const row_range old = partition_strip(from, strip), new = partition_strip(to, strip);
        if (range_equal(old, new)) continue;
        const int rank = partition_rank_of(from, strip);
        const row_range had = range_overlap(old, live), gets = range_overlap(new, live);
        const int64_t leaving =
            range_count(had) - range_count(range_overlap(had, partition_band(to, rank)));
        const int64_t coming =
            range_count(gets) - range_count(range_overlap(gets, partition_band(from, rank)));
        const double bytes = policy->row_bytes * (double)range_count(new) *
                             (interval->profiles ? interval->profiles[strip].rebuilding : 1);
        const double building = policy->ranks[rank].on_device
                                    ? device_move_seconds + bytes / device_copy_bytes_per_second
                                    : bytes / copy_bytes_per_second;
        most = fmax(most, building + sending * (double)(leaving + coming));
    }
    return move_seconds + most;
}

// A slow worker with too many rows holds up all others, and one with too few costs little. So one
// of half the top speed is planned with 4% less, and one of a tenth with 13% less.
static void propose(balance_policy *policy, const work_map *map, double latest_weight,
                    bool within_bands, row_partition *proposal)
{
    const double caution = 0.06;
    double top = 0;
    double *speeds = policy->planned;
    for (int i = 0; i < proposal->strips; i++) {
        speeds[i] = latest_weight * policy->latest[i] + (1 - latest_weight) * policy->earlier[i];
        top = fmax(top, speeds[i]);
    }
    for (int i = 0; i < proposal->strips; i++) speeds[i] *= pow(speeds[i] / top, caution);
    divide_rows(map, speeds, within_bands, proposal);
}

static bool is_worth_moving(balance_policy *policy, const policy_interval *interval,
                            const work_map *map, bool within_bands, row_partition *proposal)
{
    const double now = divide_seconds(map, interval->table, policy->latest);
    propose(policy, map, 0, within_bands, proposal);
    const double proven = now - divide_seconds(map, proposal, policy->latest);
    if (proven <= now * (least_gain + slice_seconds / interval->seconds)) return false;

    // The interval before counts too, unless it was longer: it may then have begun before the
    // speeds changed.
    const double earlier = policy->last_seconds < interval->seconds ? policy->last_seconds : 0;
    propose(policy, map, interval->seconds / (interval->seconds + earlier), within_bands, proposal);
    const bool returns = interval->until_return && !within_bands;
    policy->expected_cost = estimate_cost(policy, interval, proposal);
    const double cost = policy->correction * policy->expected_cost * (returns ? 2 : 1);
    const double won = proven * (double)(returns ? interval->until_return : interval->remaining);
    return won > least_return * cost &&
           (returns || policy->moves < FREE_MOVES ||
            policy->moving_seconds + cost < moving_share * policy->run_seconds);
}

// The share of the time that the best division could win, were there no limits to it.
static double room_for_gain(const balance_policy *policy, const work_map *map, double work)
{
    double speed = 0;
    for (int i = 0; i < map->table->strips; i++) speed += policy->latest[i];
    return work > 0 ? 1 - work / speed / divide_seconds(map, map->table, policy->latest) : 0;
}

// A shorter interval could not prove the gain that is in sight, and its synchronisation would be
// wasted.
static double proving_seconds(double room)
{
    const double needed = 1.25 * slice_seconds;
    return needed / fmax(room - least_gain, needed / confirming_interval);
}

// Intervals start short, so that a short run gains too. They grow fast while the strips are
// balanced, since each synchronisation makes all wait for the slowest. A new imbalance gets a short
// interval, to confirm it soon.
static int64_t next_interval(balance_policy *policy, const policy_interval *interval, double room)
{
    const bool imbalanced = room > 5 * least_gain;
    const double pace = (double)interval->generations / interval->seconds;
    const double longest = fmax(longest_interval + interval_per_rank * interval->table->ranks,
                                LEAST_SWEEPS_WHEN_STEADY * (double)policy->depth / pace);
    double seconds = fmin(longest, interval->seconds * (imbalanced || policy->imbalanced ? 2 : 4));
    if (imbalanced && !policy->imbalanced)
        seconds = fmin(seconds, fmax(interval->seconds / 4, confirming_interval));
    policy->imbalanced = imbalanced;
    policy->last_seconds = interval->seconds;
    return max64(policy->depth, (int64_t)(pace * fmax(seconds, proving_seconds(room))));
}

policy_verdict policy_decide(balance_policy *policy, const policy_interval *interval,
                             row_partition *proposal)
{
    policy->run_seconds += interval->seconds;
    if (interval->moving_seconds > 0) {
        policy->moves++;
        policy->moving_seconds += interval->moving_seconds;
        // The correction at most doubles, or one delayed move would rule out all later ones.
        policy->correction =
            fmin(interval->moving_seconds / policy->expected_cost, 2 * policy->correction);
    }
    take_speeds(policy, interval);

    work_map map = {interval->table,     interval->strips, interval->profiles,
                    policy->work_before, policy->ranks,    policy->depth};
    const double room = room_for_gain(policy, &map, divide_count_work(&map));
    const bool move =
        room > least_gain &&
        (is_worth_moving(policy, interval, &map, false, proposal) ||
         (interval->until_return && is_worth_moving(policy, interval, &map, true, proposal)));
    return (policy_verdict){move, next_interval(policy, interval, room)};
}
