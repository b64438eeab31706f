// When rows should move, and where to. Calls no MPI; rank 0 decides for the job.
//
// The run is measured in intervals of whole epochs. A strip's work is counted in dense rows, and
// its speed is that work for a second of computing.
#pragma once

#include "life/plan/plan.h"

typedef struct {
    double work, seconds; // in the interval: rows times generations, and computing them
    row_range live;       // at its end
} policy_strip;

typedef struct {
    const row_partition *table;
    const policy_strip *strips;
    int64_t generations; // of the interval
    double seconds;      // likewise
    int64_t remaining;   // generations that are expected to come
    // If not 0, the bands must be back where they were after this many generations.
    int64_t until_return;
    double moving_seconds;         // that the move after the last verdict took, or 0
    const strip_profile *profiles; // at its end; NULL if each live row is a row of work
    bool sparse_only;              // so only live cells go between ranks
} policy_interval;

typedef struct {
    bool move;
    int64_t interval; // the generations of the next
} policy_verdict;

typedef struct balance_policy balance_policy;

// Copies `ranks`. No strip gets fewer than `depth` rows. NULL if memory runs out.
balance_policy *policy_create(const row_partition *table, const band_peer *ranks, int64_t depth,
                              int64_t cols);
void policy_destroy(balance_policy *policy); // takes NULL

// Whether to interrupt an epoch for the first synchronisation, if a slow core would need that long
// for all that follows. Any rank may ask.
bool policy_wants_sync(double seconds_left);

// If the verdict is to move, `proposal` has the new rows. It comes with the table's strips and
// ranks.
policy_verdict policy_decide(balance_policy *policy, const policy_interval *interval,
                             row_partition *proposal);
