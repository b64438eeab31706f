// halolife info: the build, the kernels, and where each rank and thread runs.
#include "base/ranks.h"
#include "cli/args.h"
#include "cli/print.h"
#include "cli/team.h"
#include "kernels/kernel.h"
#include "life/board.h"

#include <halolife/version.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_THREADS = ARGS_FIRST_KEY, KEY_JSON };

#ifdef LIKWID_PERFMON
static const bool has_likwid = true;
#else
static const bool has_likwid = false;
#endif

typedef struct {
    int64_t threads;
    bool json;
} info_settings;

typedef struct {
    host_name host;
    int threads;
} rank_info;

typedef char cpu_list[256];

static bool take(void *settings, int key, const char *name, const char *value,
                 halolife_error *error)
{
    info_settings *info = settings;
    switch (key) {
    case KEY_THREADS: return args_integer(name, value, 1, BOARD_MAX_THREADS, &info->threads, error);
    case KEY_JSON: return info->json = true;
    default: return error_invalid(error, "unexpected argument '%s'", value);
    }
}

static const args_syntax syntax = {
    "halolife info",
    .doc = "Show the build, the kernels that run here, and the CPUs of each rank and thread.",
    .options =
        (const struct argp_option[]){
            {"threads", KEY_THREADS, "T", .doc = "Threads per rank, as for run"},
            {"json", KEY_JSON, .doc = "Print one JSON object"},
            {0},
        },
    .take = take,
};

// A list with an entry for each rank; on ranks other than 0, an empty one.
static json_t *gather_placement(const cli_job *job, int threads, cpu_list *cpus)
{
    rank_info info = {.threads = threads};
    ranks_name_host(info.host);
#pragma omp parallel num_threads(threads)
    {
        placement_list_cpus(cpus[omp_get_thread_num()], sizeof(cpu_list));
#pragma omp master
        info.threads = omp_get_num_threads();
    }

    json_t *ranks = json_array();
    if (job->rank != 0) {
        ranks_send(job->comm, &info, sizeof info, 0, 0);
        ranks_send(job->comm, cpus, info.threads * (int)sizeof(cpu_list), 0, 0);
        return ranks;
    }
    for (int rank = 0; rank < job->ranks; rank++) {
        if (rank > 0) {
            ranks_receive(job->comm, &info, sizeof info, rank, 0);
            ranks_receive(job->comm, cpus, info.threads * (int)sizeof(cpu_list), rank, 0);
        }
        json_t *lists = json_array();
        for (int i = 0; i < info.threads; i++) json_array_append_new(lists, json_string(cpus[i]));
        json_array_append_new(
            ranks, json_pack("{si ss so}", "rank", rank, "host", info.host, "thread_cpus", lists));
    }
    return ranks;
}

static json_t *usable_kernels(const cli_job *job)
{
    json_t *names = json_array();
    int everywhere[KERNEL_KINDS];
    for (int i = 0; i < KERNEL_KINDS; i++) everywhere[i] = kernel_find(kernel_name(i)) != NULL;
    ranks_reduce(job->comm, everywhere, KERNEL_KINDS, MPI_INT, MPI_MIN);
    for (int i = 0; i < KERNEL_KINDS; i++)
        if (everywhere[i]) json_array_append_new(names, json_string(kernel_name(i)));
    return names;
}

static void print_text(const char *mpi, json_t *kernels, json_t *placement)
{
    size_t i, rank;
    json_t *item, *entry;
    printf("halolife " HALOLIFE_VERSION "\nbuild    " HALOLIFE_BUILD
           ", OpenMP %d, %s likwid markers\n"
           "MPI      %s\nkernels ",
           _OPENMP, has_likwid ? "with" : "without", mpi);
    json_array_foreach(kernels, i, item) printf(" %s", json_string_value(item));
    putchar('\n');
    json_array_foreach(placement, rank, entry)
    {
        printf("rank %zu on %s\n", rank, json_string_value(json_object_get(entry, "host")));
        json_array_foreach(json_object_get(entry, "thread_cpus"), i, item)
            printf("  thread %zu on CPUs %s\n", i, json_string_value(item));
    }
}

static cli_needs needs(int argc, char **argv)
{
    info_settings settings = {0};
    args_parse(&syntax, argc, argv, &settings, &(halolife_error){HALOLIFE_OK});
    return (cli_needs){.team = team_may_be_several((int)settings.threads)};
}

static int show(const cli_job *job, int argc, char **argv, halolife_error *error)
{
    info_settings settings = {0};
    if (!error_agree(job->comm, args_parse(&syntax, argc, argv, &settings, error), error))
        return error->status;
    cpu_placement cpus = placement_survey(job->node);
    int threads = team_size(job, cpus, (int)settings.threads);
    placement_survey_team(job->node, threads, &cpus);
    team_warn_of_binding(job, cpus, threads);
    free(placement_pin_team(cpus, threads));

    char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(mpi, &length);
    mpi[strcspn(mpi, ",\n")] = '\0';
    for (char *tab; (tab = strchr(mpi, '\t'));) *tab = ' ';

    static cpu_list lists[BOARD_MAX_THREADS]; // too large for a small stack
    json_t *kernels = usable_kernels(job), *placement = gather_placement(job, threads, lists);
    json_t *info =
        json_pack("{ss ss ss sb so so}", "version", HALOLIFE_VERSION, "build", HALOLIFE_BUILD,
                  "mpi", mpi, "likwid", has_likwid, "kernels", kernels, "placement", placement);
    if (settings.json)
        print_json(job, json_incref(info));
    else if (job->rank == 0)
        print_text(mpi, kernels, placement);
    json_decref(info);
    return HALOLIFE_OK;
}

const cli_command command_info = {"info", &syntax, needs, show};
