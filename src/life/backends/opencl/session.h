// A rank's connection to its device: queues, buffers and the compiled kernels.
//
// The first failure is kept, and all later calls do nothing but release what they are given. So
// callers go on as if all were well, and what they read is then zero.
#pragma once

#include "life/backends/opencl/driver.h"
#include "life/backends/opencl/shape.h"

#include <stdatomic.h>

enum { REPORT_NONE, REPORT_BEGUN, REPORT_WRITTEN };

// Each queue runs its commands in order, and the two run beside each other.
typedef enum { MAIN_QUEUE, RIM_QUEUE, QUEUES } session_queue;

typedef enum {
    RUN_PASS,
    RUN_COUNTING_PASS,
    RUN_ODD_PASS, // these two begin at an odd generation, and exist only if the rule alternates
    RUN_ODD_COUNTING_PASS,
    RUN_WRAP, // this one and those after it are the same for all rules
    RUN_PACK,
    RUN_UNPACK,
    RUN_SET_RUNS,
    RUN_SURVEY,
    RUNS,
} session_kernel;

typedef struct {
    const opencl_driver *cl;
    device_choice device;
    device_shape shape;
    bool alternates;   // the rule has one table for even generations, and another for odd ones
    double operations; // of its circuit, for a word
    bool polls;        // messages are under way, so each wait for the device also calls MPI
    cl_context context;
    cl_command_queue queues[QUEUES];
    struct {
        cl_kernel handle;
        cl_uint arguments;
        size_t group;
    } kernels[RUNS];
    halolife_error failure;
    // What the driver reports of a command that failed after it was queued, from any thread. The
    // store of REPORT_WRITTEN releases the text to the load in session_note.
    atomic_int report_state;
    char report[256];
    int64_t bytes, peak_bytes; // in buffers
} device_session;

// With no kernels yet. session_close is due either way.
bool session_open(device_session *session, const backend_spec *spec);
void session_close(device_session *session);

static inline bool session_ok(const device_session *session)
{
    return session->failure.status == HALOLIFE_OK;
}

// Keeps a failure, unless there is one already. True if there is none.
bool session_note(device_session *session, const char *call, cl_int status);

// Calls a function of OpenCL that returns its status, if all is well so far.
#define SESSION_CALL(session, function, ...)                                                       \
    (session_ok(session) && session_note(session, #function, (session)->cl->function(__VA_ARGS__)))
#define SESSION_DO(...) (void)SESSION_CALL(__VA_ARGS__)

typedef struct {
    cl_mem handle; // NULL if there is none
    int64_t bytes;
} device_buffer;

// Full of zeros, and with its memory taken up.
device_buffer session_allocate(device_session *session, int64_t bytes);
void session_release(device_session *session, device_buffer *buffer); // takes one that has none

// These two return when the bytes have arrived.
void session_read(device_session *session, session_queue queue, device_buffer from, int64_t offset,
                  int64_t bytes, void *to);
void session_write(device_session *session, session_queue queue, device_buffer to, int64_t offset,
                   int64_t bytes, const void *from);

void session_clear(device_session *session, session_queue queue, device_buffer buffer,
                   int64_t offset, int64_t bytes);
void session_copy(device_session *session, device_buffer to, int64_t to_offset, device_buffer from,
                  int64_t from_offset, int64_t bytes); // on the main queue

typedef struct {
    session_kernel kernel;
    int64_t work;       // items; the kernel must ignore those that round it up to whole groups
    cl_mem buffers[4];  // its first arguments, up to a NULL
    cl_int numbers[16]; // the others
    cl_event *event;    // if not NULL, gets one for session_time
} session_launch;

void session_run(device_session *session, session_queue queue, const session_launch *launch);

// What `queue` gets from now on waits for all that the other has now.
void session_follow(device_session *session, session_queue queue);

// Sends what is queued on its way.
void session_flush(device_session *session, session_queue queue);
void session_finish(device_session *session);

// Waits for two events of a flushed queue, and gives the time from the start of one to the end of
// the other. Releases them and sets them to NULL. The second may be NULL, and so may both.
double session_time(device_session *session, cl_event span[2]);
