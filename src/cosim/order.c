// A depth-first search of what needs what. Each connection is a node. So is each asset, which
// stands for all its inputs, and of the connections from one output only the first has that
// output's needs. Those two keep the number of edges linear.
#include "cosim/order.h"

#include "base/integer.h"

#include <stdlib.h>

typedef enum { UNSEEN, OPEN, CLOSED } node_state;

typedef struct {
    node_state state;
    size_t next_need;
    int first_alike; // the first connection from the same output
    int depth;       // the longest chain of outputs that it needs, itself included
    bool looped;
} need_node;

// For compare_int64.
typedef struct {
    int64_t key;
    int connection;
} keyed_connection;

typedef struct {
    const cosim_system *system;
    int count; // of connections; the assets' nodes come after theirs
    need_node *nodes;
    keyed_connection *by_input, *sorted;
    int *stack;
    int tears;
} need_graph;

static int64_t key_of(int asset, int64_t variable)
{
    return (int64_t)asset << 32 | variable;
}

static int64_t key_of_end(const cosim_system *system, const cosim_variable *end)
{
    return key_of(end->asset, end->variable - system_description(system, end->asset)->variables);
}

static void index_ends(need_graph *graph)
{
    const cosim_system *system = graph->system;
    int outputs = 0;
    for (int i = 0; i < graph->count; i++) {
        const cosim_connection *connection = &system->connections[i];
        graph->by_input[i] = (keyed_connection){key_of_end(system, &connection->to), i};
        graph->nodes[i].first_alike = i;
        if (connection->from.variable->need_count > 0)
            graph->sorted[outputs++] = (keyed_connection){key_of_end(system, &connection->from), i};
    }
    qsort(graph->by_input, graph->count, sizeof *graph->by_input, compare_int64);
    qsort(graph->sorted, outputs, sizeof *graph->sorted, compare_int64);
    for (const keyed_connection *own = graph->sorted + 1; own < graph->sorted + outputs; own++)
        if (own->key == own[-1].key)
            graph->nodes[own->connection].first_alike =
                graph->nodes[own[-1].connection].first_alike;
}

// The next node that this one needs, or -1.
static int next_need(const need_graph *graph, int node)
{
    size_t *next = &graph->nodes[node].next_need;
    if (node >= graph->count) {
        const cosim_asset *asset = &graph->system->assets[node - graph->count];
        return *next < (size_t)asset->input_count ? asset->first_input + (int)(*next)++ : -1;
    }
    const cosim_variable *output = &graph->system->connections[node].from;
    const int first = graph->nodes[node].first_alike;
    if (first != node) return (*next)++ ? -1 : first;
    if (output->variable->needs_all) return (*next)++ ? -1 : graph->count + output->asset;
    while (*next < output->variable->need_count) {
        const int64_t key = key_of(output->asset, output->variable->needs[(*next)++]);
        const keyed_connection *found =
            bsearch(&key, graph->by_input, graph->count, sizeof *found, compare_int64);
        if (found) return found->connection;
    }
    return -1;
}

static void take_need(need_graph *graph, int node, int need)
{
    need_node *own = &graph->nodes[node];
    const need_node *other = &graph->nodes[need];
    graph->tears += other->state == OPEN;
    own->looped |= other->state == OPEN || other->looped;
    if (other->state == CLOSED && other->depth > own->depth) own->depth = other->depth;
}

// With a stack of its own, as a chain may be as long as there are connections.
static void search(need_graph *graph, int root)
{
    graph->nodes[graph->stack[0] = root].state = OPEN;
    for (int top = 0; top >= 0;) {
        const int node = graph->stack[top], need = next_need(graph, node);
        need_node *own = &graph->nodes[node];
        if (need < 0) {
            own->state = CLOSED;
            own->depth += node < graph->count && own->first_alike == node;
            if (top-- > 0) take_need(graph, graph->stack[top], node);
        } else if (graph->nodes[need].state == UNSEEN) {
            graph->nodes[graph->stack[++top] = need].state = OPEN;
        } else {
            take_need(graph, node, need);
        }
    }
}

static int by_round(const void *left, const void *right)
{
    const keyed_connection *a = left, *b = right;
    return a->key != b->key ? compare_int64(a, b) : a->connection - b->connection;
}

// An output that was torn from its asset's inputs still comes with the asset's other outputs, so a
// chain of assets is in order whichever way its values travel.
static int round_of(const need_graph *graph, int connection)
{
    const cosim_variable *output = &graph->system->connections[connection].from;
    const need_node *node = &graph->nodes[connection];
    const int depth = output->variable->needs_all
                          ? graph->nodes[graph->count + output->asset].depth + 1
                          : node->depth;
    return node->looped * (graph->count + 1) + depth;
}

static void list_rounds(const need_graph *graph, initial_order *order)
{
    for (int i = 0; i < graph->count; i++) {
        const int round = round_of(graph, i);
        graph->sorted[i] =
            (keyed_connection){key_of(round, graph->system->connections[i].from.asset), i};
    }
    qsort(graph->sorted, graph->count, sizeof *graph->sorted, by_round);
    for (int i = 0; i < graph->count; i++) {
        const keyed_connection *own = &graph->sorted[i];
        order->connections[i] = own->connection;
        if (i == 0 || own->key >> 32 != own[-1].key >> 32) order->rounds[order->round_count++] = i;
        if (!graph->nodes[own->connection].looped) order->first_looped = order->round_count;
    }
    order->rounds[order->round_count] = graph->count;
}

bool order_make(initial_order *order, const cosim_system *system, cosim_pool *pool,
                halolife_error *error)
{
    const int count = system->connection_count, nodes = count + system->asset_count;
    need_graph graph = {system, count};
    *order = (initial_order){0};
    if (!pool_fill(pool, graph.nodes, nodes, error) ||
        !pool_fill(pool, graph.stack, nodes, error) ||
        !pool_fill(pool, graph.by_input, count, error) ||
        !pool_fill(pool, graph.sorted, count, error) ||
        !pool_fill(pool, order->connections, count, error) ||
        !pool_fill(pool, order->rounds, count + 1, error))
        return false;
    index_ends(&graph);
    for (int i = 0; i < count; i++)
        if (graph.nodes[i].state == UNSEEN) search(&graph, i);
    order->tears = graph.tears;
    list_rounds(&graph, order);
    return true;
}
