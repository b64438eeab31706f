#include "io/claim.h"

#include "base/directory.h"
#include "base/wait.h"
#include "base/wall.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const double try_gap = 0.05;

static void sign(const sibling_lock *lock)
{
    fchmod(lock->fd, 0666); // another user can only test a lock that they may open
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    if (ftruncate(lock->fd, 0) == 0) dprintf(lock->fd, "process %d on %s\n", (int)getpid(), host);
}

static bool refuse(const sibling_lock *lock, const char *path, halolife_error *error)
{
    char holder[128] = "";
    FILE *file = fopen(lock->name, "re");
    if (file && fgets(holder, sizeof holder, file)) holder[strcspn(holder, "\n")] = '\0';
    if (file) fclose(file);
    return error_invalid(error,
                         "%s is in use by another run%s%s; let that end, or give this one files of "
                         "its own",
                         path, *holder ? ", " : "", holder);
}

static bool take(file_claim *claim, const char *path, const char *shown, halolife_error *error)
{
    char target[PATH_MAX];
    if (!sibling_find_target(path, target)) return true;
    const double deadline = wall_now() + claim->patience;
    while (!sibling_lock_take(&claim->lock, target, "claim", false)) {
        if (errno != EWOULDBLOCK) return true;
        if (wall_now() >= deadline) return refuse(&claim->lock, shown, error);
        wait_attend();
        wall_nap(try_gap);
    }
    claim->held = true;
    sign(&claim->lock);
    return true;
}

static bool take_on_rank_0(MPI_Comm comm, file_claim *claim, const char *path, const char *shown,
                           halolife_error *error)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    return error_agree(comm, rank != 0 || claim->held || take(claim, path, shown, error), error);
}

bool claim_file(MPI_Comm comm, file_claim *claim, const char *path, halolife_error *error)
{
    return !path || take_on_rank_0(comm, claim, path, path, error);
}

bool claim_trace(MPI_Comm comm, file_claim *claim, const char *directory, halolife_error *error)
{
    if (!directory || !*directory) return true;
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/asset-traces", directory);
    return take_on_rank_0(comm, claim, path, directory, error);
}

bool claim_new_trace(MPI_Comm comm, file_claim *claim, const char *directory, halolife_error *error)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    if (rank == 0) directory_make(directory); // if that fails, the trace will say why
    return claim_trace(comm, claim, directory, error);
}

void claim_release(file_claim *claim)
{
    if (claim->held) sibling_lock_release(&claim->lock);
    claim->held = false;
}
