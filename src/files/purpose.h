// Keeps an output file apart from what else a run of assets writes.
#pragma once

#include "files/identity.h"

// Refuses an output that is a standard stream's file, or the trace's directory or one of its files.
// `trace` may be NULL.
bool purpose_check_output(named_file output, const char *trace, halolife_error *error);
