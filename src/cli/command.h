// The program's commands. main has started MPI; it prints a command's error, once, and exits.
#pragma once

#include "base/error.h"

enum { EXIT_CHECKPOINTED = 75 };

typedef struct {
    MPI_Comm comm;
    int rank, ranks;
    double started; // wall_now at the start of the process, before MPI_Init
} cli_job;

// Each is collective, has argv[0] as its name, and returns the same exit code on all ranks.
// With 1 or 2, `error` says why.
int command_run(const cli_job *job, int argc, char **argv, halolife_error *error);
int command_sync(const cli_job *job, int argc, char **argv, halolife_error *error);
int command_info(const cli_job *job, int argc, char **argv, halolife_error *error);
