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
} signal_source;

// Fills in the archive's path, fingerprint and description. source_free must follow either way,
// and before archive_free.
bool source_read(signal_source *source, const scenario_asset *asset, bool keep,
                 fmi_archive *archive, cosim_pool *pool, halolife_error *error);
void source_free(signal_source *source, fmi_archive *archive);

// A column has the type of whatever input it feeds. Returns its variable as of that type, or NULL
// if a cell doesn't fit.
const fmi_variable *source_feed(signal_source *source, const fmi_variable *column,
                                const fmi_variable *input, int input_version, cosim_pool *pool,
                                halolife_error *error);

fmi_callee source_call; // of a signal_source
