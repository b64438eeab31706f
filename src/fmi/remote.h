// A rank's end of the channel to a host: it sends calls in batches, and waits for their outcome.
#pragma once

#include "fmi/log.h"
#include "fmi/scratch.h"

// What a batch may hold. A call that doesn't fit any more goes in the next.
typedef struct {
    size_t calls, bytes;
} remote_room;

static inline void remote_make_room(remote_room *room, const fmi_values *values)
{
    room->calls++;
    room->bytes += channel_call_bytes(values);
}

typedef struct {
    fmi_channel *channel;
    const scratch_directory *scratch;
    int number;
    remote_room room, used;
    fmi_call *calls; // our own copies, as the FMU could overwrite those in the channel
    int64_t batches, messages;
    channel_waiter waiter;
    bool oversubscribed; // for the caller to set: the hosts and their threads outnumber the CPUs
    int cpu;             // to which the thread is tied, or -1

    // remote_send sets `waiting`, and then it and remote_abandon race to clear it with an exchange.
    // remote_abandon stores `abandoned` before its exchange, so a sender that loses sees it.
    atomic_bool waiting, abandoned;
} fmi_remote;

// Starts a host for the FMU in the folder `request.number`. remote_close must follow either way.
bool remote_open(fmi_remote *remote, scratch_directory *scratch, host_request request,
                 remote_room room, halolife_error *error);
void remote_close(fmi_remote *remote); // takes one that was only zeroed

// False, and nothing is added, if the batch is full.
bool remote_add(fmi_remote *remote, const fmi_call *call);

typedef struct {
    bool gone;         // the host has ended, and `status` means nothing
    fmi_status status; // of the last call that began
    double reached;
    const fmi_call *call; // that call, or NULL if none did; valid until the next is added
} remote_outcome;

// Sends the batch to the host, waits for the answer, and copies back the values of getters.
remote_outcome remote_send(fmi_remote *remote, fmi_log *log);

// From any thread. Kills the host, and ends the wait for it. False if there is no such wait.
bool remote_abandon(fmi_remote *remote);

// How a host that is gone has ended, such as "crashed with SIGSEGV (Segmentation fault)".
void remote_describe_end(const fmi_remote *remote, char *text, size_t size);
