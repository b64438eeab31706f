// Cristian's method: one rank asks another for its time, and takes the answer to be from the middle
// of the round trip. The shortest of several trips has the smallest error. Rank 0 asks the first
// rank of each node, and those ask the rest of their nodes.
#include "base/mpi/skew.h"

#include "base/os/wall.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum { LEAST_TRIPS = 3, MOST_TRIPS = 20, SKEW_TAG = 1000 };

// The last message to a rank has the result.
typedef struct {
    wall_skew result;
    int64_t is_last;
} question;

// If the trips can't tell the two clocks apart, they are taken to be one.
static void ask(MPI_Comm comm, int rank, wall_skew own)
{
    wall_skew best = {.error = INFINITY};
    bool same_clock = false;
    for (int trip = 1; trip <= MOST_TRIPS && !same_clock; trip++) {
        double answer;
        const double sent = wall_now();
        ranks_send(comm, &(question){0}, sizeof(question), rank, SKEW_TAG);
        ranks_receive(comm, &answer, sizeof answer, rank, SKEW_TAG);
        const double half = (wall_now() - sent) / 2;
        if (half < best.error) best = (wall_skew){answer, sent + half - answer, half};
        same_clock = trip >= LEAST_TRIPS && fabs(best.seconds) <= best.error;
    }
    if (same_clock) best = (wall_skew){best.at, 0, fabs(best.seconds) + best.error};
    const question last = {{best.at, own.seconds + best.seconds, own.error + best.error}, true};
    ranks_send(comm, &last, sizeof last, rank, SKEW_TAG);
}

static wall_skew answer_rank_0(MPI_Comm comm)
{
    for (question asked;;) {
        ranks_receive(comm, &asked, sizeof asked, 0, SKEW_TAG);
        if (asked.is_last) return asked.result;
        const double now = wall_now();
        ranks_send(comm, &now, sizeof now, 0, SKEW_TAG);
    }
}

bool skew_measure(MPI_Comm comm, MPI_Comm node, wall_skew *skew, halolife_error *error)
{
    const int ranks = ranks_count(comm);
    const bool is_first = ranks_own(node) == 0, is_root = ranks_own(comm) == 0;
    bool *are_first = malloc(ranks * sizeof *are_first);
    const bool ok = error_agree(comm, are_first || error_no_memory(error), error);
    if (ok) {
        ranks_gather(comm, &is_first, sizeof is_first, are_first);
        *skew = is_root ? (wall_skew){wall_now()} : answer_rank_0(is_first ? comm : node);
        for (int rank = 1; is_root && rank < ranks; rank++)
            if (are_first[rank]) ask(comm, rank, *skew);
        for (int rank = 1; is_first && rank < ranks_count(node); rank++) ask(node, rank, *skew);
    }
    free(are_first);
    return ok;
}
