// A rule's circuits: known or searched for, and always checked.
#include "base/error.h"
#include "kernels/circuit/conway.h"
#include "kernels/circuit/search.h"

#include <stdatomic.h>
#include <stdlib.h>

static bool find(life_circuit *circuit, const rule_table *table, gate_set gates, int patience,
                 halolife_error *error)
{
    static const life_circuit *const conway[] = {&conway_two_inputs, &conway_select, &conway_sha3,
                                                 &conway_any_three, &conway_dear_three};
    if (rule_is_conway(rule_of_table(table)))
        *circuit = *conway[gates];
    else if (!circuit_search(circuit, table, gates, patience, 1))
        return error_failed(error, "no circuit for the rule was found, or memory ran out");
    return circuit_check(circuit, table, gates) ||
           error_failed(error, "the circuit for the rule is wrong, which is a fault in halolife");
}

static bool find_all(rule_circuits *found, life_rule rule, gate_set gates, halolife_error *error)
{
    rule_table tables[4] = {rule_table_at(rule, 0), rule_table_at(rule, 1)};
    const int patience = table_equal(&tables[0], &tables[1]) ? 2 : 1; // two circuits share the time
    life_circuit *circuits[4];
    for (int i = 0; i < 4; i++) {
        if (i >= 2) tables[i] = table_transposed(&tables[i - 2]);
        circuits[i] = i < 2 ? &found->along_rows[i] : &found->down_columns[i - 2];
        int same = 0; // most rules have only one table
        while (!table_equal(&tables[same], &tables[i])) same++;
        if (same < i)
            *circuits[i] = *circuits[same];
        else if (!find(circuits[i], &tables[i], gates, patience, error))
            return false;
    }
    return true;
}

// The last answer, for a program that makes one board after another. It changes no result.
static struct {
    atomic_flag taken; // setting it acquires the rest, and clearing it releases that
    bool known;
    life_rule rule;
    gate_set gates;
    rule_circuits circuits;
} last = {ATOMIC_FLAG_INIT};

static bool find_or_recall(rule_circuits *found, life_rule rule, gate_set gates,
                           halolife_error *error)
{
    if (atomic_flag_test_and_set_explicit(&last.taken, memory_order_acquire))
        return find_all(found, rule, gates, error);
    if (!last.known || last.gates != gates || !rule_equal(last.rule, rule)) {
        last.known = find_all(&last.circuits, rule, gates, error);
        last.rule = rule, last.gates = gates;
    }
    const bool known = last.known;
    *found = last.circuits;
    atomic_flag_clear_explicit(&last.taken, memory_order_release);
    return known;
}

rule_circuits *circuits_find(life_rule rule, gate_set gates, halolife_error *error)
{
    rule_circuits *found = malloc(sizeof *found);
    if (found ? find_or_recall(found, rule, gates, error) : error_no_memory(error)) return found;
    free(found);
    return NULL;
}
