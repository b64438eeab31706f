// A layer for OpenCL's loader, which makes the real driver's devices look or fail like others.
// It aborts if a queue waits for another that wasn't flushed, which could last for ever.
//   PRETEND_RANK       the only rank that the next three apply to
//   PRETEND_FAILURE    the number of the one command that fails; a smaller count is printed
//   PRETEND_LATE       if set, a kernel fails only after it was queued, as the context is told
//   PRETEND_SOURCE     text to put before each program
//   PRETEND_SPARED     how many programs come first, and get no such text
//   PRETEND_KEEP       a file for the last program that was built, after a line with its options
//   PRETEND_MEMORY     a device's bytes
//   PRETEND_BUFFER     the most of them in one piece
//   PRETEND_MEGAHERTZ  its clock
//   PRETEND_VENDOR     its maker's number on the PCI bus
//   PRETEND_SUB_GROUPS if set, it has Intel's sub-groups of 32 and of 16 work items
//   PRETEND_GPUS       a letter for each device but -: it is a GPU, with that as its name and UUID
//   PRETEND_NAMELESS   if set, those have no UUID
//   PRETEND_PEAK       if set, the most bytes that were in buffers are printed
//   PRETEND_ROCM       if set, ROCR_VISIBLE_DEVICES chooses among the devices, and then
//                      GPU_DEVICE_ORDINAL among those
//   PRETEND_THREADS    if set, the CPUs that a thread would inherit from the driver are counted
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_icd_dispatch real, layer;
static long commands, programs, bytes, peak;
static cl_command_queue unflushed; // with a marker

typedef void CL_CALLBACK listener(const char *text, const void *data, size_t size, void *context);
static listener *tell;
static void *told;

static const char *for_this_rank(const char *name)
{
    const char *rank = getenv("OMPI_COMM_WORLD_RANK"), *chosen = getenv("PRETEND_RANK");
    return !rank || !chosen || strcmp(rank, chosen) == 0 ? getenv(name) : NULL;
}

static bool fails(void)
{
    const char *number = for_this_rank("PRETEND_FAILURE");
    return number && ++commands == strtol(number, NULL, 10);
}

static cl_int answer(const void *value, size_t size, void *to)
{
    memcpy(to, value, size);
    return CL_SUCCESS;
}

static char letter_of(cl_device_id device)
{
    static cl_device_id seen[8];
    int i = 0;
    while (seen[i] && seen[i] != device) i++;
    seen[i] = device;
    const char *letters = getenv("PRETEND_GPUS");
    return *(letters ? letters + i : "-");
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                              size_t *size_out)
{
    const char *amount = name == CL_DEVICE_GLOBAL_MEM_SIZE      ? getenv("PRETEND_MEMORY")
                         : name == CL_DEVICE_MAX_MEM_ALLOC_SIZE ? getenv("PRETEND_BUFFER")
                                                                : NULL;
    if (amount) return answer(&(cl_ulong){strtoull(amount, NULL, 10)}, sizeof(cl_ulong), value);
    amount = name == CL_DEVICE_MAX_CLOCK_FREQUENCY ? getenv("PRETEND_MEGAHERTZ")
             : name == CL_DEVICE_VENDOR_ID         ? getenv("PRETEND_VENDOR")
                                                   : NULL;
    if (amount) return answer(&(cl_uint){strtoul(amount, NULL, 10)}, sizeof(cl_uint), value);
    if (name == CL_DEVICE_SUB_GROUP_SIZES_INTEL && getenv("PRETEND_SUB_GROUPS"))
        return answer((size_t[]){32, 16}, 2 * sizeof(size_t), value);
    if (letter_of(device) != '-') {
        const char text[CL_UUID_SIZE_KHR] = {letter_of(device)};
        if (name == CL_DEVICE_NAME || (name == CL_DEVICE_UUID_KHR && !getenv("PRETEND_NAMELESS")))
            return answer(text, sizeof text, value);
        if (name == CL_DEVICE_TYPE)
            return answer(&(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_device_type), value);
    }
    return real.clGetDeviceInfo(device, name, size, value, size_out);
}

// Keeps those that the variable lists, if it is set. Returns how many are left.
static cl_uint choose(const char *variable, cl_device_id *devices, cl_uint count)
{
    const char *list = getenv(variable);
    cl_uint kept = 0;
    for (cl_uint i = 0; i < count; i++)
        if (!list || strchr(list, '0' + (int)i)) devices[kept++] = devices[i];
    return kept;
}

static void count_cpus(void)
{
    cpu_set_t cpus;
    if (getenv("PRETEND_THREADS") && sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        fprintf(stderr, "CPUs %d\n", CPU_COUNT(&cpus));
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count)
{
    count_cpus();
    const cl_int status = real.clGetDeviceIDs(platform, type, room, devices, count);
    if (status != CL_SUCCESS || !getenv("PRETEND_ROCM")) return status;
    for (cl_uint i = 0; i < *count; i++) letter_of(devices[i]); // in the order of all
    *count = choose("GPU_DEVICE_ORDINAL", devices, choose("ROCR_VISIBLE_DEVICES", devices, *count));
    return *count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *status)
{
    const char *all[8] = {for_this_rank("PRETEND_SOURCE")};
    const char *spared = getenv("PRETEND_SPARED");
    if (!all[0] || (spared && programs++ < strtol(spared, NULL, 10)))
        return real.clCreateProgramWithSource(context, count, texts, lengths, status);
    memcpy(all + 1, texts, count * sizeof *texts);
    return real.clCreateProgramWithSource(context, count + 1, all, NULL, status);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                            void *context)
{
    const char *path = getenv("PRETEND_KEEP");
    if (path) {
        static char source[1 << 20];
        real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL);
        FILE *file = fopen(path, "w");
        fprintf(file, "// %s\n%s", options, source);
        fclose(file);
    }
    return real.clBuildProgram(program, count, devices, options, notify, context);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    if (fails()) {
        *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return NULL;
    }
    bytes += (long)size;
    if (bytes > peak) peak = bytes;
    return real.clCreateBuffer(context, flags, size, host, status);
}

static cl_int release_buffer(cl_mem buffer)
{
    size_t size;
    real.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    bytes -= (long)size;
    return real.clReleaseMemObject(buffer);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t size, void *to, cl_uint count, const cl_event *events,
                          cl_event *event)
{
    return fails() ? CL_OUT_OF_RESOURCES
                   : real.clEnqueueReadBuffer(queue, buffer, blocks, offset, size, to, count,
                                              events, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, const void *from, cl_uint count, const cl_event *events,
                           cl_event *event)
{
    return fails() ? CL_OUT_OF_RESOURCES
                   : real.clEnqueueWriteBuffer(queue, buffer, blocks, offset, size, from, count,
                                               events, event);
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices, listener *notify, void *context,
                                 cl_int *status)
{
    count_cpus();
    tell = notify, told = context;
    return real.clCreateContext(properties, count, devices, notify, context, status);
}

static cl_int run_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                         const size_t *offset, const size_t *work, const size_t *group,
                         cl_uint count, const cl_event *events, cl_event *event)
{
    if (!fails())
        return real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, work, group, count,
                                           events, event);
    if (!getenv("PRETEND_LATE")) return CL_OUT_OF_RESOURCES;
    if (tell) tell("clEnqueueNDRangeKernel gave CL_OUT_OF_RESOURCES later", NULL, 0, told);
    return real.clEnqueueMarkerWithWaitList(queue, count, events, event);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, cl_uint count,
                          const cl_event *events, cl_event *event)
{
    return fails() ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                   : real.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size,
                                              count, events, event);
}

static cl_int mark(cl_command_queue queue, cl_uint count, const cl_event *events, cl_event *event)
{
    unflushed = queue;
    return real.clEnqueueMarkerWithWaitList(queue, count, events, event);
}

static cl_int flush(cl_command_queue queue)
{
    if (queue == unflushed) unflushed = NULL;
    return real.clFlush(queue);
}

static cl_int bar(cl_command_queue queue, cl_uint count, const cl_event *events, cl_event *event)
{
    if (unflushed) abort();
    return real.clEnqueueBarrierWithWaitList(queue, count, events, event);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    return fails() ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                   : real.clWaitForEvents(count, events);
}

static cl_int release_context(cl_context context)
{
    const char *failure = for_this_rank("PRETEND_FAILURE");
    if (failure && commands < strtol(failure, NULL, 10))
        fprintf(stderr, "commands %ld\n", commands);
    if (getenv("PRETEND_PEAK")) fprintf(stderr, "peak %ld, left %ld\n", peak, bytes);
    return real.clReleaseContext(context);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_out)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (size_out) *size_out = sizeof version;
    if (name != CL_LAYER_API_VERSION || size < sizeof version) return CL_INVALID_VALUE;
    return answer(&version, sizeof version, value);
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out,
                   const cl_icd_dispatch **out)
{
    const size_t known = sizeof real / sizeof(void *);
    *count_out = count < known ? count : known;
    memcpy(&real, target, *count_out * sizeof(void *));
    layer = real;
    layer.clGetDeviceIDs = get_devices;
    layer.clGetDeviceInfo = get_device_info;
    layer.clCreateProgramWithSource = create_program;
    layer.clBuildProgram = build_program;
    layer.clCreateBuffer = create_buffer;
    layer.clReleaseMemObject = release_buffer;
    layer.clEnqueueReadBuffer = read_buffer;
    layer.clEnqueueWriteBuffer = write_buffer;
    layer.clCreateContext = create_context;
    layer.clEnqueueNDRangeKernel = run_kernel;
    layer.clEnqueueFillBuffer = fill_buffer;
    layer.clEnqueueMarkerWithWaitList = mark;
    layer.clFlush = flush;
    layer.clEnqueueBarrierWithWaitList = bar;
    layer.clWaitForEvents = wait_for_events;
    layer.clReleaseContext = release_context;
    *out = &layer;
    return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
