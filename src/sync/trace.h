// One CSV file per asset, asset-<i>-measure.csv, in the layout of Hakoniwa's measurements.
#pragma once

#include "base/mpi/ranks.h"
#include "base/os/directory.h"

#include <stdint.h>

typedef struct sync_trace sync_trace;

// Collective. Refuses a directory in which trace_create would fail, and changes no file.
bool trace_check(MPI_Comm comm, const char *directory, int first_asset, int assets,
                 check_means means, halolife_error *error);

// Collective. Makes the directory, removes the traces of earlier runs from it, and starts the files
// of this rank's assets. NULL on all ranks if it fails.
sync_trace *trace_create(MPI_Comm comm, const char *directory, int first_asset, int assets,
                         int64_t units_per_us, halolife_error *error);
void trace_destroy(sync_trace *trace); // takes NULL

// From the asset's own thread. False once its file has failed; trace_flush then says why.
bool trace_add(sync_trace *trace, int asset, int64_t core_time, int64_t asset_time);

// Writes all rows so far. From any thread.
bool trace_flush(sync_trace *trace, halolife_error *error);
