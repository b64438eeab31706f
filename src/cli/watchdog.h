// Names in the log the ranks that the others wait for.
//
// A rank that has waited long calls the roll. All that are waiting or at work answer; one that is
// stopped, hangs in a system call or has lost its node doesn't. The job itself goes on waiting.
#pragma once

#include "cli/command.h"

typedef struct watchdog watchdog;

// Collective. Watches all waits from now on. NULL on all ranks where there is nothing to watch.
watchdog *watchdog_begin(const cli_job *job);

// Collective; takes NULL.
void watchdog_end(watchdog *roll);
