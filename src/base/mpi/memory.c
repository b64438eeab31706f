#include "base/mpi/memory.h"

#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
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

// What a rank needs besides: the program, MPI, and buffers for files.
static const double RANK_OVERHEAD = 24e6;
static const double ARENA_BYTES = 64 << 20; // of addresses

typedef struct {
    double bytes;
    const char *source;
    double used; // of it already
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
static memory_limit rank_limit(int resource, const char *field, const char *source)
{
    struct rlimit limit = {RLIM_INFINITY};
    getrlimit(resource, &limit);
    if (limit.rlim_cur == RLIM_INFINITY) return (memory_limit){INFINITY, source};
    const double used = 1024 * read_number("/proc/self/status", field);
    return (memory_limit){(double)limit.rlim_cur, source, isfinite(used) ? used : 0};
}

static double left_of(memory_limit limit)
{
    return limit.bytes - limit.used;
}

static memory_limit address_limit(void)
{
    return rank_limit(RLIMIT_AS, "VmSize:", "ulimit -v allows");
}

// The tighter of the two limits on what this rank maps.
static memory_limit mapping_limit(void)
{
    const memory_limit all = address_limit();
    const memory_limit data = rank_limit(RLIMIT_DATA, "VmData:", "ulimit -d allows");
    return left_of(data) < left_of(all) ? data : all;
}

// malloc gives each thread an arena for as long as ulimit -v lets it, whatever else is yet to be
// mapped. This has the threads share as many as fit beside that. Returns the most that they take.
static double limit_arenas(int threads, double to_be_mapped)
{
    const double spare = fmax(0, left_of(address_limit()) - to_be_mapped);
    const double arenas = floor(spare / 2 / ARENA_BYTES); // each is first mapped at twice its size
    if (arenas < threads) mallopt(M_ARENA_MAX, 1 + (int)arenas);
    return ARENA_BYTES * fmin(arenas, threads);
}

// What is asked of a limit, by one rank or by a node's.
typedef struct {
    double overhead, bytes, more_addresses, stacks, threads;
} memory_need;

static double sum_of(memory_need need)
{
    return need.overhead + need.bytes + need.more_addresses + need.stacks;
}

static double stacks_to_map(int threads, bool of_assets)
{
    // The assets have a supervisor, and OpenMP's first thread is the caller.
    return of_assets ? (threads + 1) * threads_default_stack_bytes()
                     : fmax(0, threads - threads_in_team()) * threads_openmp_stack_bytes();
}

// The threads are to blame if all else fits without them, or if they don't fit even alone.
static bool stacks_fit(memory_need need, const char *where, memory_limit limit,
                       memory_demand demand, halolife_error *error)
{
    double left = left_of(limit) - need.overhead;
    if (need.bytes <= left) left -= need.bytes;
    return left < 0 || need.stacks <= left ||
           error_invalid(error,
                         "%.0f %s %s of memory for their stacks %s, and %s %s, which leaves them "
                         "%s; use %s",
                         need.threads, demand.assets ? "assets' threads need" : "threads need",
                         number_of_bytes(need.stacks).text, where, limit.source,
                         number_of_bytes(limit.bytes).text, number_of_bytes(left).text,
                         demand.assets ? "fewer assets there, or a higher limit"
                                       : "fewer threads, or a smaller OMP_STACKSIZE");
}

static bool fits(memory_need need, const char *where, memory_limit limit, memory_demand demand,
                 halolife_error *error)
{
    double bytes = limit.used + sum_of(need);
    if (bytes <= limit.bytes) return true;
    // A caller can do without the further addresses, so a refusal names them only as its cause.
    if (bytes - need.more_addresses > limit.bytes) bytes -= need.more_addresses;
    return error_invalid(error, "%s needs %s of memory %s, and %s %s; use %s", demand.what,
                         number_of_bytes(bytes).text, where, limit.source,
                         number_of_bytes(limit.bytes).text,
                         demand.remedy ? demand.remedy : "more nodes or a smaller board");
}

bool memory_check(MPI_Comm node, memory_demand demand, memory_room *room, halolife_error *error)
{
    // Read before the ranks meet, since afterwards the others may take their part of it.
    const memory_limit resident = node_limit(), mapping = mapping_limit();
    const memory_limit commit = {commit_left(),
                                 "strict overcommit (vm.overcommit_memory=2) allows"};
    const memory_need own = {RANK_OVERHEAD, demand.bytes, demand.more_addresses,
                             stacks_to_map(demand.threads, demand.assets), demand.threads};
    int node_ranks;
    MPI_Comm_size(node, &node_ranks);
    const double sharers = node_ranks * (1.0 + demand.absent_ranks);
    const double bytes = own.bytes - demand.node_wide_bytes * (1 - 1 / sharers);
    double sums[] = {own.overhead, bytes, own.more_addresses, own.stacks, own.threads};
    enum { SUMS = sizeof sums / sizeof *sums };
    for (int i = 0; i < SUMS; i++) sums[i] *= 1 + demand.absent_ranks;
    ranks_reduce(node, sums, SUMS, MPI_DOUBLE, MPI_SUM);
    const memory_need all = {sums[0], sums[1], sums[2], sums[3], sums[4]};

    *room = (memory_room){own.overhead + own.bytes, all.overhead + all.bytes,
                          .node_ranks = node_ranks, .threads = demand.threads};
    room->spare_bytes =
        MEMORY_USABLE_SHARE * (resident.bytes - room->node_bytes) / room->node_ranks;
    const char *in_rank = "in one rank", *on_node = "on one node";
    if (!stacks_fit(own, in_rank, mapping, demand, error) ||
        !stacks_fit(all, on_node, commit, demand, error) ||
        !fits((memory_need){all.overhead, all.bytes}, on_node, resident, demand, error) ||
        !fits(own, in_rank, mapping, demand, error) || !fits(all, on_node, commit, demand, error))
        return false;
    room->spare_addresses =
        fmin(left_of(mapping) - sum_of(own) - limit_arenas(demand.threads, sum_of(own)),
             (commit.bytes - sum_of(all)) / room->node_ranks);
    return true;
}

static bool can_map(double addresses, int node_ranks)
{
    return addresses <= left_of(mapping_limit()) && addresses * node_ranks <= commit_left();
}

bool memory_can_start_team(int threads, int node_ranks)
{
    // What the rank will need isn't known yet, so it may be nearly all.
    const double left = left_of(address_limit());
    if (threads_allocate_at_start() && isfinite(left)) limit_arenas(threads, 0.97 * left);
    return can_map(RANK_OVERHEAD + stacks_to_map(threads, false), node_ranks);
}

bool memory_can_take(const memory_room *room, double bytes, double addresses)
{
    if ((bytes > 0 && bytes * room->node_ranks > MEMORY_USABLE_SHARE * available_bytes()) ||
        !can_map(RANK_OVERHEAD + addresses, room->node_ranks))
        return false;
    limit_arenas(room->threads, RANK_OVERHEAD + addresses);
    return true;
}

// Unlike getrusage's figure, this one starts afresh at exec, and so is never a launcher's.
double memory_peak(void)
{
    if (HALOLIFE_SIMULATED) return 0; // all ranks are one process
    const double bytes = 1024 * read_number("/proc/self/status", "VmHWM:");
    return isfinite(bytes) ? bytes : 0;
}
