// Picks the command, starts MPI for it, and turns its outcome into one message and an exit code.
#include "base/mpi/agree.h"
#include "base/mpi/ranks.h"
#include "base/os/marker.h"
#include "base/os/wall.h"
#include "base/text/nearest.h"
#include "cli/args.h"
#include "cli/launch.h"
#include "cli/print.h"
#include "cli/signals.h"
#include "cli/suggest.h"
#include "cli/watchdog.h"

#include <assert.h>
#include <ctype.h>
#include <halolife/version.h>
#include <omp.h>
#include <string.h>

static const char usage[] =
    "Usage: halolife ROWS COLS GENERATIONS [OPTION...]\n"
    "       halolife COMMAND [OPTION...]\n"
    "Conway's Game of Life and bounded-delay time sync, on MPI ranks and threads.\n\n"
    "Commands:\n"
    "  run       evolve a soup, a pattern or a snapshot\n"
    "  ensemble  run many soups, and find the lifetime and period of each\n"
    "  sync      measure assets that run under a shared clock\n"
    "  cosim     run one FMU, or a scenario of connected ones\n"
    "  info      show the build, the kernels, and the CPUs and devices of each rank;\n"
    "            or the variables of an FMU\n\n"
    "Options:\n"
    "  --help     show this, or after a command, that command's options\n"
    "  --version  show the version\n\n"
    "Examples:\n"
    "  halolife 1000 1000 100\n"
    "  mpirun -np 2 halolife 1e4 1e4 100\n"
    "  halolife run --input acorn.rle --generations 5206 --output acorn.png\n"
    "  halolife ensemble --sizes 20 --seeds 1-1e4 --generations 1e4 --summary -\n"
    "  halolife sync --assets 8 --max-delay 40ms\n"
    "  halolife cosim heating.json --output heating.csv\n\n"
    "The examples' files are installed under share/halolife/examples.\n"
    "halolife-bench runs scaling studies and reports on them: see its --help.\n";

static const cli_command *const commands[] = {&command_run,   &command_ensemble, &command_sync,
                                              &command_cosim, &command_info,     NULL};

typedef struct {
    const char *program;
    const char *word;           // the first argument, or NULL
    const cli_command *command; // NULL if the word is neither a command nor a board size
    int argc;                   // the command's own
    char **argv;
} invocation;

static invocation find_command(int argc, char **argv)
{
    if (argc < 2) return (invocation){NULL};
    const char *word = argv[1];
    for (const cli_command *const *command = commands; *command; command++)
        if (strcmp(word, (*command)->name) == 0)
            return (invocation){argv[0], word, *command, argc - 1, argv + 1};
    bool is_size = isdigit((unsigned char)word[word[0] == '-']);
    return (invocation){argv[0], word, is_size ? &command_run : NULL, argc, argv};
}

static bool has_argument(const invocation *call, const char *word)
{
    for (int i = 1; i < call->argc; i++)
        if (strcmp(call->argv[i], word) == 0) return true;
    return false;
}

// Answers --help or --version, and returns whether the line had either.
static bool show_help(const invocation *call)
{
    const bool version = has_argument(call, "--version");
    if (!version && !has_argument(call, "--help") && !has_argument(call, "-h")) return false;
    if (!launch_is_first()) return true;
    if (version)
        printf("halolife %s\n", halolife_version());
    else if (call->command)
        args_print_help(call->command->syntax);
    else
        fputs(usage, stdout);
    return true;
}

static bool check_command(const invocation *call, halolife_error *error)
{
    if (!call->word)
        return error_invalid(error, "give a command or a board size; see 'halolife --help'");
    if (call->command)
        return call->command != &command_run ||
               suggest_check(call->program, call->command, call->argc, call->argv, error);
    nearest_name nearest = {call->word};
    for (const cli_command *const *command = commands; *command; command++) {
        if (call->word[0] == '-' && has_argument(call, (*command)->name))
            return error_invalid(error, "put the command %s before the options", (*command)->name);
        nearest_consider(&nearest, (*command)->name);
    }
    if (call->word[0] == '-' || suggest_is_file(call->word))
        return suggest_check(call->program, NULL, call->argc, call->argv, error);
    nearest_consider(&nearest, "--help");
    nearest_consider(&nearest, "--version");
    return error_invalid(error, "unknown command '%s'%s, and 'halolife --help' lists all",
                         call->word, nearest_hint(&nearest).text);
}

static int dispatch(const cli_job *job, const invocation *call, halolife_error *error)
{
    if (!error_agree(job->comm, check_command(call, error), error)) return HALOLIFE_INVALID;
    assert(call->command);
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
    const double before_mpi = omp_get_wtime(); // SimGrid's clock starts only with MPI
    const cli_needs needs =
        call->command ? call->command->needs(call->argc, call->argv) : (cli_needs){0};
    signals_arrange(needs.saves);
    cli_job job = launch_start(needs);
    signals_arrange(needs.saves);
    job.started = wall_now() - (omp_get_wtime() - before_mpi);

    int code = HALOLIFE_INVALID;
    watchdog *dog = NULL;
    if (launch_check(&job, error)) {
        dog = watchdog_begin(&job);
        job.node = ranks_of_node(job.comm);
        code = dispatch(&job, call, error);
        MPI_Comm_free(&job.node);
    }
    if (code == HALOLIFE_FAILED || code == HALOLIFE_INVALID)
        print_message(&job, "%s", error->message);
    fflush(stdout);
    ranks_barrier(job.comm); // a launcher may kill rank 0 as soon as another exits with an error
    watchdog_end(dog);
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
