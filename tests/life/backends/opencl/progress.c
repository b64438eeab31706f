// Rank 0 sends a large message, and then waits for its device in each way that a session has. The
// device stands still until rank 1 has the message, which it tells through the file "received".
#include "base/os/wall.h"
#include "life/backends/opencl/step.h"
#include "life/device_choose.h"
#include "tests/sync/check.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

enum { READ, WRITE, FINISH, TIME, WAYS };
enum { WORDS = 1 << 19 };

#define OPENCL(function)                                                                           \
    ((__typeof__(function) *)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #function))

static void *release_device(void *event)
{
    for (const double deadline = wall_now() + 30; unlink("received") != 0; wall_nap(1e-3))
        CHECK(wall_now() < deadline);
    CHECK(OPENCL(clSetUserEventStatus)(event, CL_COMPLETE) == CL_SUCCESS);
    return NULL;
}

static void wait_for_device(device_session *session, device_buffer buffer, int way)
{
    cl_event hold = OPENCL(clCreateUserEvent)(session->context, NULL), span[2] = {NULL};
    SESSION_DO(session, clEnqueueBarrierWithWaitList, session->queues[MAIN_QUEUE], 1, &hold, span);
    session_flush(session, MAIN_QUEUE);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, release_device, hold) == 0);
    int word = 0;
    if (way == READ) session_read(session, MAIN_QUEUE, buffer, 0, sizeof word, &word);
    if (way == WRITE) session_write(session, MAIN_QUEUE, buffer, 0, sizeof word, &word);
    if (way == FINISH) session_finish(session);
    session_time(session, span);
    pthread_join(thread, NULL);
    CHECK(session_ok(session));
}

static void poll_nothing(void *context)
{
    (void)context;
}

int main(int argc, char **argv)
{
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    // A receiver can't fetch scattered words by itself, even on the same node.
    static int words[2 * WORDS];
    MPI_Datatype scattered;
    MPI_Type_vector(WORDS, 1, 2, MPI_INT, &scattered);
    MPI_Type_commit(&scattered);

    device_choice device;
    device_session session;
    CHECK(device_choose(MPI_COMM_SELF, rank, DEVICE_IN_TURN, &device, &(halolife_error){0}));
    CHECK(session_open(&session, &(backend_spec){.cols = 64, .depth = 1, .device = &device}));
    device_buffer buffer = session_allocate(&session, sizeof(int));
    // An empty step, of a strip that has a neighbour in another rank.
    const strip_step step = {.poll = poll_nothing};
    step_begin(&(device_stepper){&session}, &(device_strip){0}, &step, NULL);
    for (int way = 0; way < WAYS; way++) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0) {
            MPI_Request request;
            MPI_Isend(words, 1, scattered, 1, 0, MPI_COMM_WORLD, &request);
            wait_for_device(&session, buffer, way);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        } else {
            MPI_Recv(words, 1, scattered, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            FILE *sign = fopen("received", "w");
            CHECK(sign && fclose(sign) == 0);
        }
    }
    session_release(&session, &buffer);
    session_close(&session);
    MPI_Type_free(&scattered);
    MPI_Finalize();
}
