// A rule's circuits: known or searched for, and always checked.
#include "base/error.h"
#include "kernels/circuit/conway.h"
#include "kernels/circuit/search.h"

#include <stdlib.h>

static bool find(life_circuit *circuit, const rule_table *table, gate_set gates,
                 halolife_error *error)
{
    static const life_circuit *const conway[] = {&conway_two_inputs, &conway_select, &conway_sha3,
                                                 &conway_any_three, &conway_dear_three};
    if (rule_is_conway(rule_of_table(table)))
        *circuit = *conway[gates];
    else if (!circuit_search(circuit, table, gates, 1, 1))
        return error_failed(error, "no circuit for the rule was found, or memory ran out");
    return circuit_check(circuit, table, gates) ||
           error_failed(error, "the circuit for the rule is wrong, which is a fault in halolife");
}

rule_circuits *circuits_find(life_rule rule, gate_set gates, halolife_error *error)
{
    rule_circuits *found = malloc(sizeof *found);
    bool ok = found || error_no_memory(error);
    rule_table tables[4];
    life_circuit *circuits[4];
    for (int i = 0; ok && i < 4; i++) {
        tables[i] = i < 2 ? rule_table_at(rule, i) : table_transposed(&tables[i - 2]);
        circuits[i] = i < 2 ? &found->along_rows[i] : &found->down_columns[i - 2];
        int same = 0; // most rules have only one table
        while (!table_equal(&tables[same], &tables[i])) same++;
        if (same < i)
            *circuits[i] = *circuits[same];
        else
            ok = find(circuits[i], &tables[i], gates, error);
    }
    if (ok) return found;
    free(found);
    return NULL;
}
