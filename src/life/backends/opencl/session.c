#include "life/backends/opencl/session.h"

#include "base/mpi/wait.h"
#include "base/os/wall.h"

#include <stdio.h>
#include <string.h>

// In bytes. NVIDIA's driver is reported to hang or fail on a fill of 2^31.
enum { MOST_AT_ONCE = 1 << 26 };

enum { UNUSED_TAG = 32767 }; // the largest that every MPI has
static const double poll_seconds = 50e-6;

bool session_note(device_session *session, const char *call, cl_int status)
{
    if (!session_ok(session)) return false;
    if (status == CL_SUCCESS) {
        const int state = atomic_load_explicit(&session->report_state, memory_order_acquire);
        return state == REPORT_NONE ||
               error_failed(&session->failure, "%s failed: %s", session->device.label,
                            state == REPORT_WRITTEN ? session->report : "its driver says so");
    }
    char number[32];
    snprintf(number, sizeof number, "error %d", status);
    const char *name = driver_status_name(status);
    const bool full = status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return error_failed(&session->failure, "%s failed: %s gave %s%s", session->device.label, call,
                        name ? name : number,
                        full ? "; another program may be using its memory" : "");
}

static void CL_CALLBACK take_report(const char *text, const void *data, size_t size, void *context)
{
    (void)data, (void)size;
    device_session *session = context;
    int none = REPORT_NONE;
    if (!atomic_compare_exchange_strong(&session->report_state, &none, REPORT_BEGUN)) return;
    snprintf(session->report, sizeof session->report, "%s", text);
    atomic_store_explicit(&session->report_state, REPORT_WRITTEN, memory_order_release);
}

bool session_open(device_session *session, const backend_spec *spec)
{
    const char *reason; // there is none, as the device was found
    *session = (device_session){driver_load(&reason), *spec->device, shape_plan(spec)};
    cl_device_id id = spec->device->info.handle;
    cl_int status;
    session->context = session->cl->clCreateContext(NULL, 1, &id, take_report, session, &status);
    session_note(session, "clCreateContext", status);
    for (int i = 0; i < QUEUES && session_ok(session); i++) {
        session->queues[i] = session->cl->clCreateCommandQueue(
            session->context, id, i == MAIN_QUEUE ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
        session_note(session, "clCreateCommandQueue", status);
    }
    return session_ok(session);
}

void session_close(device_session *session)
{
    const opencl_driver *cl = session->cl;
    for (int i = 0; i < QUEUES; i++) {
        if (!session->queues[i]) continue;
        cl->clFinish(session->queues[i]); // also after a failure: it must not outlast the program
        cl->clReleaseCommandQueue(session->queues[i]);
    }
    for (int i = 0; i < RUNS; i++)
        if (session->kernels[i].handle) cl->clReleaseKernel(session->kernels[i].handle);
    if (session->context) cl->clReleaseContext(session->context);
}

// Most MPIs move a large message only while its sender is in one of their calls. A probe that finds
// nothing moves all of them. Unlike halo_poll, it lets a rank with a hung device be named.
static void move_messages(void)
{
    if (!wait_try_lock_mpi()) return;
    int rank, found;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Iprobe(rank, UNUSED_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    wait_unlock_mpi();
}

// Until the event's command has ended or failed. Its queue must have been flushed. The naps leave
// the core to the driver's threads.
static void poll_event(device_session *session, cl_event event)
{
    cl_int state;
    for (const double since = wall_now();
         session->polls &&
         SESSION_CALL(session, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                      sizeof state, &state, NULL) &&
         state > CL_COMPLETE;) {
        move_messages();
        if (wall_now() - since < poll_seconds)
            sched_yield();
        else
            wall_nap(poll_seconds);
    }
}

// Comes before each blocking call, which then waits only for its own work. A non-blocking read
// wouldn't do instead, since a driver may block in one that goes to pageable memory.
static void poll_queue(device_session *session, session_queue queue)
{
    cl_event reached;
    if (!session->polls || !SESSION_CALL(session, clEnqueueMarkerWithWaitList,
                                         session->queues[queue], 0, NULL, &reached))
        return;
    session_flush(session, queue);
    poll_event(session, reached);
    session->cl->clReleaseEvent(reached);
}

device_buffer session_allocate(device_session *session, int64_t bytes)
{
    if (!session_ok(session)) return (device_buffer){NULL};
    cl_int status;
    const device_buffer buffer = {
        session->cl->clCreateBuffer(session->context, CL_MEM_READ_WRITE, bytes, NULL, &status),
        bytes};
    session_note(session, "clCreateBuffer", status);
    if (status != CL_SUCCESS) return (device_buffer){NULL};
    session->bytes += bytes;
    session->peak_bytes = max64(session->peak_bytes, session->bytes);
    session_clear(session, MAIN_QUEUE, buffer, 0, bytes);
    session_finish(session);
    return buffer;
}

void session_release(device_session *session, device_buffer *buffer)
{
    if (!buffer->handle) return;
    session_finish(session); // or its memory would come free only later
    session->cl->clReleaseMemObject(buffer->handle);
    session->bytes -= buffer->bytes;
    *buffer = (device_buffer){NULL};
}

void session_read(device_session *session, session_queue queue, device_buffer from, int64_t offset,
                  int64_t bytes, void *to)
{
    poll_queue(session, queue);
    if (!SESSION_CALL(session, clEnqueueReadBuffer, session->queues[queue], from.handle, CL_TRUE,
                      offset, bytes, to, 0, NULL, NULL))
        memset(to, 0, bytes);
}

void session_write(device_session *session, session_queue queue, device_buffer to, int64_t offset,
                   int64_t bytes, const void *from)
{
    poll_queue(session, queue);
    SESSION_DO(session, clEnqueueWriteBuffer, session->queues[queue], to.handle, CL_TRUE, offset,
               bytes, from, 0, NULL, NULL);
}

void session_clear(device_session *session, session_queue queue, device_buffer buffer,
                   int64_t offset, int64_t bytes)
{
    const cl_uint zero = 0;
    const size_t pattern = (offset | bytes) % sizeof zero ? 1 : sizeof zero;
    for (int64_t done = 0; done < bytes; done += MOST_AT_ONCE)
        SESSION_DO(session, clEnqueueFillBuffer, session->queues[queue], buffer.handle, &zero,
                   pattern, offset + done, min64(MOST_AT_ONCE, bytes - done), 0, NULL, NULL);
}

void session_copy(device_session *session, device_buffer to, int64_t to_offset, device_buffer from,
                  int64_t from_offset, int64_t bytes)
{
    for (int64_t done = 0; done < bytes; done += MOST_AT_ONCE)
        SESSION_DO(session, clEnqueueCopyBuffer, session->queues[MAIN_QUEUE], from.handle,
                   to.handle, from_offset + done, to_offset + done,
                   min64(MOST_AT_ONCE, bytes - done), 0, NULL, NULL);
}

void session_run(device_session *session, session_queue queue, const session_launch *launch)
{
    if (!session_ok(session)) return;
    cl_kernel kernel = session->kernels[launch->kernel].handle;
    cl_uint index = 0;
    for (; launch->buffers[index]; index++)
        SESSION_DO(session, clSetKernelArg, kernel, index, sizeof(cl_mem), &launch->buffers[index]);
    for (const cl_int *number = launch->numbers; index < session->kernels[launch->kernel].arguments;
         index++, number++)
        SESSION_DO(session, clSetKernelArg, kernel, index, sizeof *number, number);
    const size_t group = session->kernels[launch->kernel].group;
    const size_t work = group * divide_up(max64(launch->work, 1), (int64_t)group);
    SESSION_DO(session, clEnqueueNDRangeKernel, session->queues[queue], kernel, 1, NULL, &work,
               &group, 0, NULL, launch->event);
}

void session_follow(device_session *session, session_queue queue)
{
    const session_queue other = queue == MAIN_QUEUE ? RIM_QUEUE : MAIN_QUEUE;
    cl_event reached;
    if (!SESSION_CALL(session, clEnqueueMarkerWithWaitList, session->queues[other], 0, NULL,
                      &reached))
        return;
    session_flush(session, other); // the standard asks for it, before another queue waits
    SESSION_DO(session, clEnqueueBarrierWithWaitList, session->queues[queue], 1, &reached, NULL);
    session->cl->clReleaseEvent(reached);
}

void session_flush(device_session *session, session_queue queue)
{
    SESSION_DO(session, clFlush, session->queues[queue]);
}

void session_finish(device_session *session)
{
    for (int i = 0; i < QUEUES; i++) {
        poll_queue(session, i);
        SESSION_DO(session, clFinish, session->queues[i]);
    }
}

double session_time(device_session *session, cl_event span[2])
{
    if (!span[0]) return 0;
    const int count = span[1] ? 2 : 1;
    poll_event(session, span[count - 1]);
    cl_ulong start, end;
    const bool timed = SESSION_CALL(session, clWaitForEvents, count, span) &&
                       SESSION_CALL(session, clGetEventProfilingInfo, span[0],
                                    CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) &&
                       SESSION_CALL(session, clGetEventProfilingInfo, span[count - 1],
                                    CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    for (int i = 0; i < count; i++) session->cl->clReleaseEvent(span[i]);
    span[0] = span[1] = NULL;
    return timed && end > start ? 1e-9 * (double)(end - start) : 0;
}
