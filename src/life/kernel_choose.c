#include "life/kernel_choose.h"

#include "base/text/nearest.h"

#include <stdio.h>
#include <string.h>

const char *board_kernel_name(int kind)
{
    return kind == 0 ? DEVICE_KERNEL : kernel_name(kind - 1);
}

static bool refuse_kernel(const char *name, int rank, halolife_error *error)
{
    char names[BOARD_KERNELS * 16] = "auto";
    nearest_name nearest = {name};
    for (int i = 0; i < BOARD_KERNELS; i++) {
        nearest_consider(&nearest, board_kernel_name(i));
        if (strcmp(name, board_kernel_name(i)) == 0)
            return error_invalid(
                error,
                "the CPU of rank %d can't run the %s kernel; 'halolife info' lists those it can",
                rank, name);
        sprintf(strchr(names, '\0'), i + 1 < BOARD_KERNELS ? ", %s" : " or %s",
                board_kernel_name(i));
    }
    return error_invalid(error, "unknown kernel '%s'; use %s%s", name, names,
                         nearest_hint(&nearest).text);
}

bool kernel_choose(const char *name, rank_facts *own, halolife_error *error)
{
    const bool any = !name || strcmp(name, "auto") == 0;
    for (int kind = 0; kind < KERNEL_KINDS; kind++) {
        const life_kernel *kernel = kernel_find(kernel_name(kind));
        if (kernel && (any || strcmp(name, kernel->name) == 0))
            own->kernels[kind] = (struct kernel_facts){kernel->lanes, (float)kernel->nominal_rate};
    }
    return any || kernel_find(name) || refuse_kernel(name, own->rank, error);
}

void *kernel_open_backend(const board_plan *plan, kernel_program **program, halolife_error *error)
{
    backend_spec spec = plan->spec;
    if (!plan->on_device) {
        spec.kernel = kernel_find(plan->kernel);
        spec.program = *program =
            program_create(spec.kernel, kernel_target(spec.kernel), spec.rule, error);
        if (!spec.program) return NULL;
    }
    return plan->backend->open(&spec, error);
}
