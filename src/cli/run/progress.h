// Progress and time left, on standard error: a bar on a terminal, else a line now and then.
#pragma once

#include "cli/run/state.h"

typedef struct {
    bool terminal, drawn;
    double began;     // wall_now
    double next, gap; // when to show it again, and how long to wait after that
} run_progress;

run_progress run_progress_begin(void);
void run_progress_show(run_progress *progress, const life_run *run);
void run_progress_end(const run_progress *progress); // takes the bar away
