// What a run is and what it runs on. Both its plan and its result begin with this.
#pragma once

#include "base/mpi/ranks.h"
#include "cli/run/state.h"

#include <jansson.h>

typedef struct {
    host_name host;
    bool leads_node;               // it is the first rank there
    int kernel;                    // as board_kernel_name numbers them
    char device[DEVICE_NAME_SIZE]; // its name, or empty
    int threads;
    bool oversubscribed;
    board_rank_work work;
    double peak_bytes; // 0 if unknown, as in a simulation, whose ranks are one process
} rank_result;

typedef struct {
    const life_run *run;
    rank_result *of_rank; // for each rank that was started; the caller frees it
    int ranks, nodes;
    int least_threads, most_threads;
    int fastest_kernel, slowest_kernel;
    bool oversubscribed;
    double peak_bytes, device_bytes; // the most of any rank
} run_setting;

// Collective. `work` is this rank's. Fails only if memory runs out.
bool run_setting_gather(const life_run *run, board_rank_work work, run_setting *setting,
                        halolife_error *error);

void run_setting_print(FILE *out, const run_setting *setting);

// As print_json: one object with the setting's fields, and then those of `more`.
void run_setting_print_json(const run_setting *setting, json_t *more);
