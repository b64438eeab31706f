// A non-blocking reduction up a binomial tree and down again, as Open MPI makes a small one. As
// there, a rank does its part only while it tests or waits for some request. One is under way at a
// time, and it can be waited for but not tested.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#undef MPI_Test
#undef MPI_Waitany

enum { TREE_TAG = 32766, MOST_BYTES = 64, MOST_REQUESTS = 2 };

static struct {
    void *result;
    int count;
    MPI_Datatype type;
    MPI_Op op;
    MPI_Comm comm;
    int rank, ranks;
    int distance; // to the child that is awaited, or else to the parent
    bool from_child;
    bool under_way; // if so, there is a receive
    MPI_Request receive;
    _Alignas(max_align_t) char received[MOST_BYTES];
} tree;

// What the caller holds for the whole reduction.
#define TREE_REQUEST ((MPI_Request)(void *)&tree)

// A message this small never blocks its sender.
static void send_result(int to)
{
    MPI_Send(tree.result, tree.count, tree.type, to, TREE_TAG, tree.comm);
}

static void await(void *buffer, int from)
{
    MPI_Irecv(buffer, tree.count, tree.type, from, TREE_TAG, tree.comm, &tree.receive);
}

static void go_down(void)
{
    for (int distance = tree.distance / 2; distance > 0; distance /= 2)
        if (tree.rank + distance < tree.ranks) send_result(tree.rank + distance);
    tree.under_way = false;
}

// A rank's children lie at each power of two below its lowest set bit, and its parent at that bit.
static void go_up(void)
{
    for (; tree.distance < tree.ranks; tree.distance *= 2) {
        tree.from_child = !(tree.rank & tree.distance);
        if (!tree.from_child) {
            send_result(tree.rank - tree.distance);
            await(tree.result, tree.rank - tree.distance);
            return;
        }
        if (tree.rank + tree.distance < tree.ranks) {
            await(tree.received, tree.rank + tree.distance);
            return;
        }
    }
    go_down();
}

static void take_message(void)
{
    if (!tree.from_child) {
        go_down();
        return;
    }
    MPI_Reduce_local(tree.received, tree.result, tree.count, tree.type, tree.op);
    tree.distance *= 2;
    go_up();
}

int tree_start(const void *mine, void *result, int count, MPI_Datatype type, MPI_Op op,
               MPI_Comm comm, MPI_Request *request)
{
    int size;
    MPI_Type_size(type, &size);
    assert(!tree.under_way && count * size <= MOST_BYTES && mine != MPI_IN_PLACE);
    tree.result = memcpy(result, mine, (size_t)count * size);
    tree.count = count;
    tree.type = type;
    tree.op = op;
    tree.comm = comm;
    MPI_Comm_rank(comm, &tree.rank);
    MPI_Comm_size(comm, &tree.ranks);
    tree.distance = 1;
    tree.under_way = true;
    go_up();
    *request = TREE_REQUEST;
    return MPI_SUCCESS;
}

int tree_test(MPI_Request *request, int *done, MPI_Status *status)
{
    assert(*request != TREE_REQUEST);
    if (tree.under_way) {
        MPI_Test(&tree.receive, done, MPI_STATUS_IGNORE);
        if (*done) take_message();
    }
    return MPI_Test(request, done, status);
}

int tree_wait_any(int count, MPI_Request *requests, int *index, MPI_Status *status)
{
    assert(count <= MOST_REQUESTS);
    const bool for_tree = requests[0] == TREE_REQUEST;
    const int others = for_tree ? 0 : count;
    while (tree.under_way) {
        MPI_Request all[1 + MOST_REQUESTS] = {tree.receive};
        memcpy(all + 1, requests, others * sizeof *requests);
        MPI_Waitany(1 + others, all, index, status);
        if (*index > 0) {
            requests[--*index] = MPI_REQUEST_NULL;
            return MPI_SUCCESS;
        }
        take_message();
    }
    if (!for_tree) return MPI_Waitany(count, requests, index, status);
    requests[ *index = 0] = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}
