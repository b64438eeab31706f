// DIRECTORY/fmu-host RANK_PID is the keeper, and fmu-host NAME RANK_PID OFFSET SIZE a host.
#include "fmi/host/host.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc == 2) {
        char program[PATH_MAX];
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is the path by which we were started
        snprintf(program, sizeof program, "%s", (const char *)getauxval(AT_EXECFN));
        return keeper_run(dirname(program), argv[1]);
    }
    if (argc != 5) return EXIT_FAILURE;
    fmi_channel *channel = mmap(NULL, strtoull(argv[4], NULL, 10), PROT_READ | PROT_WRITE,
                                MAP_SHARED, HOST_CHANNELS_FD, strtoll(argv[3], NULL, 10));
    close(HOST_CHANNELS_FD); // the other channels are then out of reach
    if (channel == MAP_FAILED) return EXIT_FAILURE;
    return host_run(channel, (pid_t)strtol(argv[2], NULL, 10));
}
