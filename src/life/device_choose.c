// Slurm and the drivers may show each rank of a node other devices, or the same under other
// numbers. So the ranks compare what they see, and each takes the device that has the fewest ranks
// so far.
#include "life/device_choose.h"

#include "base/mpi/ranks.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int count; // of the devices that the rank would accept
    int taken; // which of them, or -1
    uint64_t identities[DEVICE_MOST];
} rank_view;

static int count_takers(const rank_view *views, int ranks, uint64_t identity)
{
    int takers = 0;
    for (const rank_view *view = views; view < views + ranks; view++)
        takers += view->taken >= 0 && view->identities[view->taken] == identity;
    return takers;
}

// Ranks that have no choice go first.
static void deal_devices(rank_view *views, int ranks)
{
    for (int rank = 0; rank < ranks; rank++) views[rank].taken = views[rank].count == 1 ? 0 : -1;
    for (rank_view *view = views; view < views + ranks; view++) {
        int best = view->taken;
        for (int i = 0, fewest = ranks; view->taken < 0 && i < view->count; i++) {
            const int takers = count_takers(views, ranks, view->identities[i]);
            if (takers < fewest) best = i, fewest = takers;
        }
        view->taken = best;
    }
}

static bool look(int rank, int wanted, device_list *list, rank_view *view, halolife_error *error)
{
    host_name host;
    ranks_name_host(host);
    halolife_error reason;
    if (!device_find_all(list, &reason))
        return error_invalid(error, "rank %d on %s %s", rank, host, reason.message);
    if (wanted >= list->count)
        return error_invalid(error,
                             "rank %d on %s has no device %d: it sees %d, numbered from 0, which "
                             "'halolife info' lists",
                             rank, host, wanted, list->count);
    if (wanted >= 0) view->identities[view->count++] = list->of[wanted].identity;
    for (int i = 0; wanted < 0 && i < list->count && list->of[i].sort == list->of[0].sort; i++)
        view->identities[view->count++] = list->of[i].identity;
    return true;
}

static void describe(device_choice *choice, const rank_view *views, int ranks, int place, int rank)
{
    const device_info *info = &choice->info;
    host_name host;
    ranks_name_host(host);
    choice->sharers = count_takers(views, ranks, info->identity);
    choice->leads = count_takers(views, place, info->identity) == 0;
    choice->choices = views[place].count;
    snprintf(choice->label, sizeof choice->label, "device %d (%s) of rank %d on %s", info->number,
             info->name, rank, host);
}

bool device_choose(MPI_Comm node, int rank, int wanted, device_choice *choice,
                   halolife_error *error)
{
    int place, ranks;
    MPI_Comm_rank(node, &place);
    MPI_Comm_size(node, &ranks);
    rank_view own = {0}, *views = calloc(ranks, sizeof *views);
    device_list *list = malloc(sizeof *list);
    bool ok = error_agree(node, (views && list) || error_no_memory(error), error);
    if (ok) {
        ok = wanted == DEVICE_NONE || look(rank, wanted, list, &own, error);
        ranks_gather(node, &own, sizeof own, views);
        deal_devices(views, ranks);
    }
    if (ok && wanted != DEVICE_NONE) {
        choice->info = list->of[wanted >= 0 ? wanted : views[place].taken];
        describe(choice, views, ranks, place, rank);
    }
    free(list);
    free(views);
    return ok;
}
