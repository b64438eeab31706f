// Picks the command, starts MPI for it, and turns its outcome into one message and an exit code.
#include "base/mpi/agree.h"
#include "base/mpi/ranks.h"
#include "base/os/marker.h"
#include "base/os/wall.h"
#include "cli/args.h"
#include "cli/launch.h"
#include "cli/print.h"
#include "cli/signals.h"
#include "cli/watchdog.h"

#include <ctype.h>
#include <halolife/version.h>
#include <omp.h>
#include <string.h>

static const char usage[] =
    "Usage: halolife ROWS COLS GENERATIONS [OPTION...]\n"
    "       halolife COMMAND [OPTION...]\n"
    "Conway's Game of Life and bounded-delay time sync, on MPI ranks and threads.\n\n"
    "  run    evolve a soup, a pattern or a snapshot\n"
    "  sync   measure assets that run under a shared clock\n"
    "  cosim  run one FMU, or a scenario of connected ones\n"
    "  info   show the build, the kernels, and the CPUs and devices of each rank;\n"
    "         or the variables of an FMU\n\n"
    "'halolife COMMAND --help' lists a command's options.\n";

typedef struct {
    const char *word;           // the first argument, or NULL
    const cli_command *command; // NULL if the word names none
    int argc;                   // the command's own
    char **argv;
} invocation;

static invocation find_command(int argc, char **argv)
{
    static const cli_command *const commands[] = {&command_run, &command_sync, &command_cosim,
                                                  &command_info};
    if (argc < 2) return (invocation){NULL};
    const char *word = argv[1];
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(word, commands[i]->name) == 0)
            return (invocation){word, commands[i], argc - 1, argv + 1};
    bool is_size = isdigit((unsigned char)word[word[0] == '-']);
    return (invocation){word, is_size ? &command_run : NULL, argc, argv};
}

// True if that was all that was asked for.
static bool show_help(const invocation *call)
{
    if (!call->word) return false;
    bool version = strcmp(call->word, "--version") == 0;
    if (!version && !args_ask_for_help(call->command ? call->argc : 2, call->argv)) return false;
    if (!launch_is_first()) return true;
    if (call->command)
        args_print_help(call->command->syntax);
    else if (version)
        printf("halolife %s\n", halolife_version());
    else
        fputs(usage, stdout);
    return true;
}

static bool check_command(const invocation *call, halolife_error *error)
{
    if (!call->word)
        return error_invalid(error, "give a command or a board size; see 'halolife --help'");
    return call->command ||
           error_invalid(error,
                         "unknown command '%s'; begin with run, sync, cosim, info or a board size",
                         call->word);
}

static int dispatch(const cli_job *job, const invocation *call, halolife_error *error)
{
    if (!error_agree(job->comm, check_command(call, error), error)) return HALOLIFE_INVALID;
    const shared_setting command = {"their command", agree_text(call->command->name)};
    if (!agree_on(job->comm, &command, 1, error)) return HALOLIFE_INVALID;

    marker_init();
    int code = call->command->run(job, call->argc, call->argv, error);
    marker_close();
    if (code == HALOLIFE_OK && !error_agree(job->comm, print_flush(error), error))
        return HALOLIFE_FAILED;
    return code;
}

static int run_job(const invocation *call, halolife_error *error)
{
    const double before_mpi = omp_get_wtime(); // a simulation has no time of its own yet
    const cli_needs needs =
        call->command ? call->command->needs(call->argc, call->argv) : (cli_needs){0};
    signals_arrange(needs.saves);
    cli_job job = launch_start(needs);
    signals_arrange(needs.saves);
    job.started = wall_now() - (omp_get_wtime() - before_mpi);

    int code = HALOLIFE_INVALID;
    watchdog *roll = NULL;
    if (launch_check(&job, error)) {
        roll = watchdog_begin(&job);
        job.node = ranks_of_node(job.comm);
        code = dispatch(&job, call, error);
        MPI_Comm_free(&job.node);
    }
    if (code == HALOLIFE_FAILED || code == HALOLIFE_INVALID)
        print_message(&job, "%s", error->message);
    fflush(stdout);
    ranks_barrier(job.comm); // a launcher may kill rank 0 as soon as another exits with an error
    watchdog_end(roll);
    MPI_Finalize();
    return code;
}

int main(int argc, char **argv)
{
    const invocation call = find_command(argc, argv);
    halolife_error error = {HALOLIFE_OK};
    launch_prepare();
    if (!show_help(&call)) return run_job(&call, &error);
    if (print_flush(&error)) return HALOLIFE_OK;
    print_own_message("%s", error.message);
    return HALOLIFE_FAILED;
}
