// What one rank runs: its back end, its kernel, and the halo depth that suits it.
#pragma once

#include "life/plan/plan.h"

enum { SETUP_DEVICE_DEPTHS = 8 }; // a device is fastest at a multiple of this

// One way to run the job, which the planner tries out.
typedef struct {
    const board_request *request;
    const job_facts *job;
    bool skips;                   // as in board_plan
    const strip_backend *backend; // for the CPUs; a rank may take the dense one for the adaptive
    row_partition partition;
    partition_shape shape;
} plan_candidate;

typedef struct {
    const rank_facts *facts;
    int64_t rows;
    const strip_backend *backend;
    int kernel; // as kernel_name numbers them; unused on a device
    backend_spec spec;
} rank_setup;

// The rows per second of one thread of an entry of the facts. It needs no partition.
double setup_guess_speed(const plan_candidate *candidate, int entry);

// The spec gets the depth that this rank would like. The job takes the least of all.
rank_setup setup_choose(const plan_candidate *candidate, int entry);

backend_traits setup_traits(const rank_setup *setup);

// The most that its band takes of the host's memory, and of its device's.
double setup_host_bytes(const rank_setup *setup, const backend_traits *traits);
double setup_device_bytes(const rank_setup *setup, const backend_traits *traits);

// The memory bound that the manual promises, for a band of so many rows on a CPU.
double setup_memory_bound(int64_t rows, int64_t cols);

// The most threads that make a band of that size faster.
int64_t setup_useful_threads(int64_t rows, int64_t cols);
