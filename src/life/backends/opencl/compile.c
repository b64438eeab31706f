// Drivers keep what they have compiled, by its source and options. So a board's size goes in as
// arguments, and the kernels that don't depend on the rule are a program of their own.
#include "life/backends/opencl/compile.h"

#include "life/backends/opencl/source.h"
#include "life/backends/opencl/sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { OPTIONS_SIZE = 256 };

static const char *const kernel_names[RUNS] = {
    [RUN_PASS] = "pass",      [RUN_COUNTING_PASS] = "counting_pass",
    [RUN_ODD_PASS] = "pass",  [RUN_ODD_COUNTING_PASS] = "counting_pass",
    [RUN_WRAP] = "wrap_rows", [RUN_PACK] = "pack",
    [RUN_UNPACK] = "unpack",  [RUN_SET_RUNS] = "set_runs",
    [RUN_SURVEY] = "survey",
};

// The first line of the log that tells of an error, or else its first.
static void refuse_program(device_session *session, cl_program program)
{
    cl_device_id id = session->device.info.handle;
    size_t size = 0;
    session->cl->clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log) session->cl->clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    const char *line = log ? log + strspn(log, " \n") : "", *error = strstr(line, "error");
    while (error && error > line && error[-1] != '\n') error--;
    if (error) line = error;
    if (!*line) line = "no reason is given";
    error_set(&session->failure, HALOLIFE_FAILED, "%s can't compile the kernel: %.*s",
              session->device.label, (int)strcspn(line, "\n"), line);
    free(log);
}

// The compiler counts its errors on standard error, in every rank. So what comes there meanwhile
// can be held back, and passed on only if there were none.
static cl_int build(device_session *session, cl_program program, const char *options, bool hush)
{
    const int real = dup(STDERR_FILENO), held = memfd_create("halolife", 0);
    const bool holds = hush && real >= 0 && held >= 0 && dup2(held, STDERR_FILENO) >= 0;
    cl_device_id id = session->device.info.handle;
    const cl_int status = session->cl->clBuildProgram(program, 1, &id, options, NULL, NULL);
    if (holds) dup2(real, STDERR_FILENO);
    char text[4096];
    const ssize_t length = holds && status == CL_SUCCESS ? pread(held, text, sizeof text, 0) : 0;
    if (length > 0) fwrite(text, 1, length, stderr);
    close(real);
    close(held);
    return status;
}

static void take_kernel(device_session *session, cl_program program, session_kernel which)
{
    cl_int status;
    cl_kernel kernel = session->cl->clCreateKernel(program, kernel_names[which], &status);
    if (!session_note(session, "clCreateKernel", status)) return;
    session->kernels[which].handle = kernel;
    size_t most = 1;
    SESSION_DO(session, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof(cl_uint),
               &session->kernels[which].arguments, NULL);
    SESSION_DO(session, clGetKernelWorkGroupInfo, kernel, session->device.info.handle,
               CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    session->kernels[which].group = min64((int64_t)most, session->shape.group);
}

static bool compile(device_session *session, const char **sources, int count, const char *defines,
                    session_kernel first, session_kernel end, bool hush)
{
    char options[2 * OPTIONS_SIZE];
    snprintf(options, sizeof options, "-cl-std=CL1.2 -w -DWORDS=%d -DPAD=%d %s", SHAPE_WORDS,
             SHAPE_PAD, defines);
    cl_int status;
    cl_program program =
        session->cl->clCreateProgramWithSource(session->context, count, sources, NULL, &status);
    if (!session_note(session, "clCreateProgramWithSource", status)) return false;
    status = build(session, program, options, hush);
    if (status == CL_BUILD_PROGRAM_FAILURE && session_ok(session)) refuse_program(session, program);
    session_note(session, "clBuildProgram", status);
    for (session_kernel which = first; which < end && session_ok(session); which++)
        take_kernel(session, program, which);
    session->cl->clReleaseProgram(program); // the kernels hold on to it
    return session_ok(session);
}

// The passes that begin at an even generation, or at an odd one.
static bool compile_passes(device_session *session, const backend_spec *spec,
                           const life_circuit circuits[2], int parity, bool ptx)
{
    const life_circuit *const turns[] = {&circuits[parity], &circuits[!parity]};
    char *source = source_of_circuits(turns, session->alternates ? 2 : 1);
    if (!source) return error_failed(&session->failure, BACKEND_REFUSED_MEMORY);

    const device_shape *shape = &session->shape;
    const int signals =
        COLUMN_CELLS + (int)max64(circuits[0].column_gates, circuits[1].column_gates);
    char defines[OPTIONS_SIZE];
    sprintf(defines, "-DSIGNALS=%d -DDEPTH=%d -DWALL_WORD=%d -DSUB_GROUP=%d%s", signals,
            shape->depth, shape->wrap ? 0 : shape->cols % SHAPE_WORDS,
            session->device.info.sub_group, ptx ? " -DPTX" : "");
    const char *passes[] = {SOURCE_FIELD, SOURCE_GATES, source, SOURCE_PASS};
    const session_kernel first = parity ? RUN_ODD_PASS : RUN_PASS;
    compile(session, passes, 4, defines, first, first + 2, spec->owns_stderr);
    free(source);
    return session_ok(session);
}

// Compilers that make three-input instructions by themselves, as Intel's and NVIDIA's do, make the
// fewest from gates of two inputs.
static gate_set gates_for(const device_session *session, bool ptx)
{
    if (ptx) return GATES_ANY_THREE;
    return session->device.info.vendor == VENDOR_AMD ? GATES_SELECT : GATES_TWO_INPUTS;
}

bool compile_kernels(device_session *session, const backend_spec *spec, bool ptx)
{
    rule_circuits *found = circuits_find(spec->rule, gates_for(session, ptx), &session->failure);
    if (!found) return false;
    const life_circuit *circuits = found->along_rows;
    const rule_table even = rule_table_at(spec->rule, 0), odd = rule_table_at(spec->rule, 1);
    session->alternates = !table_equal(&even, &odd);
    session->operations = (circuit_operations(&circuits[0]) + circuit_operations(&circuits[1])) / 2;
    session->shape.depth = shape_depth(&session->device.info, session->operations);

    const char *rows[] = {SOURCE_FIELD, SOURCE_ROWS};
    compile(session, rows, 2, "", RUN_WRAP, RUNS, spec->owns_stderr);
    for (int parity = 0; parity <= session->alternates && session_ok(session); parity++)
        compile_passes(session, spec, circuits, parity, ptx);
    free(found);
    return session_ok(session);
}
