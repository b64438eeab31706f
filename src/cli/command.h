// The program's commands. main starts MPI for one, prints its error, once, and exits.
#pragma once

#include "base/mpi/ranks.h"

enum { EXIT_CHECKPOINTED = 75 };

typedef struct {
    MPI_Comm comm, node; // of all ranks, and of those on this rank's node
    int rank, ranks;
    double started;    // wall time at the start of the process, before MPI_Init
    int cpus_per_task; // that srun gave this rank, or 0
    bool threaded;     // MPI was told that there may be threads
} cli_job;

// What must be known before MPI starts.
typedef struct {
    bool team;           // the work may have more than one thread
    bool team_calls_mpi; // if there are several ranks
    bool helper_thread;  // that calls no MPI
    bool saves;          // has a checkpoint or rows to write when a signal comes
} cli_needs;

// In both functions, argv[0] is the command's name.
typedef struct {
    const char *name;
    const struct args_syntax *syntax;

    // Calls no MPI. With a bad command line, any answer will do.
    cli_needs (*needs)(int argc, char **argv);

    // Collective. Returns the same exit code on all ranks; with 1 or 2, `error` says why.
    int (*run)(const cli_job *job, int argc, char **argv, halolife_error *error);
} cli_command;

extern const cli_command command_run, command_sync, command_cosim, command_info;
