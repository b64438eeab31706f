// Linked in place of src/life/balance/policy.c, this moves rows at random: after any number of
// generations, and to any partition, down to strips of one row. SHUFFLE_SEED picks which, and with
// SHUFFLE_TELL the rows of each proposal's bands go to standard error.
#include "life/balance/policy.h"

#include <stdio.h>
#include <stdlib.h>

struct balance_policy {
    unsigned seed;
    int64_t depth;
};

balance_policy *policy_create(const row_partition *table, const band_peer *ranks, int64_t depth,
                              int64_t cols)
{
    (void)table, (void)ranks, (void)cols;
    const char *seed = getenv("SHUFFLE_SEED");
    balance_policy *policy = malloc(sizeof *policy);
    if (policy) *policy = (balance_policy){seed ? strtol(seed, NULL, 10) : 0, depth};
    return policy;
}

void policy_destroy(balance_policy *policy)
{
    free(policy);
}

bool policy_wants_sync(double seconds_left)
{
    (void)seconds_left;
    return true;
}

static int64_t pick(balance_policy *policy, int64_t low, int64_t high)
{
    return low + rand_r(&policy->seed) % (high - low + 1);
}

static int compare_rows(const void *a, const void *b)
{
    const int64_t *first = a, *second = b;
    return (*first > *second) - (*first < *second);
}

policy_verdict policy_decide(balance_policy *policy, const policy_interval *interval,
                             row_partition *proposal)
{
    const int strips = proposal->strips;
    int64_t *first_row = proposal->first_row;
    const int64_t spare = first_row[strips] - strips; // beyond a row for each strip
    // Some borders stay, some shift a little, some crowd together, and the rest go anywhere.
    for (int i = 1; i < strips; i++) {
        const int64_t now = interval->table->first_row[i] - i;
        const int64_t choices[] = {now, now + pick(policy, -3, 3),
                                   first_row[i - 1] + pick(policy, 0, 2), pick(policy, 0, spare),
                                   pick(policy, 0, spare)};
        first_row[i] = min64(max64(choices[pick(policy, 0, 4)], 0), spare);
    }
    qsort(first_row + 1, strips - 1, sizeof *first_row, compare_rows);
    for (int i = 1; i < strips; i++) first_row[i] += i;

    for (int rank = 0; getenv("SHUFFLE_TELL") && rank < proposal->ranks; rank++)
        fprintf(stderr, "band %d %ld\n", rank, (long)range_count(partition_band(proposal, rank)));
    return (policy_verdict){true, pick(policy, 1, 3 * policy->depth)};
}
