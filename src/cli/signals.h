// The signals that ask a run to save what it has and stop.
#pragma once

#include <stdbool.h>

// Blocks the signals if the run `saves`, and otherwise restores their actions from the start of the
// process. Call it before MPI_Init, since a signal may come during the long start of a large job.
// Call it again afterwards, since the libraries that MPI loads install their own handlers.
void signals_arrange(bool saves);

// Until the next signals_arrange, lets SIGINT and SIGTERM end the process at once. Use it before a
// wait that may never end, while there is nothing to save yet.
void signals_let_through(void);

// The number of a stop signal that this rank has received, or 0. Only for a run that saves.
int signals_pending(void);

const char *signals_name(int number);
