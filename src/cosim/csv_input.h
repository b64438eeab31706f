// A CSV file of input signals, made to look like an FMU whose outputs are its columns.
#pragma once

#include "cosim/scenario.h"
#include "cosim/table.h"
#include "fmi/archive.h"
#include "fmi/call.h"

typedef struct {
    signal_table table;
    scenario_interpolation interpolation;
    bool *held; // for each column

    // For the asset's thread.
    double time;
    int64_t row;
} csv_input;

// Fills in `archive` as if for an FMU. table_free and archive_free must follow either way.
bool csv_input_read(csv_input *source, const scenario_asset *asset, bool keep, fmi_archive *archive,
                    halolife_error *error);

// A column takes the type of the input that it feeds. Returns the column's variable with that type,
// or NULL if a cell doesn't fit it.
const fmi_variable *csv_input_connect(csv_input *source, const fmi_variable *column,
                                      const fmi_variable *input, int input_version,
                                      memory_pool *pool, halolife_error *error);

fmi_callee csv_input_call; // the target is a csv_input
