// The MPI lock (base/mpi/wait.h) guards all state in this file.
#include "sync/ports/transport.h"

#include "base/integer.h"
#include "base/mpi/wait.h"
#include "base/os/wall.h"

// A message holds one sample of each route, within these bounds. The largest sample always fits.
enum { LEAST_ROOM = 64 << 10, MOST_SPARE_ROOM = 16 << 20 };

// A message is a series of headers, each followed by its samples. The last has one of these routes.
enum { END_OF_MESSAGE = -1, END_OF_RUN = -2 };
typedef struct {
    int32_t route, samples, closes;
} sample_header;

typedef struct {
    sample_ring *ring;
    int64_t sent;
    bool closed;
} route_state;

// One direction between this rank and another.
typedef struct {
    int peer;
    bool outward;
    route_state *routes;
    int count;
    unsigned char *message;
    size_t room;
    bool behind; // it hasn't caught up with its rings since the flush began
    bool ended;
} transport_link;

struct sync_transport {
    MPI_Comm comm;
    enum { SHUT, OPEN, CLOSING } state;
    int count;
    transport_link *links;
    MPI_Request *requests; // one for each link
    int *completed;
};

static bool add_route(sync_transport *transport, transport_route route, memory_pool *pool,
                      halolife_error *error)
{
    transport_link *link = transport->links, *end = link + transport->count;
    while (link < end && (link->peer != route.peer || link->outward != route.outward)) link++;
    if (link == end) transport->count++;
    link->peer = route.peer;
    link->outward = route.outward;
    if (!pool_extend(pool, link->routes, link->count, error)) return false;
    link->routes[link->count++] = (route_state){route.ring};
    return true;
}

static bool allocate_message(transport_link *link, memory_pool *pool, halolife_error *error)
{
    int64_t all = 0, largest = 0;
    for (int i = 0; i < link->count; i++) {
        const int64_t bytes = (int64_t)(sizeof(sample_header) + link->routes[i].ring->size);
        all += bytes;
        largest = max64(largest, bytes);
    }
    link->room = max64(LEAST_ROOM, min64(all, largest + MOST_SPARE_ROOM));
    return pool_fill(pool, link->message, link->room + sizeof(sample_header), error);
}

sync_transport *transport_create(MPI_Comm comm, const transport_route *routes, int count,
                                 memory_pool *pool, halolife_error *error)
{
    sync_transport *transport;
    bool ok = pool_fill(pool, transport, 1, error) &&
              pool_fill(pool, transport->links, count, error) &&
              pool_fill(pool, transport->requests, count, error) &&
              pool_fill(pool, transport->completed, count, error);
    for (int i = 0; ok && i < count; i++) ok = add_route(transport, routes[i], pool, error);
    for (int i = 0; ok && i < transport->count; i++) {
        transport->requests[i] = MPI_REQUEST_NULL;
        ok = allocate_message(&transport->links[i], pool, error);
    }
    if (!error_agree(comm, ok, error)) return NULL;
    transport->comm = ranks_duplicate(comm);
    return transport;
}

void transport_destroy(sync_transport *transport)
{
    if (transport) MPI_Comm_free(&transport->comm);
}

void transport_rewind(sync_transport *transport)
{
    for (transport_link *link = transport->links; link < transport->links + transport->count;
         link++)
        for (int i = 0; i < link->count; i++) link->routes[i] = (route_state){link->routes[i].ring};
}

static bool has_unsent(const transport_link *link)
{
    for (const route_state *route = link->routes; route < link->routes + link->count; route++) {
        bool closed;
        if (ring_count(route->ring, &closed) > route->sent || closed != route->closed) return true;
    }
    return false;
}

// Appends unsent samples to the message at `*end`, and moves that on. True if all of them fitted.
static bool pack(transport_link *link, unsigned char **end)
{
    for (int i = 0; i < link->count; i++) {
        route_state *route = &link->routes[i];
        const sample_ring *ring = route->ring;
        bool closed;
        const int64_t waiting = ring_count(ring, &closed) - route->sent;
        if (waiting == 0 && closed == route->closed) continue;
        assert(waiting <= ring->slots);

        const int64_t room = link->message + link->room - *end - (int64_t)sizeof(sample_header);
        if (room < (int64_t)ring->size) return false;
        const int64_t samples = min64(waiting, room / (int64_t)ring->size);
        route->closed = closed && samples == waiting;
        *end = mempcpy(*end, &(sample_header){i, (int32_t)samples, route->closed},
                       sizeof(sample_header));
        for (int64_t n = 0; n < samples; n++)
            *end = mempcpy(*end, ring_slot(ring, route->sent++), ring->size);
        if (samples < waiting) return false;
    }
    return true;
}

static void unpack(transport_link *link)
{
    for (const unsigned char *next = link->message;;) {
        sample_header head;
        memcpy(&head, next, sizeof head);
        next += sizeof head;
        link->ended = head.route == END_OF_RUN;
        if (head.route < 0) return;
        sample_ring *ring = link->routes[head.route].ring;
        for (int n = 0; n < head.samples; n++, next += ring->size) ring_add(ring, next);
        if (head.closes) ring_close(ring);
    }
}

// The send is synchronous, so that messages can't pile up inside MPI.
static bool send_samples(sync_transport *transport, transport_link *link, MPI_Request *request)
{
    if (*request != MPI_REQUEST_NULL) {
        link->behind = link->behind && has_unsent(link);
        return false;
    }
    unsigned char *end = link->message;
    const bool caught_up = pack(link, &end);
    link->behind = link->behind && !caught_up;
    link->ended = caught_up && transport->state == CLOSING;
    if (end == link->message && !link->ended) return false;
    end = mempcpy(end, &(sample_header){link->ended ? END_OF_RUN : END_OF_MESSAGE},
                  sizeof(sample_header));
    MPI_Issend(link->message, (int)(end - link->message), MPI_BYTE, link->peer, 0, transport->comm,
               request);
    return true;
}

static bool serve(sync_transport *transport)
{
    if (transport->state == SHUT || transport->count == 0) return false;
    int done;
    MPI_Testsome(transport->count, transport->requests, &done, transport->completed,
                 MPI_STATUSES_IGNORE);
    bool moved = false;
    for (int i = 0; done != MPI_UNDEFINED && i < done; i++) {
        transport_link *link = &transport->links[transport->completed[i]];
        if (link->outward) continue;
        unpack(link);
        moved = true;
    }
    for (int i = 0; i < transport->count; i++) {
        transport_link *link = &transport->links[i];
        if (link->ended) continue;
        if (link->outward)
            moved |= send_samples(transport, link, &transport->requests[i]);
        else if (transport->requests[i] == MPI_REQUEST_NULL)
            MPI_Irecv(link->message, (int)(link->room + sizeof(sample_header)), MPI_BYTE,
                      link->peer, 0, transport->comm, &transport->requests[i]);
    }
    return moved;
}

bool transport_serve(sync_transport *transport)
{
    wait_lock_mpi();
    const bool moved = serve(transport);
    wait_unlock_mpi();
    return moved;
}

void transport_try(sync_transport *transport)
{
    if (!wait_try_lock_mpi()) return;
    serve(transport);
    wait_unlock_mpi();
}

// The caller holds the MPI lock. The loop ends because the other ranks' supervisors serve their
// transports during all of their own waits.
static void serve_while(sync_transport *transport, bool (*busy)(const sync_transport *, int link))
{
    const double since = wall_now();
    for (double quiet_since = since;;) {
        if (serve(transport)) quiet_since = wall_now();
        int link = 0;
        while (link < transport->count && !busy(transport, link)) link++;
        if (link == transport->count) return;
        wait_unlock_mpi();
        wait_test(&(MPI_Request){MPI_REQUEST_NULL}, since); // so that a frozen rank gets named
        wait_back_off(quiet_since);
        wait_lock_mpi();
    }
}

static bool is_behind(const sync_transport *transport, int link)
{
    return transport->links[link].behind;
}

static bool is_unfinished(const sync_transport *transport, int link)
{
    return !transport->links[link].ended || transport->requests[link] != MPI_REQUEST_NULL;
}

void transport_flush(sync_transport *transport)
{
    wait_lock_mpi();
    for (int i = 0; i < transport->count; i++)
        transport->links[i].behind = transport->links[i].outward;
    serve_while(transport, is_behind);
    wait_unlock_mpi();
}

void transport_open(sync_transport *transport)
{
    wait_lock_mpi();
    for (int i = 0; i < transport->count; i++) transport->links[i].ended = false;
    transport->state = OPEN;
    wait_unlock_mpi();
}

void transport_close(sync_transport *transport)
{
    wait_lock_mpi();
    transport->state = CLOSING;
    serve_while(transport, is_unfinished);
    transport->state = SHUT;
    wait_unlock_mpi();
}
