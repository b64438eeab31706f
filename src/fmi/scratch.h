// A private directory under TMPDIR, and the keeper (host/keeper.c): the process that starts this
// rank's hosts, and that removes them and the directory however the rank ends.
#pragma once

#include "base/error.h"
#include "fmi/channel.h"
#include "fmi/host/request.h"

#include <halolife/sync.h>
#include <limits.h>
#include <pthread.h>

// Starts zeroed.
typedef struct {
    char path[PATH_MAX]; // absolute
    pid_t keeper;
    int socket, channels;
    off_t channel_bytes;
    pthread_t watcher;

    // The channels by host number. The store publishes a new one to the load in watch_keeper().
    _Atomic(fmi_channel *) mapped[HALOLIFE_SYNC_MAX_ASSETS];
} scratch_directory;

bool scratch_make(scratch_directory *scratch, halolife_error *error);

// Starts the host for the FMU in the folder `request.number`, with a channel of at least
// `request.size` bytes, which it maps. Numbers must rise. NULL if it fails.
fmi_channel *scratch_start_host(scratch_directory *scratch, host_request request,
                                halolife_error *error);

// From any thread.
void scratch_kill_host(const scratch_directory *scratch, int number);

// Returns once the keeper, the hosts and the directory are gone. Takes one that was never made.
void scratch_remove(scratch_directory *scratch);
