// Work for the instances' threads before and after a run, under the stall timeout. A task costs only
// the instances that take part in it, however many there are.
#pragma once

#include "cosim/instances.h"

// Collective. If the first succeeds, the second must follow, and until then the ranks talk through
// instances_reduce alone. If a task has failed, the message says that its asset "failed", then `what`.
bool tasks_begin(cosim_instances *local, halolife_error *error);
bool tasks_end(cosim_instances *local, const char *what, halolife_error *error);

// These wait until the task is done. They are false if it has failed or stalled on this rank.
// The first gives it to the instances with these indices, or to all of them for NULL.
bool tasks_run(cosim_instances *local, instance_task *task,  const int *indices, int count);

// One instance after another, as many FMUs aren't made to start or end at the same time.
bool tasks_run_in_turn(cosim_instances *local, instance_task *task, bool after_failure_too);

// Collective. Whether all ranks are ok.
bool tasks_agree(const cosim_instances *local, bool ok);
