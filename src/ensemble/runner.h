// What takes soups of one size through their searches, in one thread.
#pragma once

#include "ensemble/cycle.h"
#include "ensemble/spec.h"
#include "kernels/kernel.h"
#include "life/serial.h"

typedef struct {
    uint64_t seed;
    double density;
    uint32_t terms; // of its rule, where soups of different rules share vectors
    population_tally tally;
    soup_outcome *outcome;
    int64_t *pending; // which falls by one when the outcome is there
} soup_task;

typedef struct soup_runner soup_runner;

// The first member of each runner's own struct.
struct soup_runner {
    int room, busy; // for more soups, and with so many

    // Both are false if it fails. The second does some work, of which the most is a few dozen
    // generations.
    bool (*add)(soup_runner *runner, const soup_task *task, halolife_error *error);
    bool (*advance)(soup_runner *runner, halolife_error *error);
    void (*destroy)(soup_runner *runner);
};

// Soups that share vectors. They follow their own terms if `mixed`, and else the request's rule.
// Both are NULL if they fail.
soup_runner *runner_create_shared(const life_kernel *kernel, const serial_request *request,
                                  bool mixed, int64_t generations, halolife_error *error);

// One soup at a time, on the ordinary back ends. It takes this memory beside its board's.
soup_runner *runner_create_single(const serial_request *request, int64_t generations,
                                  halolife_error *error);
double runner_single_bytes(const serial_request *request);
