// What a rank asks of its keeper, over the socket that is the keeper's standard input.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

// The keeper and the hosts are one program, which the rank writes into its scratch directory. Its
// name doesn't contain "halolife", so that `pkill halolife` leaves the keeper to clean up.
#define HOST_PROGRAM "fmu-host"

enum { HOST_CHANNELS_FD = 3 }; // the memory that has all channels of the rank

typedef struct {
    int number; // of the instance, and the name of its folder
    bool kill;  // kill that host; if false, start it with the fields below
    off_t offset;
    size_t size;
    char platform[32], name[128];
} host_request;
