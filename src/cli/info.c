// halolife info: the build, the kernels, where each rank and thread runs, and the devices it sees.
// With an FMU, it describes that instead.
#include "base/mpi/memory.h"
#include "base/mpi/ranks.h"
#include "base/os/cpus.h"
#include "base/text/number.h"
#include "cli/args.h"
#include "cli/cosim/describe.h"
#include "cli/print.h"
#include "cli/team.h"
#include "kernels/kernel.h"
#include "life/board.h"

#include <halolife/version.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#ifdef LIKWID_PERFMON
static const bool has_likwid = true;
#else
static const bool has_likwid = false;
#endif

typedef struct {
    const char *fmu;
    int64_t threads;
    bool json;
} info_settings;

typedef struct {
    host_name host;
    int threads;
    device_list devices;
} rank_info;

typedef char cpu_list[256];

#define OPTION_SETTINGS info_settings

static const cli_option table[] = {
    {"--threads", "T", "Threads per rank, as for run", OPTION_WHOLE(threads, 1, BOARD_MAX_THREADS)},
    {"--json", NULL, "Print one JSON object", OPTION_FLAG(json)},
    {0},
};

static const args_syntax syntax = {
    .name = "halolife info",
    .usage = "[MODEL.fmu]",
    .doc = "Show the build, the kernels that run here, and the CPUs and OpenCL devices of each "
           "rank. With an FMU, show its variables, units and default experiment instead, without "
           "running it.\v"
           "Examples:\n"
           "  mpirun -np 2 halolife info\n"
           "  halolife info Tank.fmu",
    .options = table,
    .operands = {{"MODEL.fmu", OPTION_TEXT(fmu)}},
    .advice = "give one FMU",
};

static json_t *devices_as_json(const device_list *devices)
{
    static const char *const kinds[] = {
        [DEVICE_GPU] = "gpu", [DEVICE_ACCELERATOR] = "accelerator", [DEVICE_CPU] = "cpu"};
    json_t *list = json_array();
    for (const device_info *of = devices->of; of < devices->of + devices->count; of++)
        json_array_append_new(list, json_pack("{si so ss sI}", "number", of->number, "name",
                                              print_name_as_json(of->name), "kind", kinds[of->kind],
                                              "memory_bytes", (json_int_t)of->memory_bytes));
    return list;
}

// Collective. Rank 0 gets a list with an entry for each rank, and the others an empty list. If this
// rank has no device, `lack` says why.
static json_t *gather_placement(const cli_job *job, int threads, cpu_list *cpus,
                                halolife_error *lack)
{
    rank_info info = {.threads = threads};
    ranks_name_host(info.host);
#pragma omp parallel num_threads(threads)
    {
        cpus_list(cpus[omp_get_thread_num()], sizeof(cpu_list));
#pragma omp master
        info.threads = omp_get_num_threads();
    }

    device_find_all(&info.devices, lack);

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
        json_array_append_new(ranks, json_pack("{si ss so so}", "rank", rank, "host", info.host,
                                               "thread_cpus", lists, "devices",
                                               devices_as_json(&info.devices)));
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

static void print_device(json_t *device)
{
    printf("  device %d: %s (%s, %s)\n", (int)json_integer_value(json_object_get(device, "number")),
           json_string_value(json_object_get(device, "name")),
           json_string_value(json_object_get(device, "kind")),
           number_of_bytes(json_number_value(json_object_get(device, "memory_bytes"))).text);
}

static void print_text(const char *mpi, json_t *kernels, json_t *placement, const char *lack)
{
    size_t i, rank;
    json_t *item, *entry;
    printf("halolife " HALOLIFE_VERSION "\nbuild    " HALOLIFE_BUILD
           ", OpenMP %d, %s likwid markers\n"
           "MPI      %s\nkernels ",
           _OPENMP, has_likwid ? "with" : "without", mpi);
    json_array_foreach(kernels, i, item) printf(" %s", json_string_value(item));
    putchar('\n');
    if (*lack) printf("OpenCL   rank 0 %s\n", lack);
    json_array_foreach(placement, rank, entry)
    {
        printf("rank %zu on %s\n", rank, json_string_value(json_object_get(entry, "host")));
        json_array_foreach(json_object_get(entry, "thread_cpus"), i, item)
            printf("  thread %zu on CPUs %s\n", i, json_string_value(item));
        json_array_foreach(json_object_get(entry, "devices"), i, item) print_device(item);
    }
}

static cli_needs needs(int argc, char **argv)
{
    info_settings settings = {0};
    args_parse(&syntax, argc, argv, &settings, NULL, &(halolife_error){HALOLIFE_OK});
    return (cli_needs){.team = team_may_be_several((int)settings.threads)};
}

// Collective. The first rank that was given an FMU, or the number of ranks if none was.
static int find_describer(const cli_job *job, const info_settings *settings)
{
    int rank = settings->fmu ? job->rank : job->ranks;
    ranks_reduce(job->comm, &rank, 1, MPI_INT, MPI_MIN);
    return rank;
}

static int show(const cli_job *job, int argc, char **argv, halolife_error *error)
{
    info_settings settings = {0};
    if (!error_agree(job->comm, args_parse(&syntax, argc, argv, &settings, NULL, error), error))
        return error->status;
    const int describer = find_describer(job, &settings);
    if (describer < job->ranks) {
        const bool ok = job->rank != describer || describe_fmu(settings.fmu, settings.json, error);
        return error_agree(job->comm, ok, error) ? HALOLIFE_OK : (int)error->status;
    }
    cpu_placement cpus = placement_survey(job->node);
    int threads = team_size(job, cpus, (int)settings.threads, BOARD_MAX_THREADS);
    const memory_purpose purpose = {"halolife info", "a higher limit"};
    if (!error_agree(job->comm, memory_check(job->node, 0, threads, purpose, error), error))
        return error->status;
    placement_survey_team(job->node, threads, &cpus);
    team_warn_of_binding(job, cpus, threads);
    free(placement_pin_team(cpus, threads));

    char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(mpi, &length);
    mpi[strcspn(mpi, ",\n")] = '\0';
    for (char *tab; (tab = strchr(mpi, '\t'));) *tab = ' ';

    static cpu_list lists[BOARD_MAX_THREADS]; // static, as it would overflow a small stack
    halolife_error lack = {HALOLIFE_OK};
    json_t *kernels = usable_kernels(job),
           *placement = gather_placement(job, threads, lists, &lack);
    json_t *info =
        json_pack("{ss ss ss sb so so}", "version", HALOLIFE_VERSION, "build", HALOLIFE_BUILD,
                  "mpi", mpi, "likwid", has_likwid, "kernels", kernels, "placement", placement);
    if (settings.json)
        print_json(job, json_incref(info));
    else if (job->rank == 0)
        print_text(mpi, kernels, placement, lack.message);
    json_decref(info);
    return HALOLIFE_OK;
}

const cli_command command_info = {"info", &syntax, needs, show};
