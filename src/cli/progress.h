// Progress and time left, on standard error: a bar on a terminal, else a line now and then.
#pragma once

#include "cli/command.h"

typedef struct {
    bool speaks, terminal, drawn;
    double began;     // wall_now
    double next, gap; // when to show it again, and how long to wait after that
} cli_progress;

cli_progress progress_begin(const cli_job *job);
bool progress_is_due(const cli_progress *progress);

// `done` is the share of all the work, and `earlier` that which was done before progress_begin.
// `place` is such as "generation 5 of 9".
void progress_show(cli_progress *progress, double done, double earlier, const char *place);

void progress_end(const cli_progress *progress); // takes the bar away
