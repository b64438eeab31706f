// The shared memory between an asset's thread and the host, the process that runs its FMU. The
// thread writes a batch of calls and raises `batches`. The host makes the calls until one fails,
// and answers. Each atomic or event publishes the plain fields after it, which the other side reads
// after loading it. All but `begun` are sequentially consistent.
#pragma once

#include "fmi/call.h"
#include "sync/event.h"

#include <pthread.h>
#include <stdalign.h>

typedef struct {
    sync_event batches;
    size_t call_count;

    // The thread waits on this. It rises with each answer and each log message, and goes to
    // CHANNEL_CLOSED when the host is gone.
    sync_event updates;
    _Atomic int64_t answered; // the number of batches
    fmi_status status;        // of the last call made
    double reached;
    int cpu; // on which the host answered

    // How many calls of the batch have begun, so that a crash can be blamed on one. Relaxed: the
    // thread reads it only after `answered` or CHANNEL_CLOSED, which order it.
    _Atomic size_t begun;

    pthread_mutex_t message_lock; // the FMU may log from several threads
    _Atomic int64_t messages;     // the host waits until `taken` has the same count
    fmi_status message_status;
    char message[FMI_MESSAGE_BYTES];
    sync_event taken;

    // The keeper writes these before it raises `updates` to CHANNEL_CLOSED.
    int wait_status, start_failure; // as from waitpid; an errno

    alignas(CACHE_LINES) unsigned char calls[]; // each followed by its references and values
} fmi_channel;

#define CHANNEL_CLOSED INT64_MAX

// The bytes that a call with these values takes up in `calls`.
size_t channel_call_bytes(const fmi_values *values);

// A getter's values are copied too, so that a value that the FMU doesn't write stays unchanged.
void channel_pack(unsigned char *place, const fmi_call *call);

// The call at `place`, with pointers into the channel. For strings, the values are an array of
// unset pointers, followed by the texts.
fmi_call channel_unpack(unsigned char *place);

// Where the values begin, for the call at `place` with `count` references.
unsigned char *channel_values(unsigned char *place, size_t count);

// The back-off state of one side's waits. Starts zeroed.
typedef struct {
    int sleeps_due, penalty;
} channel_waiter;

void channel_await(channel_waiter *waiter, sync_event *event, int64_t count);
