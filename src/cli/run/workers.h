// How each worker of a run did, and the factors of efficiency that follow.
#pragma once

#include "cli/run/setting.h"

// POP's factors, each from 0 to 1. docs/guides/scaling.md explains them.
typedef struct {
    double load_balance, communication, useful_work;
} run_efficiency;

// Only rank 0 has these.
typedef struct {
    board_worker_work *all; // for each thread, in the order of the ranks; the caller frees it
    run_efficiency efficiency;
    double updates;                             // the sum of theirs
    const board_worker_work *slowest, *fastest; // of those with a speed, or NULL
    const board_worker_work *most_starved;      // of those with a CPU share, or NULL
} run_workers;

// Collective. Fails only if memory runs out.
bool run_workers_gather(const run_setting *setting, run_workers *workers, halolife_error *error);

// The list of `count` workers from `first` on.
json_t *run_workers_as_json(const board_worker_work *first, int count);
