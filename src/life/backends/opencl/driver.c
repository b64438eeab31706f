#include "life/backends/opencl/driver.h"

#include "base/os/cpus.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// pthread_once orders these before any use.
static opencl_driver driver;
static char failure[256];

static void *find(void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;
    if (!function && !*failure) snprintf(failure, sizeof failure, "%s", dlerror());
    return function;
}

// Slurm puts a task's GPUs into both variables. ROCm applies the second to the GPUs that the first
// has left, which it numbers from 0 again, so a task on GPU 1 would find none.
static void drop_repeated_device_list(void)
{
    const char *first = getenv("ROCR_VISIBLE_DEVICES"), *second = getenv("GPU_DEVICE_ORDINAL");
    if (first && second && strcmp(first, second) == 0) unsetenv("GPU_DEVICE_ORDINAL");
}

static void load(void)
{
    drop_repeated_device_list();
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW);
#define FIND(name) driver.name = find(library, #name);
    OPENCL_CALLS(FIND)
}

const opencl_driver *driver_load(const char **reason)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    *reason = failure;
    return *failure ? NULL : &driver;
}

const char *driver_status_name(cl_int status)
{
#define NAME(status)                                                                               \
    case status: return #status;
    switch (status) {
        NAME(CL_DEVICE_NOT_AVAILABLE)
        NAME(CL_COMPILER_NOT_AVAILABLE)
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE)
        NAME(CL_OUT_OF_RESOURCES)
        NAME(CL_OUT_OF_HOST_MEMORY)
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        NAME(CL_INVALID_DEVICE)
        NAME(CL_INVALID_COMMAND_QUEUE)
        NAME(CL_INVALID_BUFFER_SIZE)
    }
    return NULL;
}

// Not those of a fault: PoCL needs SIGFPE to run its kernels.
static const int signals[DRIVER_SIGNALS] = {SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2,
                                            SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};

void driver_begin_setup(driver_setup *saved)
{
    for (int i = 0; i < DRIVER_SIGNALS; i++) sigaction(signals[i], NULL, &saved->actions[i]);
    sched_getaffinity(0, sizeof saved->cpus, saved->cpus);
    cpus_bind_thread(cpus_of_process());
}

void driver_end_setup(const driver_setup *saved)
{
    for (int i = 0; i < DRIVER_SIGNALS; i++) sigaction(signals[i], &saved->actions[i], NULL);
    sched_setaffinity(0, sizeof saved->cpus, saved->cpus);
}
