// This rank's connected ports, and what its assets do with them around each step.
// docs/guides/time-sync.md has the rule, and tests/sync/ports.pml a model.
#pragma once

#include "sync/clock.h"
#include "sync/ports/wiring.h"

typedef struct sync_ports sync_ports;

// How many samples of an output must be kept for one reader, in a run that ends by `horizon`.
int64_t ports_slots(const clock_config *clock, int64_t writer_step, int64_t reader_step,
                    int64_t delay, int64_t horizon);

// Collective, before the clock's first run with steps. Leaves `*ports` NULL if nothing is
// connected.
bool ports_create(sync_clock *clock, const wiring_list *list, int64_t horizon, sync_ports **ports,
                  halolife_error *error);
void ports_destroy(sync_ports *ports); // collective; takes NULL

// Between runs, with all assets at time 0: the outputs' present values become their only samples.
void ports_rewind(sync_ports *ports);

// The rest are for the asset's own thread.

// Fills in the inputs for a step from `time`. False if the run was stopped first.
bool ports_read(sync_ports *ports, int asset, int64_t time);

// Samples the outputs after a step. Must come before clock_publish.
void ports_write(sync_ports *ports, int asset);

// The last samples hold from now on. Must come before clock_retire.
void ports_close(sync_ports *ports, int asset);
