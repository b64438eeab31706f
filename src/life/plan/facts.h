// All that the planner knows of the machine. life/survey.c gathers it, and tests make it up.
#pragma once

#include "base/os/memory.h"
#include "life/backend.h"

// It holds no pointer, so it can go to another rank as bytes.
typedef struct {
    int rank, threads;
    int node;   // the index of the first entry that is on the same node
    int copies; // the ranks of that node that this entry stands for
    // The kernels that it may use, as kernel_name numbers them; the others have no lanes. A rank
    // that drives a device has none.
    struct kernel_facts {
        int lanes;
        float nominal_rate;
    } kernels[KERNEL_KINDS];
    double other_bytes; // as in board_request
    memory_limits memory;
} rank_facts;

// A real job has an entry for each rank. One that a dry run only imagines has like ranks, so two
// entries do: the first rank with the largest band, and the last with the smallest.
typedef struct {
    int ranks, entries;
    rank_facts *of;
    // For each entry, with no sharers if it has no device. NULL if no rank has one.
    device_choice *device_of;
    int devices;            // that the job uses
    halolife_error missing; // why a device that was asked for isn't there; a stand-in is listed
    backend_set backends;
} job_facts;
