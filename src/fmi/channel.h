// The shared memory between an asset's thread and the process that hosts its FMU. The thread writes
// a batch of calls and raises `batches`. The host makes them until one fails, and answers.
// Atomics are sequentially consistent, and each publishes the plain fields listed after it.
#pragma once

#include "fmi/call.h"
#include "sync/event.h"

#include <pthread.h>
#include <stdalign.h>

typedef struct {
    sync_event batches;
    size_t call_count;

    // Rises with each answer and each message, and goes to CHANNEL_CLOSED when the host is gone.
    sync_event updates;
    _Atomic int64_t answered; // the number of batches
    fmi_status status;        // of the last call made
    double reached;
    int cpu; // on which the host answered

    // How many calls of the batch have begun, so that a crash can be named. Read after the answer
    // or the host's end, which order it.
    _Atomic size_t begun;

    pthread_mutex_t message_lock; // among those who send
    _Atomic int64_t messages;     // so far; the host waits until as many are `taken`
    fmi_status message_status;
    char message[FMI_MESSAGE_BYTES];
    sync_event taken;

    // From the keeper, before it closes the channel.
    int wait_status, start_failure; // as from waitpid; an errno

    alignas(CACHE_LINES) unsigned char calls[]; // each followed by its references and values
} fmi_channel;

#define CHANNEL_CLOSED INT64_MAX

// What a call with these values takes of `calls`.
size_t channel_call_bytes(const fmi_values *values);

// Values that are to be got go along too, so one that the FMU doesn't write keeps what it was.
void channel_pack(unsigned char *place, const fmi_call *call);

// The call at `place`, with pointers into the channel. Strings follow their empty pointers.
fmi_call channel_unpack(unsigned char *place);

// Where the values are of a call that has that many references.
unsigned char *channel_values(unsigned char *place, size_t count);

// How one side has fared in its waits. Starts zeroed.
typedef struct {
    int sleeps_due, penalty;
} channel_waiter;

void channel_await(channel_waiter *waiter, sync_event *event, int64_t count);
