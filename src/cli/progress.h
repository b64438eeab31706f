// Progress and time left, on standard error: a bar on a terminal, else a line now and then.
#pragma once

#include "cli/command.h"

typedef struct {
    bool shown; // only rank 0 shows progress
    bool terminal, drawn;
    double began;     // wall time
    double next, gap; // when to show it again, and how long to wait after that
} cli_progress;

cli_progress progress_begin(const cli_job *job);
bool progress_is_due(const cli_progress *progress);

// `done` is the share of all the work that is done, and `earlier` the share that was already done
// at progress_begin, as in a resumed run. `place` is text such as "generation 5 of 9".
void progress_show(cli_progress *progress, double done, double earlier, const char *place);

void progress_end(const cli_progress *progress); // erases the bar
