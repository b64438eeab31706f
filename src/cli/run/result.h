// What a run came to, gathered from its ranks.
#pragma once

#include "base/ranks.h"
#include "cli/run/state.h"

#include <jansson.h>

typedef struct {
    host_name host;
    int kernel; // as kernel_name numbers them
    int threads;
    bool crowded;
    board_rank_work work;
} rank_result;

typedef struct {
    int64_t population, advanced;
    char digest[17], rule[RULE_NAME_SIZE];
    double rate;
    board_seconds engine;
    board_moves moves;
    double verify_seconds, digest_seconds, total_seconds;

    rank_result *ranks; // for free
    int least_threads, most_threads;
    int fastest_kernel, slowest_kernel;
    bool crowded;
} run_result;

// Collective. Fails only if memory runs out.
bool run_result_gather(const life_run *run, run_result *result, halolife_error *error);

json_t *run_result_as_json(const life_run *run, const run_result *result);
