// Starts MPI, picks the command, and turns its outcome into one message and an exit code.
#include "base/marker.h"
#include "base/ranks.h"
#include "base/wall.h"
#include "cli/launch.h"
#include "cli/print.h"
#include "cli/run_signals.h"

#include <ctype.h>
#include <errno.h>
#include <halolife/version.h>
#include <omp.h>
#include <signal.h>
#include <string.h>

static const char usage[] =
    "Usage: halolife ROWS COLS GENERATIONS [OPTION...]\n"
    "       halolife COMMAND [OPTION...]\n"
    "Conway's Game of Life and bounded-delay time sync, on MPI ranks and threads.\n\n"
    "  run    evolve a soup, a pattern or a snapshot\n"
    "  sync   measure assets that run under a shared clock\n"
    "  info   show the build, the kernels and the CPUs of each rank and thread\n\n"
    "'halolife COMMAND --help' lists a command's options.\n";

static int dispatch(const cli_job *job, int argc, char **argv, halolife_error *error)
{
    const char *word = argc > 1 ? argv[1] : "";
    if (strcmp(word, "run") == 0) return command_run(job, argc - 1, argv + 1, error);
    if (strcmp(word, "sync") == 0) return command_sync(job, argc - 1, argv + 1, error);
    if (strcmp(word, "info") == 0) return command_info(job, argc - 1, argv + 1, error);
    if (isdigit((unsigned char)word[word[0] == '-'])) return command_run(job, argc, argv, error);

    bool version = strcmp(word, "--version") == 0;
    if (version || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        if (job->rank == 0) fputs(version ? "halolife " HALOLIFE_VERSION "\n" : usage, stdout);
        return HALOLIFE_OK;
    }
    if (argc > 1)
        error_set(error, HALOLIFE_INVALID,
                  "unknown command '%s'; begin with run, sync, info or a board size", word);
    else
        error_set(error, HALOLIFE_INVALID, "give a command or a board size; see 'halolife --help'");
    return HALOLIFE_INVALID;
}

int main(int argc, char **argv)
{
    double before_mpi = omp_get_wtime(); // a simulation has no time of its own yet
    run_signals_catch(argc, argv);
    signal(SIGXFSZ, SIG_IGN); // a write past `ulimit -f` then fails like any other
    launch_prepare();
    int thread_level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &thread_level);
    cli_job job = {.comm = MPI_COMM_WORLD, .started = wall_now() - (omp_get_wtime() - before_mpi)};
    MPI_Comm_rank(job.comm, &job.rank);
    MPI_Comm_size(job.comm, &job.ranks);

    marker_init();
    halolife_error error = {HALOLIFE_OK};
    int code = launch_check(&job, &error) ? dispatch(&job, argc, argv, &error) : HALOLIFE_INVALID;
    marker_close();

    if (code == HALOLIFE_OK) {
        bool printed = (fflush(stdout) == 0 && !ferror(stdout)) ||
                       error_failed(&error, "can't write standard output: %s", strerror(errno));
        if (!error_agree(job.comm, printed, &error)) code = HALOLIFE_FAILED;
    }
    if (code == HALOLIFE_FAILED || code == HALOLIFE_INVALID)
        print_message(&job, "%s", error.message);
    fflush(stdout);
    ranks_meet(job.comm); // a launcher may kill rank 0 as soon as another exits with an error
    MPI_Finalize();
    return code;
}
