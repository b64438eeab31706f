#include "base/os/memory.h"

#include "base/error.h"
#include "base/os/environment.h"
#include "base/os/threads.h"
#include "base/text/number.h"

#include <limits.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

// What every rank needs for the program, MPI, and buffers for files.
static const double RANK_OVERHEAD = 24e6;
static const double ARENA_BYTES = 64 << 20; // of address space, for each of malloc's arenas

// The size of this thread's latest OpenMP team, whose stacks stay mapped between parallel regions.
static _Thread_local int team_threads = 1;

static const char *const source_words[] = {
    [LIMIT_OF_NODE] = "the node has",
    [LIMIT_OF_CGROUP] = "the job's cgroup allows",
    [LIMIT_OF_SLURM_NODE] = "Slurm's --mem allows",
    [LIMIT_OF_SLURM_CPUS] = "Slurm's --mem-per-cpu allows",
    [LIMIT_OF_ADDRESSES] = "ulimit -v allows",
    [LIMIT_OF_DATA] = "ulimit -d allows",
    [LIMIT_OF_COMMIT] = "strict overcommit (vm.overcommit_memory=2) allows",
};

static void tighten(memory_limit *limit, double bytes, limit_source source)
{
    if (bytes < limit->bytes) *limit = (memory_limit){bytes, 0, source};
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
    memory_limit limit = {available_bytes(), 0, LIMIT_OF_NODE};
    tighten(&limit, cgroup_limit(), LIMIT_OF_CGROUP);
    tighten(&limit, mebibyte * slurm_number("SLURM_MEM_PER_NODE"), LIMIT_OF_SLURM_NODE);
    tighten(&limit,
            mebibyte * slurm_number("SLURM_MEM_PER_CPU") * slurm_number("SLURM_CPUS_ON_NODE"),
            LIMIT_OF_SLURM_CPUS);
    return limit;
}

// What the node's processes may yet map together, or infinity without strict overcommit.
static double commit_left(void)
{
    if (read_number("/proc/sys/vm/overcommit_memory", "") != 2) return INFINITY;
    const double left = read_number("/proc/meminfo", "CommitLimit:") -
                        read_number("/proc/meminfo", "Committed_AS:");
    const double reserves = read_number("/proc/sys/vm/admin_reserve_kbytes", "") +
                            read_number("/proc/sys/vm/user_reserve_kbytes", "");
    return isfinite(left) ? 1024 * fmax(0, left - (isfinite(reserves) ? reserves : 0)) : INFINITY;
}

// `field` is what /proc/self/status calls the bytes that count against it.
static memory_limit rank_limit(int resource, const char *field, limit_source source)
{
    struct rlimit limit = {RLIM_INFINITY};
    getrlimit(resource, &limit);
    if (limit.rlim_cur == RLIM_INFINITY) return (memory_limit){INFINITY, 0, source};
    const double used = 1024 * read_number("/proc/self/status", field);
    return (memory_limit){(double)limit.rlim_cur, isfinite(used) ? used : 0, source};
}

static double left_of(memory_limit limit)
{
    return limit.bytes - limit.used;
}

static memory_limit address_limit(void)
{
    return rank_limit(RLIMIT_AS, "VmSize:", LIMIT_OF_ADDRESSES);
}

// The tighter of the two limits on what this rank maps.
static memory_limit mapping_limit(void)
{
    const memory_limit all = address_limit();
    const memory_limit data = rank_limit(RLIMIT_DATA, "VmData:", LIMIT_OF_DATA);
    return left_of(data) < left_of(all) ? data : all;
}

memory_limits memory_survey(void)
{
    return (memory_limits){node_limit(),
                           {commit_left(), 0, LIMIT_OF_COMMIT},
                           mapping_limit(),
                           left_of(address_limit()),
                           threads_openmp_stack_bytes(),
                           team_threads};
}

memory_need memory_need_of(const memory_limits *limits, double bytes, int threads)
{
    return (memory_need){1, bytes, 0, fmax(0, threads - limits->team) * limits->stack_bytes,
                         threads};
}

static double sum_of(memory_need need)
{
    return need.ranks * RANK_OVERHEAD + need.bytes + need.more_addresses + need.stacks;
}

// Each arena is first mapped at twice its size.
static double arenas_that_fit(double addresses)
{
    return floor(fmax(0, addresses) / 2 / ARENA_BYTES);
}

static void limit_arenas(int threads, double to_be_mapped)
{
    const double arenas = arenas_that_fit(left_of(address_limit()) - to_be_mapped);
    if (arenas < threads) mallopt(M_ARENA_MAX, 1 + (int)arenas);
}

void memory_reserve(const memory_room *room)
{
    limit_arenas(room->threads, room->to_be_mapped);
}

// The threads are to blame if all else fits without them, or if they don't fit even alone.
static bool stacks_fit(memory_need need, const char *where, memory_limit limit, bool assets,
                       halolife_error *error)
{
    double left = left_of(limit) - need.ranks * RANK_OVERHEAD;
    if (need.bytes <= left) left -= need.bytes;
    return left < 0 || need.stacks <= left ||
           error_invalid(error,
                         "%.0f %s %s of memory for their stacks %s, and %s %s, which leaves them "
                         "%s; use %s",
                         need.threads, assets ? "assets' threads need" : "threads need",
                         number_of_bytes(need.stacks).text, where, source_words[limit.source],
                         number_of_bytes(limit.bytes).text, number_of_bytes(left).text,
                         assets ? "fewer assets there, or a higher limit"
                                : "fewer threads, or a smaller OMP_STACKSIZE");
}

static bool fits(memory_need need, const char *where, memory_limit limit, memory_purpose purpose,
                 halolife_error *error)
{
    double bytes = limit.used + sum_of(need);
    if (bytes <= limit.bytes) return true;
    // The caller can do without more_addresses, so the message counts them only if the rest fits.
    if (bytes - need.more_addresses > limit.bytes) bytes -= need.more_addresses;
    return error_invalid(error, "%s needs %s of memory %s, and %s %s; use %s", purpose.what,
                         number_of_bytes(bytes).text, where, source_words[limit.source],
                         number_of_bytes(limit.bytes).text, purpose.remedy);
}

bool memory_fits(const memory_limits *limits, memory_need own, memory_need node,
                 memory_purpose purpose, memory_room *room, halolife_error *error)
{
    const memory_need in_use = {node.ranks, node.bytes};
    const double arenas = fmin(arenas_that_fit(limits->addresses_left - sum_of(own)), own.threads);
    *room = (memory_room){
        .rank_bytes = RANK_OVERHEAD + own.bytes,
        .node_bytes = sum_of(in_use),
        .spare_bytes = MEMORY_USABLE_SHARE * (limits->resident.bytes - sum_of(in_use)) / node.ranks,
        .spare_addresses = fmin(left_of(limits->mapped) - sum_of(own) - arenas * ARENA_BYTES,
                                (limits->commit.bytes - sum_of(node)) / node.ranks),
        .to_be_mapped = sum_of(own),
        .node_ranks = (int)node.ranks,
        .threads = (int)own.threads,
    };
    const char *in_rank = "in one rank", *on_node = "on one node";
    return stacks_fit(own, in_rank, limits->mapped, purpose.assets, error) &&
           stacks_fit(node, on_node, limits->commit, purpose.assets, error) &&
           fits(in_use, on_node, limits->resident, purpose, error) &&
           fits(own, in_rank, limits->mapped, purpose, error) &&
           fits(node, on_node, limits->commit, purpose, error);
}

static bool can_map(double addresses, int node_ranks)
{
    return addresses <= left_of(mapping_limit()) && addresses * node_ranks <= commit_left();
}

bool memory_admit_team(int threads, int node_ranks)
{
    // The rank's need isn't known yet, so the arenas leave nearly all of the address space free.
    const memory_limits limits = memory_survey();
    if (threads_allocate_at_start() && isfinite(limits.addresses_left))
        limit_arenas(threads, 0.97 * limits.addresses_left);
    if (!can_map(sum_of(memory_need_of(&limits, 0, threads)), node_ranks)) return false;
    team_threads = threads;
    return true;
}

bool memory_can_take(const memory_room *room, double bytes, double addresses)
{
    if ((bytes > 0 && bytes * room->node_ranks > MEMORY_USABLE_SHARE * available_bytes()) ||
        !can_map(RANK_OVERHEAD + addresses, room->node_ranks))
        return false;
    limit_arenas(room->threads, RANK_OVERHEAD + addresses);
    return true;
}

// Unlike getrusage's figure, VmHWM is reset by exec, so it never shows the launcher's memory.
double memory_peak(void)
{
    const double bytes = 1024 * read_number("/proc/self/status", "VmHWM:");
    return isfinite(bytes) ? bytes : 0;
}
