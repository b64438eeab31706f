// The signals that ask a run to write its checkpoint and stop.
#pragma once

// Catches them if the command line has --checkpoint. Call it before MPI_Init, which can take long
// enough on a large job for a signal to come.
void run_signals_catch(int argc, char **argv);

// The latest one that this rank got, or 0.
int run_signals_pending(void);

const char *run_signals_name(int number);
