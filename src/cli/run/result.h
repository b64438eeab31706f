// A run's result, gathered from its ranks.
#pragma once

#include "cli/run/workers.h"

typedef struct {
    run_setting setting;
    run_workers workers;
    int64_t generation, population, advanced;
    int64_t period;        // or 0
    char digest[17];       // or empty
    double rate;           // which counts skipped cells
    double computed_share; // of the cell updates, or 0 if there were none
    board_seconds engine;
    board_moves moves;
    const rank_result *shown; // whose circuit stands for the job: one of the slowest kind
    double compile_seconds, search_seconds, digest_seconds, total_seconds;
} run_result;

// Collective. With --stop-when-settled, it may leave the board at a later generation.
bool run_result_gather(const life_run *run, run_result *result, halolife_error *error);
void run_result_free(run_result *result); // even if that failed

// The fields that follow the setting's.
json_t *run_result_as_json(const life_run *run, const run_result *result);
