// What a caller asks of a board. The planner decides whatever this leaves open.
#pragma once

#include "kernels/rule/rule.h"

// The same on all ranks, except where it says "this rank".
typedef struct {
    int64_t rows, cols;
    life_rule rule;
    bool torus;
    int threads;         // of this rank
    bool oversubscribed; // this rank's threads outnumber its CPUs, so waiting must not spin
    const char *kernel;  // of this rank; NULL or "auto" for the fastest that it can run
    int device;          // of this rank, with DEVICE_KERNEL: its number, or DEVICE_IN_TURN
    int64_t halo_depth;  // 0 for the default. It is cut down to the thinnest strip
    int64_t max_delay;   // 0 for the default. Less than the halo depth is refused
    int64_t generation;  // at which the board starts
    int64_t generations; // that it will advance by, at most; read only for a pattern
    bool balance;        // rows move from slow workers to fast ones
    bool keeps_bands;    // but each board_advance ends with the bands where they were
    bool every_cell;     // is computed; otherwise what is empty or has settled is skipped
    // If not 0, the board will be filled with a pattern that lies in about so many tiles. It may
    // then take memory only for those, and be larger than a bit for every cell would allow.
    double pattern_tiles;
    bool unbounded;      // the board stands for the infinite plane, and needs no digest
    bool owns_stderr;    // no other thread writes to it, so a device's compiler may be kept from it
    int64_t other_bytes; // the memory that the caller needs in this rank besides
    const char *size_remark; // NULL, or what a refusal for lack of memory adds about the size
    // For a dry run on one rank: if not 0, the plan is for a job of so many ranks like this one.
    int planned_ranks, planned_nodes;
} board_request;
