#include "life/backends/opencl/source.h"

#include <stdio.h>
#include <stdlib.h>

// Signal n is the variable sn.
static void write_gates(FILE *text, const logic_gate *gates, int count, int first_signal)
{
    for (const logic_gate *gate = gates; gate < gates + count; gate++)
        fprintf(text, "const vec s%d = GATE(s%d, s%d, s%d, 0x%02x);\n", first_signal++, gate->in[0],
                gate->in[1], gate->in[2], gate->table);
}

static void write_column(FILE *text, const life_circuit *circuit)
{
    write_gates(text, circuit->column, circuit->column_gates, COLUMN_CELLS);
    fprintf(text, "return (column){{");
    for (int s = 0; s < COLUMN_CELLS + circuit->column_gates; s++) fprintf(text, "s%d, ", s);
    fprintf(text, "}};\n");
}

static void write_pair(FILE *text, const life_circuit *circuit)
{
    for (int k = 0; k < PAIR_INPUTS / COLUMN_SIGNALS; k++)
        for (int s = 0; s < COLUMN_CELLS + circuit->column_gates; s++)
            fprintf(text, "const vec s%d = in[%d].signal[%d];\n", COLUMN_SIGNALS * k + s, k, s);
    write_gates(text, circuit->pair, circuit->pair_gates, PAIR_INPUTS);
    fprintf(text, "return (cell_pair){s%d, s%d};\n", circuit->next[0], circuit->next[1]);
}

// The loop over g is unrolled, so the compiler keeps only one branch for each generation.
static void write_function(FILE *text, const char *head,
                           void (*write_part)(FILE *text, const life_circuit *circuit),
                           const life_circuit *const circuits[], int count)
{
    fprintf(text, "INLINE %s\n{\n", head);
    for (int turn = 0; turn < count; turn++) {
        if (turn + 1 < count) fprintf(text, "if (g %% %d == %d) ", count, turn);
        fprintf(text, "{\n");
        write_part(text, circuits[turn]);
        fprintf(text, "}\n");
    }
    fprintf(text, "}\n");
}

char *source_of_circuits(const life_circuit *const circuits[], int count)
{
    char *source = NULL;
    size_t size;
    FILE *text = open_memstream(&source, &size);
    if (!text) return NULL;
    write_function(text, "column column_gates(int g, vec s0, vec s1, vec s2)", write_column,
                   circuits, count);
    write_function(text, "cell_pair pair_gates(int g, const column in[4])", write_pair, circuits,
                   count);
    const bool whole = !ferror(text);
    if (fclose(text) == 0 && whole) return source;
    free(source);
    return NULL;
}
