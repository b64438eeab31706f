// The two roles of the program fmu-host. It links nothing but the C library.
#pragma once

#include "fmi/channel.h"
#include "fmi/host/request.h"

// The keeper starts a host for each request, and reports each host's end. When the rank is gone,
// however it ended, the keeper kills all its own descendants and removes the directory.
int keeper_run(const char *directory, const char *rank_pid);

// A host makes the calls that come through its channel.
int host_run(fmi_channel *channel, pid_t rank);
