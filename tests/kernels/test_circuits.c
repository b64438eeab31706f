// The search for circuits, and their check.
#include "kernels/circuit/search.h"
#include "tests/kernels/check.h"

#include <criterion/criterion.h>
#include <stdlib.h>

TestSuite(circuits, .timeout = 240);

static life_circuit circuit_of(life_rule rule, gate_set gates)
{
    halolife_error error;
    rule_circuits *found = circuits_find(rule, gates, &error);
    cr_assert(found, "%s", error.message);
    const life_circuit circuit = found->along_rows[0];
    free(found);
    return circuit;
}

Test(circuits, conways_have_the_operations_that_the_manual_gives)
{
    const double operations[] = {16.5, 12, 11, 8, 9};
    for (gate_set gates = 0; gates <= GATES_DEAR_THREE; gates++) {
        const life_circuit circuit = circuit_of(RULE_CONWAY, gates);
        cr_expect_eq(circuit_operations(&circuit), operations[gates], "set %d", gates);
    }
}

// circuits_find has checked them.
Test(circuits, random_life_like_rules_get_small_ones)
{
    const double most[] = {25, 18, 16, 12.5, 14.5};
    unsigned seed = 1;
    for (int i = 0; i < 20; i++) {
        const int bits = rand_r(&seed);
        const life_circuit circuit =
            circuit_of(rule_of_counts(bits & 0x1fe, bits >> 9 & 0x1ff), i % 5);
        cr_expect_leq(circuit_operations(&circuit), most[i % 5], "rule %d", i);
    }
}

Test(circuits, the_check_notices_any_wrong_gate)
{
    const rule_table table = rule_table_at(RULE_CONWAY, 0);
    const life_circuit right = circuit_of(RULE_CONWAY, GATES_TWO_INPUTS);
    cr_assert(circuit_check(&right, &table, GATES_TWO_INPUTS));
    for (int i = 0; i < right.pair_gates; i++) {
        life_circuit wrong = right;
        wrong.pair[i].table = right.pair[i].table == GATE_AND ? GATE_OR : GATE_AND;
        cr_expect_not(circuit_check(&wrong, &table, GATES_TWO_INPUTS), "gate %d", i);
        wrong = right;
        wrong.pair[i].in[2] = PAIR_INPUTS + i; // which it ignores, but which has no value yet
        cr_expect_not(circuit_check(&wrong, &table, GATES_TWO_INPUTS), "gate %d", i);
    }
}

Test(circuits, the_check_covers_every_neighbourhood)
{
    const life_circuit circuit = circuit_of(RULE_CONWAY, GATES_ANY_THREE);
    for (int cells = 0; cells < TABLE_CASES; cells++) {
        rule_table table = rule_table_at(RULE_CONWAY, 0);
        table.words[cells / 64] ^= UINT64_C(1) << cells % 64;
        cr_expect_not(circuit_check(&circuit, &table, GATES_ANY_THREE), "case %d", cells);
    }
}

Test(circuits, the_check_refuses_gates_that_the_hardware_lacks)
{
    const rule_table table = rule_table_at(RULE_CONWAY, 0);
    for (gate_set gates = GATES_SELECT; gates <= GATES_ANY_THREE; gates++) {
        const life_circuit circuit = circuit_of(RULE_CONWAY, gates);
        cr_expect_not(circuit_check(&circuit, &table, gates - 1));
    }
}
