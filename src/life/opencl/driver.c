#include "life/opencl/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

// pthread_once orders these before any use.
static opencl_driver driver;
static char failure[256];

static void *find(void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;
    if (!function && !*failure) snprintf(failure, sizeof failure, "%s", dlerror());
    return function;
}

static void load(void)
{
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

void driver_save_signals(driver_signals *saved)
{
    for (int i = 0; i < DRIVER_SIGNALS; i++) sigaction(signals[i], NULL, &saved->actions[i]);
}

void driver_restore_signals(const driver_signals *saved)
{
    for (int i = 0; i < DRIVER_SIGNALS; i++) sigaction(signals[i], &saved->actions[i], NULL);
}
