// An instance's log. Reports of errors are held back to become part of the failure's message.
#pragma once

#include "fmi/call.h"

#include <pthread.h>
#include <stdatomic.h>

// A callback for one line of the log, on whichever thread the FMU logs from.
typedef void fmi_listener(const char *instance, const char *line);

typedef struct {
    const char *instance;
    const fmi_description *description;
    fmi_listener *listener;
    pthread_mutex_t lock; // guards `held`
    char held[700];
    atomic_bool holds; // relaxed: only a hint that the lock is worth taking
} fmi_log;

fmi_reporter log_add; // the context is an fmi_log

// After a call that succeeded, passes the held reports to the listener.
void log_release(fmi_log *log);

// After a call that failed, moves the held reports into `cause`, which is empty if there are none.
void log_take(fmi_log *log, char cause[sizeof log->held]);
