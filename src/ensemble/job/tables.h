// The CSV files of an ensemble, from its records. All ranks and threads write a share.
#pragma once

#include "ensemble/job/store.h"

#include <stdio.h>

typedef enum { TABLE_SOUPS, TABLE_SUMMARY, TABLE_STATS, ENSEMBLE_TABLES } ensemble_table;

// An estimate, which is usually a little high.
double tables_bytes(const chunk_layout *layout, ensemble_table table);

// Collective. The path and the stream are as for ordered_write. It fails, and replaces nothing,
// once `interrupted` is not 0.
bool tables_write(const record_store *store, ensemble_table table, const char *path, FILE *out,
                  int threads, int (*interrupted)(void), halolife_error *error);
