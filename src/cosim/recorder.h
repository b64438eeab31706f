// Turns the instances' samples into rows, on rank 0. It is no asset, so it has no say in the max delay:
// it takes what all instances have queued, and holds back only one whose queue is full.
#pragma once

#include "cosim/instances.h"
#include "cosim/csv_output.h"

typedef struct {
    const cosim_instances *local;
    csv_file *csv; // for the caller to set on rank 0, before the first row
    int64_t every;
    int64_t rows, block_rows; // so far, and the most in one go

    // A block has the rows of each rank in turn, and a row has the samples of its instances in turn.
    unsigned char *block;
    int *row_bytes, *counts, *offsets; // for each rank
    size_t *places;                    // for each recorded variable, within its rank's row
    const void **values;
} cosim_recorder;

// Gives the instances their queues, so it comes before their first samples.
bool recorder_create(cosim_recorder *recorder, cosim_instances *local, halolife_error *error);

// Whether there is a row up to that time which has yet to be written.
bool recorder_is_behind(const cosim_recorder *recorder, int64_t time);

// Collective, also during a run. Writes a block of the rows up to a time that all instances of the job
// have reached. Only rank 0 can fail.
bool recorder_write(cosim_recorder *recorder, int64_t time, halolife_error *error);
