// Asks the drivers for their devices. They leave out those that Slurm has given to others.
#include "life/device.h"

#include "base/os/environment.h"
#include "life/backends/opencl/driver.h"
#include "life/backends/opencl/shape.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_PLATFORMS = 16 };
enum { NVIDIA_ID = 0x10de, AMD_ID = 0x1002, INTEL_ID = 0x8086 }; // on the PCI bus
// Of extensions, which older headers lack.
enum {
    DEVICE_UUID_KHR = 0x106a,
    DEVICE_PCI_BUS_INFO_KHR = 0x410f,
    DEVICE_TOPOLOGY_AMD = 0x4037,
    DEVICE_SUB_GROUP_SIZES_INTEL = 0x4108,
};

#define ASK(name, answer)                                                                          \
    (cl->clGetDeviceInfo(id, name, sizeof(answer), &(answer), NULL) == CL_SUCCESS)

static uint64_t mix_in(uint64_t identity, const char *variable)
{
    const char *value = getenv(variable);
    return value ? XXH3_64bits_withSeed(value, strlen(value), identity) : identity;
}

// Where a driver tells nothing better, a device is known by its number under what Slurm has set.
// AMD's own query helps, but lacks the PCI domain, in which alone some nodes' cards differ.
static uint64_t identify(const opencl_driver *cl, const device_info *info)
{
    cl_device_id id = info->handle;
    uint8_t uuid[16], bus[16], topology[24]; // the last ends in the bus, device and function
    uint64_t identity = info->number;
    if (info->kind != DEVICE_CPU) {
        if (ASK(DEVICE_UUID_KHR, uuid)) return XXH3_64bits(uuid, sizeof uuid);
        if (ASK(DEVICE_PCI_BUS_INFO_KHR, bus)) return XXH3_64bits(bus, sizeof bus);
        if (ASK(DEVICE_TOPOLOGY_AMD, topology))
            identity = XXH3_64bits_withSeed(topology + 21, 3, identity);
        if (getenv("SLURM_GPUS_PER_TASK")) identity = mix_in(identity, "SLURM_LOCALID");
    }
    static const char *const variables[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                            "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        identity = mix_in(identity, variables[i]);
    return identity;
}

// The work items of one of Intel's threads share its registers. Left to itself, the compiler takes
// twice the fewest, and then spills.
static int least_sub_group(const opencl_driver *cl, cl_device_id id)
{
    size_t sizes[8] = {0}, least = 0;
    if (!ASK(DEVICE_SUB_GROUP_SIZES_INTEL, sizes)) return 0;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes && sizes[i]; i++)
        if (!least || sizes[i] < least) least = sizes[i];
    return (int)least;
}

// False for one that can't be used.
static bool describe(const opencl_driver *cl, cl_device_id id, device_info *info)
{
    char name[1024];
    cl_device_type type;
    cl_uint vendor, units, megahertz;
    cl_ulong memory, buffer;
    cl_bool available, unified;
    if (!ASK(CL_DEVICE_NAME, name) || !ASK(CL_DEVICE_TYPE, type) ||
        !ASK(CL_DEVICE_VENDOR_ID, vendor) || !ASK(CL_DEVICE_MAX_COMPUTE_UNITS, units) ||
        !ASK(CL_DEVICE_MAX_CLOCK_FREQUENCY, megahertz) || !ASK(CL_DEVICE_GLOBAL_MEM_SIZE, memory) ||
        !ASK(CL_DEVICE_MAX_MEM_ALLOC_SIZE, buffer) || !ASK(CL_DEVICE_AVAILABLE, available) ||
        !ASK(CL_DEVICE_HOST_UNIFIED_MEMORY, unified) || !available)
        return false;
    *info = (device_info){
        .kind = type & CL_DEVICE_TYPE_GPU   ? DEVICE_GPU
                : type & CL_DEVICE_TYPE_CPU ? DEVICE_CPU
                                            : DEVICE_ACCELERATOR,
        .vendor = vendor == NVIDIA_ID ? VENDOR_NVIDIA
                  : vendor == AMD_ID  ? VENDOR_AMD
                                      : VENDOR_OTHER,
        .units = (int)units,
        .megahertz = (int)megahertz,
        .memory_bytes = (double)memory,
        .buffer_bytes = (double)buffer,
        .shares_memory = unified,
        .handle = id,
    };
    if (vendor == INTEL_ID && info->kind == DEVICE_GPU) info->sub_group = least_sub_group(cl, id);
    snprintf(info->name, sizeof info->name, "%.*s", DEVICE_NAME_SIZE - 1, name);
    return true;
}

// A card comes before the graphics of a CPU. Two drivers may show the same device, so each has
// sorts of its own.
static void add_device(device_list *list, device_info info, int platform)
{
    info.sort = (2 * (int)info.kind + info.shares_memory) * MOST_PLATFORMS + platform;
    int place = list->count++;
    for (; place > 0 && list->of[place - 1].sort > info.sort; place--)
        list->of[place] = list->of[place - 1];
    list->of[place] = info;
}

static void survey(const opencl_driver *cl, device_list *list)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count, count;
    if (cl->clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) return;
    for (cl_uint p = 0; p < platform_count && p < MOST_PLATFORMS; p++) {
        cl_device_id ids[DEVICE_MOST];
        if (cl->clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, DEVICE_MOST, ids, &count) !=
            CL_SUCCESS)
            continue;
        device_info info;
        for (cl_uint i = 0; i < count && i < DEVICE_MOST && list->count < DEVICE_MOST; i++)
            if (describe(cl, ids[i], &info)) add_device(list, info, (int)p);
    }
    for (int i = 0; i < list->count; i++) {
        device_info *info = &list->of[i];
        info->number = i;
        info->identity = identify(cl, info);
        for (const device_info *other = list->of; other < info; other++) // parts of one card
            info->identity += other->sort == info->sort && other->identity == info->identity;
    }
}

bool device_find_all(device_list *list, halolife_error *reason)
{
    driver_setup saved;
    driver_begin_setup(&saved);
    const char *cause;
    const opencl_driver *cl = driver_load(&cause);
    list->count = 0;
    if (cl) survey(cl, list);
    driver_end_setup(&saved);
    if (!cl)
        return error_invalid(reason, "has no OpenCL driver (%s); install one, or load its module",
                             cause);
    return list->count > 0 ||
           error_invalid(reason,
                         "sees no OpenCL device; ask the batch system for a GPU, or set "
                         "OCL_ICD_VENDORS if its driver has no file in /etc/OpenCL/vendors");
}
