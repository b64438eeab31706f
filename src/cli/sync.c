#include "cli/command.h"

int command_sync(const cli_job *job, int argc, char **argv, halolife_error *error)
{
    (void)job, (void)argc;
    error_set(error, HALOLIFE_FAILED, "%s is not built yet", argv[0]);
    return HALOLIFE_FAILED;
}
