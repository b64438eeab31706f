// OpenCL's library, which is loaded when it is first asked for and then stays.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <sched.h>
#include <signal.h>

// clang-format off
#define OPENCL_CALLS(each) \
    each(clGetPlatformIDs) each(clGetDeviceIDs) each(clGetDeviceInfo) each(clCreateContext) \
    each(clReleaseContext) each(clCreateCommandQueue) each(clReleaseCommandQueue) each(clFlush) \
    each(clFinish) each(clCreateProgramWithSource) each(clBuildProgram) \
    each(clGetProgramBuildInfo) each(clReleaseProgram) each(clCreateKernel) \
    each(clGetKernelInfo) each(clGetKernelWorkGroupInfo) each(clSetKernelArg) \
    each(clReleaseKernel) each(clEnqueueNDRangeKernel) each(clCreateBuffer) \
    each(clReleaseMemObject) each(clEnqueueFillBuffer) each(clEnqueueCopyBuffer) \
    each(clEnqueueReadBuffer) each(clEnqueueWriteBuffer) each(clEnqueueMarkerWithWaitList) \
    each(clEnqueueBarrierWithWaitList) each(clWaitForEvents) each(clGetEventProfilingInfo) \
    each(clGetEventInfo) each(clReleaseEvent)
// clang-format on

typedef struct {
#define OPENCL_POINTER(name) __typeof__(name) *(name);
    OPENCL_CALLS(OPENCL_POINTER)
#undef OPENCL_POINTER
} opencl_driver;

// NULL if it can't be loaded, and `reason` then gets the loader's words.
const opencl_driver *driver_load(const char **reason);

// Such as "CL_OUT_OF_RESOURCES", or NULL for a rare one.
const char *driver_status_name(cl_int status);

// Around the calls in which a driver loads, compiles or starts its threads.
//
// Its compiler may take the signals that stop a job, and they are given back. Its threads inherit
// the caller's CPUs, which meanwhile are all of the rank's: ROCm's threads feed the device, and
// shouldn't share one core with a bound thread that spins in MPI.
enum { DRIVER_SIGNALS = 9 };
typedef struct {
    struct sigaction actions[DRIVER_SIGNALS];
    cpu_set_t cpus[8192 / CPU_SETSIZE];
} driver_setup;

void driver_begin_setup(driver_setup *saved);
void driver_end_setup(const driver_setup *saved);
