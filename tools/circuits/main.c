// circuit-search: looks for a rule's circuit for longer than a run can, and prints it as
// kernels/circuit/conway.h has them. See docs/internals/circuits.md.
#include "kernels/circuit/search.h"

#include <stdio.h>
#include <stdlib.h>

static const char USAGE[] = "Usage: circuit-search RULE GATES [PATIENCE [SEED]]\n"
                            "GATES is two, select, sha3, three or dear-three. PATIENCE is 2 in a "
                            "run, and up to 1000000.\n";

static _Noreturn void refuse(const char *message)
{
    fprintf(stderr, "circuit-search: %s\n%s", message, USAGE);
    exit(2);
}

static gate_set read_gates(const char *text)
{
    static const char *const names[] = {"two", "select", "sha3", "three", "dear-three"};
    for (gate_set gates = 0; gates <= GATES_DEAR_THREE; gates++)
        if (strcmp(text, names[gates]) == 0) return gates;
    refuse("there are no such gates");
}

static int read_number(const char *text)
{
    char *end;
    const long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > 1000000) refuse("expected a number from 1 to 1000000");
    return (int)number;
}

static void print_signal(int signal, bool in_pair, const char *after)
{
    if (!in_pair)
        printf("%d%s", signal, after);
    else if (signal < PAIR_INPUTS)
        printf("%c + %d%s", 'A' + signal / COLUMN_SIGNALS, signal % COLUMN_SIGNALS, after);
    else
        printf("G + %d%s", signal - PAIR_INPUTS, after);
}

static void print_gates(const logic_gate *gates, int count, bool in_pair)
{
    printf("    {");
    for (int i = 0; i < count; i++) {
        printf("%s{0x%02x, {", i ? ", " : "", gates[i].table);
        for (int k = 0; k < 3; k++) print_signal(gates[i].in[k], in_pair, k < 2 ? ", " : "}}");
    }
    puts("},");
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 5) refuse("give a rule and its gates");
    life_rule rule;
    halolife_error error;
    if (!rule_parse(argv[1], &rule, &error)) refuse(error.message);
    const rule_table table = rule_table_at(rule, 0);
    const gate_set gates = read_gates(argv[2]);
    life_circuit circuit;
    if (!circuit_search(&circuit, &table, gates, argc > 3 ? read_number(argv[3]) : 2,
                        argc > 4 ? read_number(argv[4]) : 1) ||
        !circuit_check(&circuit, &table, gates)) {
        fputs("circuit-search: found no right circuit\n", stderr);
        return 1;
    }
    printf("// %g operations\n    %d, %d,\n", circuit_operations(&circuit), circuit.column_gates,
           circuit.pair_gates);
    print_gates(circuit.column, circuit.column_gates, false);
    print_gates(circuit.pair, circuit.pair_gates, true);
    printf("    {");
    print_signal(circuit.next[0], true, ", ");
    print_signal(circuit.next[1], true, "},\n");
}
