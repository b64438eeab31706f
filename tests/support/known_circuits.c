// Linked into tests that make hundreds of boards, this searches only once for a rule's circuits.
// The search gives the same ones every time. Only one thread may make boards.
#include "kernels/circuit/circuit.h"

#include <stdlib.h>

enum { MOST_KNOWN = 256 };

static struct {
    life_rule rule;
    gate_set gates;
    rule_circuits *circuits;
} known[MOST_KNOWN];
static int known_count;

static rule_circuits *copy(const rule_circuits *circuits)
{
    rule_circuits *made = malloc(sizeof *made);
    *made = *circuits;
    return made;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker asks for these names
rule_circuits *__real_circuits_find(life_rule rule, gate_set gates, halolife_error *error);
rule_circuits *__wrap_circuits_find(life_rule rule, gate_set gates, halolife_error *error)
{
    for (int i = 0; i < known_count; i++)
        if (known[i].gates == gates && rule_equal(known[i].rule, rule))
            return copy(known[i].circuits);
    rule_circuits *found = __real_circuits_find(rule, gates, error);
    if (found && known_count < MOST_KNOWN) {
        known[known_count].rule = rule;
        known[known_count].gates = gates;
        known[known_count++].circuits = copy(found);
    }
    return found;
}
// NOLINTEND(bugprone-reserved-identifier)
