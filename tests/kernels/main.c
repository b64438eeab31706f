// Checks every kernel that runs here, in machine code and in C, and prints their names. For where
// there is no Criterion. With a kernel's name, it checks only its fastest code. With `circuits`,
// it prints some circuits instead.
#include "kernels/code/target.h"
#include "tests/kernels/check.h"

#include <stdio.h>
#include <stdlib.h>

static bool passes(const life_kernel *kernel, const code_target *target)
{
    check_fault fault;
    if (check_kernel(kernel, target, &fault)) return true;
    printf("%s in %s, rule %d: %s\n", kernel->name, target ? "machine code" : "C", fault.rule,
           fault.text);
    return false;
}

static bool print_circuit(int rule, gate_set gates)
{
    rule_circuits *found = circuits_find(check_rule(rule), gates, &(halolife_error){HALOLIFE_OK});
    if (!found) return false;
    const life_circuit *circuit = &found->down_columns[1];
    for (const logic_gate *gate = circuit->pair; gate < circuit->pair + circuit->pair_gates; gate++)
        printf("%d,%d,%d,%d ", gate->table, gate->in[0], gate->in[1], gate->in[2]);
    puts("");
    free(found);
    return true;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "circuits") == 0)
        return !(print_circuit(1, GATES_TWO_INPUTS) && print_circuit(1, GATES_SHA3) &&
                 print_circuit(CHECK_RULES - 1, GATES_DEAR_THREE));
    for (int i = 0; i < KERNEL_KINDS; i++) {
        const life_kernel *kernel = kernel_find(kernel_name(i));
        if (!kernel || (argc > 1 && strcmp(argv[1], kernel->name) != 0)) continue;
        const code_target *target = kernel_target(kernel);
        // Any AVX-512 CPU runs the code for both kinds of core.
        const code_target *other = target == &target_zen5     ? &target_avx512
                                   : target == &target_avx512 ? &target_zen5
                                                              : NULL;
        if ((target && !passes(kernel, target)) || (other && !passes(kernel, other)) ||
            ((argc == 1 || !target) && !passes(kernel, NULL)))
            return 1;
        printf("%s%s\n", kernel->name, target == &target_neon_sha3 ? "+sha3" : "");
    }
}
