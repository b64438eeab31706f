#include "tools/circuits/netlist.h"

typedef char signal_name[16];

static uint64_t needed_signals(const netlist *net)
{
    uint64_t needed = 0;
    for (int i = 0; i < net->problem->output_count; i++)
        needed |= UINT64_C(1) << netlist_output(net, i);
    for (int i = net->gate_count - 1; i >= 0; i--)
        for (int k = 0; k < 3 && needed >> net->order[i] & 1; k++)
            needed |= UINT64_C(1) << net->gates[net->order[i]].input[k];
    return needed;
}

static void print_gate(const logic_gate *gate, signal_name *names, FILE *file)
{
    const char *b = names[gate->input[1]], *c = names[gate->input[2]];
    if (gate->arity == 3)
        fprintf(file, "GATE(%s, %s, %s, 0x%02x)", names[gate->input[0]], b, c, gate->table);
    else if (gate->table == TABLE_ONLY_B)
        fprintf(file, "~%s & %s", c, b);
    else if (gate->table == TABLE_ONLY_C)
        fprintf(file, "~%s & %s", b, c);
    else
        fprintf(file, "%s %c %s", b,
                gate->table == TABLE_AND ? '&' : (gate->table == TABLE_OR ? '|' : '^'), c);
}

void netlist_print(const netlist *net, FILE *file)
{
    const circuit_problem *problem = net->problem;
    const uint64_t needed = needed_signals(net);
    signal_name names[NETLIST_MAX_SIGNALS];
    for (int i = 0; i < problem->input_count; i++)
        snprintf(names[i], sizeof *names, "%s", problem->names[i]);

    int printed = 0;
    for (int own = 0; own < 2; own++) // the shared gates first
        for (int i = 0; i < net->gate_count; i++) {
            const int signal = net->order[i];
            if (!(needed >> signal & 1) || (signal >= problem->input_count + net->shared) != own)
                continue;
            snprintf(names[signal], sizeof *names, "%c%d", own ? 'g' : 's', printed++);
            fprintf(file, "    vec %s = ", names[signal]);
            print_gate(&net->gates[signal], names, file);
            fputs(";\n", file);
        }
    const char *first = names[netlist_output(net, 0)];
    if (problem->output_count == 1)
        fprintf(file, "    return %s;\n", first);
    else
        fprintf(file, "    return (cell_pair){%s, %s};\n", first, names[netlist_output(net, 1)]);
}
