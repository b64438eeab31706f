// The order of a flow's operations.
#pragma once

#include "kernels/code/flow.h"

// Lists all nodes but the loads, and gives their number, or -1 if memory runs out.
int schedule_flow(const code_flow *flow, int registers, int *order);
