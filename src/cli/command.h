// The program's commands. main starts MPI, runs one command, and prints its error once for the job.
#pragma once

#include "base/mpi/ranks.h"

enum { EXIT_CHECKPOINTED = 75 };

typedef struct {
    MPI_Comm comm, node; // all ranks, and the ranks on this rank's node
    int rank, ranks;
    double started;    // wall time at the start of the process, before MPI_Init
    int cpus_per_task; // the CPUs that srun gave this rank, or 0
    bool threaded;     // MPI was started for a team of several threads
} cli_job;

// What main must know about a command before it starts MPI.
typedef struct {
    bool team;           // the OpenMP team may have more than one thread
    bool team_calls_mpi; // with several ranks, any thread of the team may call MPI
    bool helper_thread;  // there is a thread outside the team, which calls no MPI
    bool saves;          // on a signal, the command first writes a checkpoint or its CSV
} cli_needs;

// In both functions, argv[0] is the command's name.
typedef struct {
    const char *name;
    const struct args_syntax *syntax;

    // Calls no MPI. For a bad command line any answer will do, because `run` refuses it.
    cli_needs (*needs)(int argc, char **argv);

    // Collective. Returns the same exit code on all ranks; with 1 or 2, `error` says why.
    int (*run)(const cli_job *job, int argc, char **argv, halolife_error *error);
} cli_command;

extern const cli_command command_run, command_ensemble, command_sync, command_cosim, command_info;
