// A core looks only so far ahead for independent work. So the next operation is the first of the
// flow whose inputs were made a few operations ago, as long as the registers allow it.
#include "kernels/code/schedule.h"

#include <limits.h>
#include <stdlib.h>

enum {
    LOOK_AHEAD = 64,
    LATENCY = 8, // in operations: four units that take two cycles, as in Zen 5
    LANES_LATENCY = 3 * LATENCY,
    SPARE_REGISTERS = 2, // for the first operation in line, which is never refused
    UNSCHEDULED = INT_MAX,
};

typedef struct {
    int uses;  // by operations that are still to come
    int ready; // the step from which it can be read without a wait
    bool held; // in a register
} value_state;

// Gives the place in `waiting` of the operation that is best at this step.
static int choose(const code_flow *flow, const value_state *values, const int *waiting, int count,
                  int step, int free_registers)
{
    int best = 0, soonest = UNSCHEDULED;
    for (int i = 0; i < count && i < LOOK_AHEAD && soonest > step; i++) {
        const flow_node *node = &flow->nodes[waiting[i]];
        int ready = 0, growth = node->op != OP_STORE;
        for (int k = 0; k < node->inputs; k++) {
            const value_state *in = &values[node->in[k]];
            if (in->ready > ready) ready = in->ready;
            growth += (in->uses > 1) - in->held;
        }
        if (ready < soonest && (i == 0 || growth <= 0 || growth <= free_registers))
            soonest = ready, best = i;
    }
    return best;
}

int schedule_flow(const code_flow *flow, int registers, int *order)
{
    value_state *values = calloc(flow->count, sizeof *values);
    if (!values) return -1;
    int steps = 0;
    for (int n = 0; n < flow->count; n++) {
        const flow_node *node = &flow->nodes[n];
        for (int k = 0; k < node->inputs; k++) values[node->in[k]].uses++;
        if (node->op != OP_LOAD) order[steps++] = n, values[n].ready = UNSCHEDULED;
    }
    for (int step = 0, held = 0; step < steps; step++) {
        int *waiting = order + step;
        const int chosen =
            choose(flow, values, waiting, steps - step, step, registers - SPARE_REGISTERS - held);
        const int n = waiting[chosen];
        memmove(waiting + 1, waiting, chosen * sizeof *waiting);
        waiting[0] = n;

        const flow_node *node = &flow->nodes[n];
        for (int k = 0; k < node->inputs; k++) {
            value_state *in = &values[node->in[k]];
            held -= in->held;
            held += in->held = --in->uses > 0;
        }
        const bool moves_lanes = node->op == OP_LANES_UP || node->op == OP_LANES_DOWN;
        values[n].ready = step + (moves_lanes ? LANES_LATENCY : LATENCY);
        held += values[n].held = values[n].uses > 0;
    }
    free(values);
    return steps;
}
