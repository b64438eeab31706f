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

// Fills in the archive's path, fingerprint and description. csv_input_free must follow either way,
// and before archive_free.
bool csv_input_read(csv_input *source, const scenario_asset *asset, bool keep,
                 fmi_archive *archive, halolife_error *error);

// A column has the type of whatever input it feeds. Returns its variable as of that type, or NULL
// if a cell doesn't fit.
const fmi_variable *csv_input_connect(csv_input *source, const fmi_variable *column,
                                const fmi_variable *input, int input_version, memory_pool *pool,
                                halolife_error *error);

fmi_callee csv_input_call; // of a csv_input
