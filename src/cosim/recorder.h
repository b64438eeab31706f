// The recorder turns the instances' samples into rows, on rank 0. It isn't an asset, so the max
// delay doesn't bind it. An instance waits for it only when its queue is full.
#pragma once

#include "cosim/csv_output.h"
#include "cosim/instances.h"

typedef struct {
    const cosim_instances *local;
    csv_file *csv;       // for the caller to set on rank 0, before the first row
    timeline_lane *lane; // likewise, or NULL
    int64_t every;
    int64_t rows, block_rows; // written so far, and the most in one block

    // A block has each rank's rows in turn, and a row has the samples of that rank's instances.
    unsigned char *block;
    int *row_bytes, *counts, *offsets; // for each rank
    size_t *places;                    // for each recorded variable, within its rank's row
    const void **values;
} cosim_recorder;

// Gives the instances their queues, so it must come before their first samples.
bool recorder_create(cosim_recorder *recorder, cosim_instances *local, halolife_error *error);

// Whether there is a row up to that time which has yet to be written.
bool recorder_is_behind(const cosim_recorder *recorder, int64_t time);

// Collective, also during a run. Writes a block of the rows up to a time that all instances of the
// job have reached. Only rank 0 can fail.
bool recorder_write(cosim_recorder *recorder, int64_t time, halolife_error *error);
