#include "base/memory.h"

#include "base/environment.h"
#include "base/number.h"
#include "base/ranks.h"
#include "base/wait.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

// What a rank needs besides: the program, MPI, and buffers for files.
static const double RANK_OVERHEAD = 24e6;

typedef struct {
    double bytes;
    const char *source;
} memory_limit;

static void tighten(memory_limit *limit, double bytes, const char *source)
{
    if (bytes < limit->bytes) *limit = (memory_limit){bytes, source};
}

// The number after `label` at the start of a line, or infinity if there is none.
static double read_number(const char *path, const char *label)
{
    double number = INFINITY;
    FILE *file = fopen(path, "r");
    if (!file) return number;
    for (char line[256]; fgets(line, sizeof line, file);) {
        if (strncmp(line, label, strlen(label)) != 0) continue;
        char *start = line + strlen(label), *end;
        double value = strtod(start, &end);
        if (end != start) number = value;
        break;
    }
    fclose(file);
    return number;
}

// The tightest limit on a cgroup and those above it; Slurm sets it on the job, not on the task.
static double cgroup_tree_limit(const char *mount, char *group, const char *file)
{
    double bytes = INFINITY;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%s/%s", mount, group, file);
        bytes = fmin(bytes, read_number(path, ""));
    }
    return bytes;
}

static double cgroup_limit(void)
{
    double bytes = INFINITY;
    FILE *file = fopen("/proc/self/cgroup", "r");
    if (!file) return bytes;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *version1 = strstr(line, ":memory:");
        if (version1)
            bytes = fmin(bytes,
                         cgroup_tree_limit("/sys/fs/cgroup/memory", version1 + strlen(":memory:"),
                                           "memory.limit_in_bytes"));
        else if (strncmp(line, "0::", 3) == 0)
            bytes = fmin(bytes, cgroup_tree_limit("/sys/fs/cgroup", line + 3, "memory.max"));
    }
    fclose(file);
    return bytes;
}

// Slurm's variables are absent or 0 when there is no limit.
static double slurm_number(const char *name)
{
    const int64_t number = environment_number(name, 0);
    return number > 0 ? (double)number : INFINITY;
}

static double available_bytes(void)
{
    return 1024 * read_number("/proc/meminfo", "MemAvailable:");
}

static memory_limit node_limit(void)
{
    const double mebibyte = 1 << 20;
    memory_limit limit = {available_bytes(), "the node has"};
    tighten(&limit, cgroup_limit(), "the job's cgroup allows");
    tighten(&limit, mebibyte * slurm_number("SLURM_MEM_PER_NODE"), "Slurm's --mem allows");
    tighten(&limit,
            mebibyte * slurm_number("SLURM_MEM_PER_CPU") * slurm_number("SLURM_CPUS_ON_NODE"),
            "Slurm's --mem-per-cpu allows");
    return limit;
}

static bool fits(double bytes, const char *where, memory_limit limit, memory_demand demand,
                 halolife_error *error)
{
    return bytes <= limit.bytes ||
           error_invalid(error, "%s needs %s of memory %s, and %s %s; use %s", demand.what,
                         number_of_bytes(bytes).text, where, limit.source,
                         number_of_bytes(limit.bytes).text,
                         demand.remedy ? demand.remedy : "more nodes or a smaller board");
}

static double address_space(double bytes, int threads)
{
    pthread_attr_t defaults;
    size_t stack = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &stack);
    pthread_attr_destroy(&defaults);
    double mapped = 1024 * read_number("/proc/self/status", "VmSize:");
    return bytes + (isfinite(mapped) ? mapped : 0) +
           (double)stack * (threads > 1 ? threads - 1 : 0);
}

static memory_limit address_limit(void)
{
    struct rlimit addresses = {RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &addresses);
    return (memory_limit){(double)addresses.rlim_cur, "ulimit -v allows"};
}

bool memory_check(MPI_Comm node, memory_demand demand, memory_room *room, halolife_error *error)
{
    // Read before the ranks meet, since afterwards the others may take their part of it.
    const memory_limit limit = node_limit();
    room->rank_bytes = demand.bytes + RANK_OVERHEAD;
    room->node_bytes = room->rank_bytes * (1 + demand.absent_ranks);
    ranks_reduce(node, &room->node_bytes, 1, MPI_DOUBLE, MPI_SUM);
    MPI_Comm_size(node, &room->node_ranks);
    room->spare_bytes = MEMORY_USABLE_SHARE * (limit.bytes - room->node_bytes) / room->node_ranks;
    return fits(room->node_bytes, "on one node", limit, demand, error) &&
           fits(address_space(room->rank_bytes + demand.more_addresses, demand.threads),
                "in one rank", address_limit(), demand, error);
}

bool memory_can_take(const memory_room *room, double bytes, double addresses)
{
    return (bytes <= 0 || bytes * room->node_ranks <= MEMORY_USABLE_SHARE * available_bytes()) &&
           address_space(addresses + RANK_OVERHEAD, 1) <= address_limit().bytes;
}

// Unlike getrusage's figure, this one starts afresh at exec, and so is never a launcher's.
double memory_peak(void)
{
    if (HALOLIFE_SIMULATED) return 0; // all ranks are one process
    const double bytes = 1024 * read_number("/proc/self/status", "VmHWM:");
    return isfinite(bytes) ? bytes : 0;
}
