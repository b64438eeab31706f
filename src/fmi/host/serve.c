// A host: the process that runs one FMU instance.
#include "fmi/host/host.h"

#include "base/os/pool.h"
#include "base/os/threads.h"
#include "fmi/component.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LEAST_STACK_BYTES = 64 << 20, MOST_STACK_BYTES = 1 << 30, GUARD_BYTES = 1 << 20 };

static pid_t own_pid, rank_pid;

// Slurm signals every process of a job, but the rank has to end its FMUs in order, so a host
// forwards such signals. One that the FMU sends to itself or its fork has its usual effect.
static void pass_to_rank(int number, siginfo_t *sender, void *unused)
{
    (void)unused;
    if (getpid() == own_pid && sender->si_pid != own_pid) {
        kill(rank_pid, number);
    } else {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void arrange_signals(void)
{
    const struct sigaction action = {.sa_sigaction = pass_to_rank,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1};
    for (size_t i = 0; i < sizeof stops / sizeof *stops; i++) sigaction(stops[i], &action, NULL);
    signal(SIGTTOU, SIG_IGN); // a terminal takes our process group for a background job

    // The main thread blocks all signals, as the keeper does, so this thread gets them.
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
}

// An FMU may fork, and log from both processes.
static void make_message_lock(fmi_channel *channel)
{
    pthread_mutexattr_t shared;
    pthread_mutexattr_init(&shared);
    pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&channel->message_lock, &shared);
}

// The rank reads messages only during a call. If the FMU logs between calls, it waits here.
static void send_message(void *context, fmi_status status, const char *message)
{
    fmi_channel *channel = context;
    if (pthread_mutex_lock(&channel->message_lock) == EOWNERDEAD)
        pthread_mutex_consistent(&channel->message_lock);
    channel->message_status = status;
    snprintf(channel->message, sizeof channel->message, "%s", message);
    const int64_t count = atomic_fetch_add(&channel->messages, 1) + 1;
    event_count_up(&channel->updates);
    event_await(&channel->taken, count, true);
    pthread_mutex_unlock(&channel->message_lock);
}

// The copies last as long as the process, as some FMUs keep the pointers.
static bool copy_strings(const fmi_values *all)
{
    static memory_pool copies;
    char **strings = all->values;
    const char *text = (const char *)(strings + all->value_count);
    for (size_t i = 0; i < all->value_count; i++, text += strlen(text) + 1)
        if (!(strings[i] = pool_copy(&copies, text, strlen(text) + 1, &(halolife_error){0})))
            return false;
    return true;
}

static fmi_status make_calls(fmi_channel *channel, fmi_component *instance)
{
    fmi_status status = FMI_OK;
    unsigned char *place = channel->calls;
    for (size_t i = 0; i < channel->call_count && status <= FMI_WARNING; i++) {
        const fmi_call call = channel_unpack(place);
        if (call.values.type == FMI_STRING && !copy_strings(&call.values)) return FMI_FATAL;
        place += channel_call_bytes(&call.values);
        atomic_store_explicit(&channel->begun, i + 1, memory_order_relaxed);
        if (call.function == CALL_EXIT) exit(EXIT_SUCCESS);
        status = component_call(instance, &call, &channel->reached);
    }
    return status;
}

static void *serve(void *argument)
{
    fmi_channel *channel = argument;
    static fmi_component instance = {send_message};
    instance.context = channel;
    arrange_signals();
    make_message_lock(channel);
    channel_waiter waiter = {0};
    for (int64_t batch = 1;; batch++) {
        channel_await(&waiter, &channel->batches, batch);
        channel->status = make_calls(channel, &instance);
        if (getpid() != own_pid) _exit(EXIT_SUCCESS);    // the FMU forked, and its child returned
        if (channel->status > FMI_WARNING) fflush(NULL); // the host may be killed next
        channel->cpu = sched_getcpu();
        atomic_store(&channel->answered, batch);
        event_count_up(&channel->updates);
    }
    return NULL;
}

// The FMU gets a new thread, as real FMUs overrun the ulimit -s that binds the main thread.
int host_run(fmi_channel *channel, pid_t rank)
{
    const pid_t keeper = getppid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != keeper || kill(rank, 0) != 0) return EXIT_FAILURE;
    own_pid = getpid();
    rank_pid = rank;
    setlinebuf(stdout); // what an FMU prints just before a crash matters most
    threads_raise_default_stack();

    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    pthread_attr_t large;
    pthread_attr_init(&large);
    pthread_attr_setguardsize(&large, GUARD_BYTES);
    pthread_attr_setstacksize(&large, limit.rlim_cur < LEAST_STACK_BYTES  ? LEAST_STACK_BYTES
                                      : limit.rlim_cur < MOST_STACK_BYTES ? limit.rlim_cur
                                                                          : MOST_STACK_BYTES);
    pthread_t thread;
    int failure = pthread_create(&thread, &large, serve, channel);
    if (failure) failure = pthread_create(&thread, NULL, serve, channel); // as under ulimit -v
    if (failure)
        channel->start_failure = failure;
    else
        pthread_join(thread, NULL);
    return EXIT_FAILURE;
}
