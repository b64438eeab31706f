// The two roles of the program fmu-host. It links nothing but the C library.
#pragma once

#include "fmi/channel.h"
#include "fmi/host/request.h"

// Starts a host for each request, and reports their ends. When the rank is gone, however it ended,
// it kills all that descends from it and removes the directory.
int keeper_run(const char *directory, const char *rank_pid);

// Makes the calls that come through a channel.
int host_run(fmi_channel *channel, pid_t rank);
