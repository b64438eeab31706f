#include "fmi/remote.h"

#include "base/os/cpus.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum { SPARE_CALLS = 128 }; // for calls without values, and the many of initialisation

bool remote_open(fmi_remote *remote, scratch_directory *scratch, host_request request,
                 remote_room room, halolife_error *error)
{
    room.calls += SPARE_CALLS;
    room.bytes += SPARE_CALLS * sizeof(fmi_call);
    *remote = (fmi_remote){NULL, scratch, request.number, room, .cpu = -1};
    if (!(remote->calls = malloc(room.calls * sizeof *remote->calls)))
        return error_failed(error, "no memory for the calls to %s", request.name);
    request.size = sizeof(fmi_channel) + room.bytes;
    return (remote->channel = scratch_start_host(scratch, request, error));
}

void remote_close(fmi_remote *remote)
{
    if (remote->channel) munmap(remote->channel, sizeof(fmi_channel) + remote->room.bytes);
    free(remote->calls);
}

bool remote_add(fmi_remote *remote, const fmi_call *call)
{
    remote_room used = remote->used;
    remote_make_room(&used, &call->values);
    if (used.calls > remote->room.calls || used.bytes > remote->room.bytes) return false;
    channel_pack(remote->channel->calls + remote->used.bytes, call);
    remote->calls[remote->used.calls] = *call;
    remote->used = used;
    return true;
}

static void take_message(fmi_remote *remote, fmi_log *log)
{
    fmi_channel *channel = remote->channel;
    const int64_t count = atomic_load(&channel->messages);
    if (count == remote->messages) return;
    char message[sizeof channel->message];
    snprintf(message, sizeof message, "%.*s", (int)sizeof message - 1, channel->message);
    log_add(log, channel->message_status, message);
    event_raise(&channel->taken, remote->messages = count);
}

// False if the host is gone instead.
static bool await_answer(fmi_remote *remote, fmi_log *log)
{
    fmi_channel *channel = remote->channel;
    for (;;) {
        const int64_t updates = event_count(&channel->updates);
        take_message(remote, log);
        if (atomic_load(&channel->answered) == remote->batches) return true;
        if (updates == CHANNEL_CLOSED) return false;
        channel_await(&remote->waiter, &channel->updates, updates + 1);
    }
}

static void copy_back(const fmi_remote *remote, size_t count)
{
    unsigned char *place = remote->channel->calls;
    for (const fmi_call *call = remote->calls; call < remote->calls + count; call++) {
        const fmi_values *all = &call->values;
        if (call->function == CALL_GET)
            memcpy(all->values, channel_values(place, all->count),
                   all->value_count * fmi_types[all->type].size);
        place += channel_call_bytes(all);
    }
}

// The thread and its host never run at the same time, so one CPU serves both. Without pinning, the
// kernel may put two hosts on one CPU, because two polling threads make another look busy.
static void pin_to_host_cpu(fmi_remote *remote)
{
    if (remote->cpu != remote->channel->cpu) cpus_pin_thread(remote->cpu = remote->channel->cpu);
}

remote_outcome remote_send(fmi_remote *remote, fmi_log *log)
{
    fmi_channel *channel = remote->channel;
    const size_t count = channel->call_count = remote->used.calls;
    remote->used = (remote_room){0};
    atomic_store_explicit(&channel->begun, 0, memory_order_relaxed);
    atomic_store(&remote->waiting, true);
    event_raise(&channel->batches, ++remote->batches);
    const bool answered = await_answer(remote, log);
    // If remote_abandon has cleared `waiting` first, the host is being killed, even if it answered.
    const bool gone = !atomic_exchange(&remote->waiting, false) || !answered;
    const size_t begun = atomic_load_explicit(&channel->begun, memory_order_relaxed);
    const fmi_call *last = begun > 0 && begun <= count ? &remote->calls[begun - 1] : NULL;
    if (gone) return (remote_outcome){true, .call = last};
    if (channel->status <= FMI_WARNING) copy_back(remote, count);
    if (remote->oversubscribed) pin_to_host_cpu(remote);
    return (remote_outcome){false, channel->status, channel->reached, last};
}

bool remote_abandon(fmi_remote *remote)
{
    atomic_store(&remote->abandoned, true);
    if (!atomic_exchange(&remote->waiting, false)) return false;
    scratch_kill_host(remote->scratch, remote->number);
    event_raise(&remote->channel->updates, CHANNEL_CLOSED);
    return true;
}

static const char *signal_name(int number)
{
#define NAMED(name) [name] = #name
    static const char *const names[NSIG] = {
        NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP),
        NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),
        NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
        NAMED(SIGXCPU), NAMED(SIGSYS)};
    return number < NSIG && names[number] ? names[number] : "a signal";
}

void remote_describe_end(const fmi_remote *remote, char *text, size_t size)
{
    if (atomic_load(&remote->abandoned)) {
        snprintf(text, size, "stalled for longer than --stall-timeout, and was killed");
        return;
    }
    const int status = remote->channel->wait_status, number = WTERMSIG(status);
    if (remote->channel->start_failure)
        snprintf(text, size, "couldn't start: %s; see ulimit -u and -v",
                 strerror(remote->channel->start_failure));
    else if (WIFEXITED(status))
        snprintf(text, size, "called exit(%d)", WEXITSTATUS(status));
    else
        snprintf(text, size, "%s %s (%s)", number == SIGKILL ? "was killed by" : "crashed with",
                 signal_name(number), strsignal(number));
}
