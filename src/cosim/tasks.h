// Tasks for the instances' threads before and after a run, under the stall timeout. A task wakes
// only the instances that take part in it, however many others there are.
#pragma once

#include "cosim/instances.h"

// Collective. If tasks_begin succeeds, tasks_end must follow, and until then the ranks communicate
// only through instances_reduce. A failed task gives the error "ASSET failed WHAT: CAUSE".
bool tasks_begin(cosim_instances *local, halolife_error *error);
bool tasks_end(cosim_instances *local, const char *what, halolife_error *error);

// Runs a task on the instances with these indices, or on all for NULL, and waits for it. Returns
// false if it failed or stalled on this rank.
bool tasks_run(cosim_instances *local, instance_task *task, const int *indices, int count);

// The same on all instances one after another, as many FMUs can't start or end concurrently.
bool tasks_run_in_turn(cosim_instances *local, instance_task *task, bool after_failure_too);

// Collective. Whether all ranks are ok.
bool tasks_agree(const cosim_instances *local, bool ok);
