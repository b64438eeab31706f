// Warns in the log when the job waits for a rank that has frozen.
//
// A rank that has waited long pings all the others. Ranks that are waiting or computing answer. A
// rank that is stopped, hangs in a system call or has lost its node doesn't, and the warning names
// it. The watchdog never ends the job.
#pragma once

#include "cli/command.h"

typedef struct watchdog watchdog;

// Collective. Watches all waits from now on. Returns NULL on all ranks for a job of one rank,
// a simulated job, or a lack of memory.
watchdog *watchdog_begin(const cli_job *job);

// Collective; takes NULL.
void watchdog_end(watchdog *dog);
