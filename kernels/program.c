#include "kernels/program.h"

#include "base/error.h"
#include "kernels/code/assemble.h"
#include "kernels/trial.h"

#include <stdlib.h>
#include <sys/mman.h>

typedef struct owned_routine {
    kernel_routine routine; // for tiles, its shape has no vectors
    code_buffer code;       // mapped
    struct owned_routine *next;
} owned_routine;

struct kernel_program {
    const life_kernel *kernel;
    const code_target *target;
    bool forbidden;
    rule_table tables[2];
    rule_circuits *circuits;
    owned_routine *routines;
};

static void *map_writable(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static bool make_executable(void *memory, size_t bytes)
{
    __builtin___clear_cache(memory, (char *)memory + bytes);
    return mprotect(memory, bytes, PROT_READ | PROT_EXEC) == 0;
}

// SELinux, seccomp and systemd can all forbid it.
static bool may_execute_memory(void)
{
    void *page = map_writable(1);
    const bool may = page && make_executable(page, 1);
    if (page) munmap(page, 1);
    return may;
}

kernel_program *program_create(const life_kernel *kernel, const code_target *target, life_rule rule,
                               halolife_error *error)
{
    kernel_program *program = malloc(sizeof *program);
    if (!program) {
        (void)error_no_memory(error);
        return NULL;
    }
    const bool forbidden = target && !may_execute_memory();
    if (forbidden) target = NULL;
    *program = (kernel_program){
        kernel, target, forbidden, {rule_table_at(rule, 0), rule_table_at(rule, 1)}};
    if (kernel == &kernel_reference) return program;
    program->circuits = circuits_find(rule, target ? target->gates : GATES_TWO_INPUTS, error);
    if (program->circuits) return program;
    free(program);
    return NULL;
}

static void destroy_routine(owned_routine *owned)
{
    if (owned->code.bytes) munmap(owned->code.bytes, owned->code.room);
    free(owned);
}

void program_destroy(kernel_program *program)
{
    if (!program) return;
    for (owned_routine *owned = program->routines, *next; owned; owned = next) {
        next = owned->next;
        destroy_routine(owned);
    }
    free(program->circuits);
    free(program);
}

circuit_use program_describe(const kernel_program *program)
{
    if (!program->circuits) return (circuit_use){0, CIRCUIT_NONE};
    const life_circuit *circuits = program->circuits->along_rows;
    const double operations = (circuit_operations(circuits) + circuit_operations(circuits + 1)) / 2;
    return program->target ? (circuit_use){operations, CIRCUIT_NATIVE}
                           : (circuit_use){operations, CIRCUIT_IN_C, program->forbidden};
}

// The loops that do twice as much are for Life-like rules. Others may be lopsided, and their code
// would outgrow the caches.
static bool has_form(const kernel_phase *phase, int lanes, kernel_shape shape, int form)
{
    if (form >= CODE_TWICE && !table_is_life_like(&phase->table)) return false;
    form %= CODE_TWICE;
    if (shape.batch_width) return form == CODE_DOWN;
    return shape.vectors ? form <= CODE_UP : TILE_PART * (form + 1) % tile_part_rows(lanes) == 0;
}

static code_flow flow_of_form(const kernel_routine *routine, int phase, flow_features features,
                              int form)
{
    const life_circuit *const circuits[] = {routine->phases[phase].circuit,
                                            routine->phases[!phase].circuit};
    const int times = 1 + form / CODE_TWICE;
    form %= CODE_TWICE;
    if (routine->shape.batch_width)
        return flow_of_panel(circuits[0], features, routine->shape, phase, times);
    if (routine->shape.vectors)
        return flow_of_rows(circuits[0], features, routine->shape, form == CODE_DOWN, times);
    return flow_of_window(circuits, features, TILE_PART * (form + 1) / features.lanes, times);
}

static bool write_phase(owned_routine *owned, int index, const code_target *target)
{
    kernel_phase *phase = &owned->routine.phases[index];
    for (int form = 0; form < CODE_FORMS; form++) {
        if (!has_form(phase, target->features.lanes, owned->routine.shape, form)) continue;
        const code_flow flow = flow_of_form(&owned->routine, index, target->features, form);
        const int64_t entry = assemble_routine(&owned->code, &flow, target);
        free(flow.nodes);
        if (entry < 0) return false;
        phase->code[form] = (machine_code *)(owned->code.bytes + entry);
    }
    return true;
}

static bool write_code(owned_routine *owned, const code_target *target, halolife_error *error)
{
    // The mapping is cut down afterwards. An operation comes with at most three loads and
    // as many stores, of 11 bytes each.
    kernel_phase *phases = owned->routine.phases;
    const double operations =
        circuit_operations(phases[0].circuit) + circuit_operations(phases[1].circuit) + 20;
    code_buffer *code = &owned->code;
    code->room = (size_t)(operations * 8 * KERNEL_MAX_VECTORS * 7 * 11);
    code->bytes = map_writable(code->room);
    const bool alternates = routine_alternates(&owned->routine);
    for (int i = 0; i <= alternates; i++)
        if (!code->bytes || !write_phase(owned, i, target)) return error_no_memory(error);
    if (!alternates) phases[1] = phases[0];
    if (code->size < code->room && mremap(code->bytes, code->room, code->size, 0) != MAP_FAILED)
        code->room = code->size;
    return (code->size <= code->room && make_executable(code->bytes, code->size)) ||
           error_failed(error, "can't make the rule's code executable: %m");
}

static const kernel_routine *find_routine(kernel_program *program, kernel_shape shape,
                                          halolife_error *error)
{
    for (const owned_routine *owned = program->routines; owned; owned = owned->next) {
        const kernel_shape its = owned->routine.shape;
        if (its.vectors == shape.vectors && its.wraps == shape.wraps &&
            its.wall.word == shape.wall.word && its.wall.bit == shape.wall.bit &&
            its.batch_width == shape.batch_width && its.inverts == shape.inverts)
            return &owned->routine;
    }
    owned_routine *owned = calloc(1, sizeof *owned);
    if (!owned) {
        (void)error_no_memory(error);
        return NULL;
    }
    kernel_routine *routine = &owned->routine;
    routine->shape = shape;
    const rule_circuits *circuits = program->circuits;
    for (int i = 0; i < 2; i++) {
        kernel_phase *phase = &routine->phases[i];
        *phase = (kernel_phase){program->tables[i]};
        phase->is_conway = rule_is_conway(rule_of_table(&phase->table));
        if (circuits)
            phase->circuit = shape.vectors ? &circuits->along_rows[i] : &circuits->down_columns[i];
    }
    if (circuits && ((program->target && !write_code(owned, program->target, error)) ||
                     !trial_of_routine(program->kernel, routine, error))) {
        destroy_routine(owned);
        return NULL;
    }
    owned->next = program->routines;
    program->routines = owned;
    return routine;
}

const kernel_routine *program_for_rows(kernel_program *program, kernel_shape shape,
                                       halolife_error *error)
{
    return find_routine(program, shape, error);
}

const kernel_routine *program_for_tiles(kernel_program *program, halolife_error *error)
{
    return find_routine(program, (kernel_shape){0}, error);
}
