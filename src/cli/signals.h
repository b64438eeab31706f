// The signals that ask a run to save what it has and stop.
#pragma once

#include <stdbool.h>

// Holds them for a run that `saves`, and otherwise lets them do what they did when the process
// began. Call it before MPI_Init, which can take long enough on a large job for a signal to come,
// and again after it, since the libraries that it loads put in handlers of their own.
void signals_arrange(bool saves);

// Until the next signals_arrange, lets SIGINT and SIGTERM end the process at once. For a wait that
// may have no end, before there is anything to save.
void signals_let_through(void);

// One that this rank has got, or 0. Only for a run that saves.
int signals_pending(void);

const char *signals_name(int number);
