// The plan of a board: how a request is carried out on a machine. A run follows it, and a dry run
// prints it. Planning is a pure function, so all ranks come to the same plan without a message.
#pragma once

#include "life/plan/facts.h"
#include "life/plan/request.h"

enum { PLAN_MIGRATION_BYTES = 4 << 20 }; // of a rank's buffers for rows that move

// What the balance needs to know of each rank.
typedef struct {
    double rows_per_second; // of one of its workers, as guessed from its kernel
    int64_t most_rows;      // that its memory allows
    bool on_device;
} band_peer;

typedef struct {
    // From the request.
    int64_t rows, cols;
    size_t row_bytes; // of a plain row
    life_rule rule;
    bool torus, balance, keeps_bands;
    int64_t first_generation;

    // For the whole job.
    row_partition partition; // at the start
    band_peer *peers;        // one for each entry of the facts
    int ranks, devices;
    int64_t halo_depth, max_delay;
    bool skips;       // the CPUs use tiles wherever they can
    bool lacks_tiles; // but in some rank they would take too much memory
    bool sparse_only; // memory is taken for live cells alone, so a growing pattern may exhaust it
    double nominal_pace;           // a cautious guess at the generations per second
    double rank_bytes, node_bytes; // the most memory that any rank or node needs
    halolife_error misfit;         // why the machine can't run it, unless the status is OK

    // For this rank.
    int rank, threads;
    bool oversubscribed;
    const char *kernel;
    bool on_device;
    device_choice device; // if so
    double device_bytes;  // likewise
    const strip_backend *backend;
    backend_spec spec; // without the kernel's code, which board_create looks up
    backend_traits traits;
    memory_room room; // without what a move of rows itself takes
} board_plan;

// The plan as that rank sees it, or NULL if the request is wrong or memory runs out. A board that
// is too large for the machine still gets a plan, which names the misfit.
board_plan *plan_make(const board_request *request, const job_facts *job, int rank,
                      halolife_error *error);
void plan_free(const board_plan *plan); // takes NULL

static inline bool plan_fits(const board_plan *plan)
{
    return plan->misfit.status == HALOLIFE_OK;
}

// Whether the true cells are the opposite of the stored ones at that generation.
static inline bool plan_is_flipped(const board_plan *plan, int64_t generation)
{
    return plan->torus && rule_background_is_alive(plan->rule, generation);
}

// The population of a board that stores so many cells at that generation.
static inline int64_t plan_population(const board_plan *plan, int64_t generation, int64_t stored)
{
    return plan_is_flipped(plan, generation) ? plan->rows * plan->cols - stored : stored;
}

// The longest step of about `generations` or fewer that wastes no work in the plan's back ends.
int64_t plan_short_step(const board_plan *plan, int64_t generations);
