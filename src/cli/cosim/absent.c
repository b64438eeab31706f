// Replaces command.c and describe.c in a build without libzip and expat, and in SimGrid's.
#include "base/mpi/wait.h"
#include "cli/cosim/describe.h"
#include "cli/cosim/options.h"

static cli_needs needs(int argc, char **argv)
{
    (void)argc, (void)argv;
    return (cli_needs){0};
}

static int refuse(const cli_job *job, int argc, char **argv, halolife_error *error)
{
    (void)job, (void)argc, (void)argv;
    error_set(error, HALOLIFE_INVALID,
              HALOLIFE_SIMULATED ? "cosim can't run on a simulated cluster"
                                 : "this halolife was built without cosim, which needs libzip and "
                                   "expat; install them, and build it again");
    return HALOLIFE_INVALID;
}

const cli_command command_cosim = {"cosim", &cosim_syntax, needs, refuse};

bool describe_fmu(const char *path, bool json, halolife_error *error)
{
    (void)json;
    return error_invalid(error, "can't describe %s: %s", path,
                         HALOLIFE_SIMULATED ? "a simulated cluster reads no FMUs"
                                            : "this halolife was built without libzip and expat");
}
