// Tarjan's algorithm finds the loops in the graph of dependencies, or "needs". Each connection is a
// node. To keep the number of edges linear, each asset is a node that stands for all its inputs,
// and of the connections from one output, only the first has that output's needs.
#include "cosim/order.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

// A node is CLOSED when its needs have been searched, and DONE when its whole loop has.
typedef enum { UNSEEN, OPEN, CLOSED, DONE } node_state;

typedef struct {
    node_state state;
    size_t next_need;
    int place, lowest; // its own among the `pending`, and the lowest that it can reach there
    int depth;         // the longest chain of outputs that it needs, itself included
    int torn;          // how many of its own needs are torn
    int tears;         // as in order.h, once it is DONE; until then, of the loops before its own
} need_node;

// The key comes first, for compare_int64.
typedef struct {
    int64_t key;
    int connection, writer;
} keyed_connection;

typedef struct {
    const cosim_system *system;
    int count;  // of connections; the assets' nodes come after theirs
    bool hints; // an output that may need any input is taken to need those of its steps
    need_node *nodes;
    int *first_alike; // for each connection, the first from the same output
    keyed_connection *by_input, *sorted;
    int *stack, *pending, pending_count;
} need_graph;

static int64_t key_of(int major, int64_t minor)
{
    return (int64_t)major << 32 | minor;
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
        graph->first_alike[i] = i;
        if (connection->from.variable->need_count > 0)
            graph->sorted[outputs++] = (keyed_connection){key_of_end(system, &connection->from), i};
    }
    qsort(graph->by_input, graph->count, sizeof *graph->by_input, compare_int64);
    qsort(graph->sorted, outputs, sizeof *graph->sorted, compare_int64);
    for (const keyed_connection *own = graph->sorted + 1; own < graph->sorted + outputs; own++)
        if (own->key == own[-1].key)
            graph->first_alike[own->connection] = graph->first_alike[own[-1].connection];
}

static bool needs_all(const need_graph *graph, const cosim_variable *output)
{
    return output->variable->needs_all && !(graph->hints && output->variable->has_hint);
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
    const int first = graph->first_alike[node];
    if (first != node) return (*next)++ ? -1 : first;
    if (needs_all(graph, output)) return (*next)++ ? -1 : graph->count + output->asset;
    while (*next < output->variable->need_count) {
        const int64_t key = key_of(output->asset, output->variable->needs[(*next)++]);
        const keyed_connection *found =
            bsearch(&key, graph->by_input, graph->count, sizeof *found, compare_int64);
        if (found) return found->connection;
    }
    return -1;
}

static void take_need(need_node *own, const need_node *need)
{
    own->torn += need->state == OPEN;
    if (need->state != OPEN) own->depth = (int)max64(own->depth, need->depth);
    if (need->state == DONE)
        own->tears = (int)max64(own->tears, need->tears);
    else
        own->lowest = (int)min64(own->lowest, need->lowest);
}

static int open_node(need_graph *graph, int node)
{
    const int place = graph->pending_count++;
    graph->nodes[node] = (need_node){OPEN, .place = place, .lowest = place};
    return graph->pending[place] = node;
}

static void close_node(need_graph *graph, int node)
{
    need_node *own = &graph->nodes[node];
    own->state = CLOSED;
    own->depth += node < graph->count && graph->first_alike[node] == node;
    if (own->lowest < own->place) return;
    const int *first = graph->pending + own->place, *end = graph->pending + graph->pending_count;
    int before = 0, within = 0;
    for (const int *member = first; member < end; member++) {
        before = (int)max64(before, graph->nodes[*member].tears);
        within += graph->nodes[*member].torn;
    }
    for (const int *member = first; member < end; member++) {
        graph->nodes[*member].tears = before + within;
        graph->nodes[*member].state = DONE;
    }
    graph->pending_count = own->place;
}

// The search has an explicit stack, as a chain may be as long as there are connections.
static void search_from(need_graph *graph, int root)
{
    graph->stack[0] = open_node(graph, root);
    for (int top = 0; top >= 0;) {
        const int node = graph->stack[top], need = next_need(graph, node);
        if (need < 0) {
            close_node(graph, node);
            if (top-- > 0) take_need(&graph->nodes[graph->stack[top]], &graph->nodes[node]);
        } else if (graph->nodes[need].state == UNSEEN) {
            graph->stack[++top] = open_node(graph, need);
        } else {
            take_need(&graph->nodes[node], &graph->nodes[need]);
        }
    }
}

static void search(need_graph *graph, bool hints)
{
    graph->hints = hints;
    memset(graph->nodes, 0, (graph->count + graph->system->asset_count) * sizeof *graph->nodes);
    for (int i = 0; i < graph->count; i++)
        if (graph->nodes[i].state == UNSEEN) search_from(graph, i);
}

// An output that needs all inputs gets its asset's depth, even if that need was torn. The asset's
// outputs then stay together, and a chain of assets is in order whichever way its values travel.
static int depth_of(const need_graph *graph, int connection)
{
    const cosim_variable *output = &graph->system->connections[connection].from;
    return needs_all(graph, output) ? graph->nodes[graph->count + output->asset].depth + 1
                                    : graph->nodes[connection].depth;
}

// Hints may be wrong, so they order only the stages that are repeated until they converge.
static void assign_stages(need_graph *graph, initial_order *order)
{
    search(graph, false);
    for (int i = 0; i < graph->count; i++) {
        order->tears[i] = graph->nodes[i].tears;
        graph->sorted[i] =
            (keyed_connection){depth_of(graph, i), i, graph->system->connections[i].from.asset};
    }
    search(graph, true);
    for (int i = 0; i < graph->count; i++)
        if (order->tears[i]) graph->sorted[i].key |= key_of(1 + depth_of(graph, i), 0);
}

static int by_stage(const void *left, const void *right)
{
    const keyed_connection *a = left, *b = right;
    if (a->key != b->key) return compare_int64(a, b);
    return a->writer != b->writer ? a->writer - b->writer : a->connection - b->connection;
}

static void list_stages(const need_graph *graph, initial_order *order)
{
    qsort(graph->sorted, graph->count, sizeof *graph->sorted, by_stage);
    for (int i = 0; i < graph->count; i++) {
        const keyed_connection *own = &graph->sorted[i];
        order->connections[i] = own->connection;
        if (i == 0 || own->key != own[-1].key) order->stages[order->stage_count++] = i;
        if (!order->tears[own->connection]) order->first_looped = order->stage_count;
    }
    order->stages[order->stage_count] = graph->count;
}

bool order_make(initial_order *order, const cosim_system *system, memory_pool *pool,
                halolife_error *error)
{
    const int count = system->connection_count, nodes = count + system->asset_count;
    need_graph graph = {system, count};
    *order = (initial_order){0};
    if (!pool_fill(pool, graph.nodes, nodes, error) ||
        !pool_fill(pool, graph.stack, nodes, error) ||
        !pool_fill(pool, graph.pending, nodes, error) ||
        !pool_fill(pool, graph.first_alike, count, error) ||
        !pool_fill(pool, graph.by_input, count, error) ||
        !pool_fill(pool, graph.sorted, count, error) ||
        !pool_fill(pool, order->tears, count, error) ||
        !pool_fill(pool, order->connections, count, error) ||
        !pool_fill(pool, order->stages, count + 1, error))
        return false;
    index_ends(&graph);
    assign_stages(&graph, order);
    list_stages(&graph, order);
    return true;
}
