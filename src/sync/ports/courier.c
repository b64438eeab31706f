// All state here belongs to whoever has the turn at MPI.
#include "sync/ports/courier.h"

#include "base/integer.h"
#include "base/mpi/wait.h"
#include "base/os/wall.h"

#include <stdlib.h>

// A message has room for one sample of each route, within these bounds, and always for the largest.
enum { LEAST_ROOM = 64 << 10, MOST_SPARE_ROOM = 16 << 20 };

// A message is a row of parcels, each followed by its samples, up to one of these two.
enum { END_OF_MESSAGE = -1, END_OF_RUN = -2 };
typedef struct {
    int32_t route, samples, closes;
} parcel;

typedef struct {
    sample_ring *ring;
    int64_t sent;
    bool closed;
} carried_ring;

// One way between this rank and another.
typedef struct {
    int peer;
    bool outward;
    carried_ring *routes;
    int count;
    unsigned char *message;
    size_t room;
    bool behind; // it hasn't caught up with its rings since the flush began
    bool ended;
} courier_link;

struct sync_courier {
    MPI_Comm comm;
    enum { SHUT, OPEN, CLOSING } state;
    int count;
    courier_link *links;
    MPI_Request *requests; // one for each link
    int *completed;
    carried_ring *routes;
};

static courier_link *link_for(sync_courier *courier, const courier_route *route)
{
    courier_link *link = courier->links, *end = link + courier->count;
    while (link < end && (link->peer != route->peer || link->outward != route->outward)) link++;
    if (link == end) {
        *link = (courier_link){.peer = route->peer, .outward = route->outward};
        courier->requests[courier->count++] = MPI_REQUEST_NULL;
    }
    return link;
}

static bool make_room(courier_link *link)
{
    int64_t all = 0, largest = 0;
    for (int i = 0; i < link->count; i++) {
        const int64_t bytes = (int64_t)(sizeof(parcel) + link->routes[i].ring->size);
        all += bytes;
        largest = max64(largest, bytes);
    }
    link->room = max64(LEAST_ROOM, min64(all, largest + MOST_SPARE_ROOM));
    link->message = malloc(link->room + sizeof(parcel));
    return link->message;
}

static void release(sync_courier *courier)
{
    for (int i = 0; i < courier->count; i++) free(courier->links[i].message);
    free(courier->links);
    free(courier->requests);
    free(courier->completed);
    free(courier->routes);
    free(courier);
}

sync_courier *courier_create(MPI_Comm comm, const courier_route *routes, int count)
{
    sync_courier *courier = malloc(sizeof *courier);
    if (!courier) return NULL;
    *courier = (sync_courier){.comm = comm,
                              .links = calloc(count + 1, sizeof *courier->links),
                              .requests = calloc(count + 1, sizeof *courier->requests),
                              .completed = calloc(count + 1, sizeof *courier->completed),
                              .routes = calloc(count + 1, sizeof *courier->routes)};
    bool ok = courier->links && courier->requests && courier->completed && courier->routes;
    for (int i = 0; ok && i < count; i++) link_for(courier, &routes[i])->count++;
    for (int i = 0, taken = 0; ok && i < courier->count; i++) {
        courier->links[i].routes = courier->routes + taken;
        taken += courier->links[i].count;
        courier->links[i].count = 0;
    }
    for (int i = 0; ok && i < count; i++) {
        courier_link *link = link_for(courier, &routes[i]);
        link->routes[link->count++].ring = routes[i].ring;
    }
    for (int i = 0; ok && i < courier->count; i++) ok = make_room(&courier->links[i]);
    if (ok) return courier;
    release(courier);
    return NULL;
}

void courier_destroy(sync_courier *courier)
{
    if (!courier) return;
    MPI_Comm_free(&courier->comm);
    release(courier);
}

void courier_rewind(sync_courier *courier)
{
    for (courier_link *link = courier->links; link < courier->links + courier->count; link++)
        for (int i = 0; i < link->count; i++)
            link->routes[i] = (carried_ring){link->routes[i].ring};
}

static bool has_news(const courier_link *link)
{
    for (const carried_ring *route = link->routes; route < link->routes + link->count; route++) {
        bool closed;
        if (ring_count(route->ring, &closed) > route->sent || closed != route->closed) return true;
    }
    return false;
}

// Moves `*end` past what it adds to the message. True if that was all there is.
static bool pack(courier_link *link, unsigned char **end)
{
    for (int i = 0; i < link->count; i++) {
        carried_ring *route = &link->routes[i];
        const sample_ring *ring = route->ring;
        bool closed;
        const int64_t waiting = ring_count(ring, &closed) - route->sent;
        if (waiting == 0 && closed == route->closed) continue;
        assert(waiting <= ring->slots);

        const int64_t room = link->message + link->room - *end - (int64_t)sizeof(parcel);
        if (room < (int64_t)ring->size) return false;
        const int64_t samples = min64(waiting, room / (int64_t)ring->size);
        route->closed = closed && samples == waiting;
        *end = mempcpy(*end, &(parcel){i, (int32_t)samples, route->closed}, sizeof(parcel));
        for (int64_t n = 0; n < samples; n++)
            *end = mempcpy(*end, ring_slot(ring, route->sent++), ring->size);
        if (samples < waiting) return false;
    }
    return true;
}

static void unpack(courier_link *link)
{
    for (const unsigned char *next = link->message;;) {
        parcel head;
        memcpy(&head, next, sizeof head);
        next += sizeof head;
        link->ended = head.route == END_OF_RUN;
        if (head.route < 0) return;
        sample_ring *ring = link->routes[head.route].ring;
        for (int n = 0; n < head.samples; n++, next += ring->size) ring_add(ring, next);
        if (head.closes) ring_close(ring);
    }
}

// A synchronous send, so that messages can't pile up inside MPI.
static bool send_news(sync_courier *courier, courier_link *link, MPI_Request *request)
{
    if (*request != MPI_REQUEST_NULL) {
        link->behind = link->behind && has_news(link);
        return false;
    }
    unsigned char *end = link->message;
    const bool caught_up = pack(link, &end);
    link->behind = link->behind && !caught_up;
    link->ended = caught_up && courier->state == CLOSING;
    if (end == link->message && !link->ended) return false;
    end = mempcpy(end, &(parcel){link->ended ? END_OF_RUN : END_OF_MESSAGE}, sizeof(parcel));
    MPI_Issend(link->message, (int)(end - link->message), MPI_BYTE, link->peer, 0, courier->comm,
               request);
    return true;
}

static bool serve(sync_courier *courier)
{
    if (courier->state == SHUT || courier->count == 0) return false;
    int done;
    MPI_Testsome(courier->count, courier->requests, &done, courier->completed, MPI_STATUSES_IGNORE);
    bool moved = false;
    for (int i = 0; done != MPI_UNDEFINED && i < done; i++) {
        courier_link *link = &courier->links[courier->completed[i]];
        if (link->outward) continue;
        unpack(link);
        moved = true;
    }
    for (int i = 0; i < courier->count; i++) {
        courier_link *link = &courier->links[i];
        if (link->ended) continue;
        if (link->outward)
            moved |= send_news(courier, link, &courier->requests[i]);
        else if (courier->requests[i] == MPI_REQUEST_NULL)
            MPI_Irecv(link->message, (int)(link->room + sizeof(parcel)), MPI_BYTE, link->peer, 0,
                      courier->comm, &courier->requests[i]);
    }
    return moved;
}

bool courier_serve(sync_courier *courier)
{
    wait_lock_mpi();
    const bool moved = serve(courier);
    wait_unlock_mpi();
    return moved;
}

void courier_try(sync_courier *courier)
{
    if (!wait_try_lock_mpi()) return;
    serve(courier);
    wait_unlock_mpi();
}

// Begins and ends with the turn. Every other rank's supervisor serves in all of its waits.
static void serve_while(sync_courier *courier, bool (*busy)(const sync_courier *, int link))
{
    const double since = wall_now();
    for (double quiet_since = since;;) {
        if (serve(courier)) quiet_since = wall_now();
        int link = 0;
        while (link < courier->count && !busy(courier, link)) link++;
        if (link == courier->count) return;
        wait_unlock_mpi();
        wait_test(&(MPI_Request){MPI_REQUEST_NULL}, since); // so that a frozen rank gets named
        wait_ease_off(quiet_since);
        wait_lock_mpi();
    }
}

static bool is_behind(const sync_courier *courier, int link)
{
    return courier->links[link].behind;
}

static bool is_unfinished(const sync_courier *courier, int link)
{
    return !courier->links[link].ended || courier->requests[link] != MPI_REQUEST_NULL;
}

void courier_flush(sync_courier *courier)
{
    wait_lock_mpi();
    for (int i = 0; i < courier->count; i++) courier->links[i].behind = courier->links[i].outward;
    serve_while(courier, is_behind);
    wait_unlock_mpi();
}

void courier_open(sync_courier *courier)
{
    wait_lock_mpi();
    for (int i = 0; i < courier->count; i++) courier->links[i].ended = false;
    courier->state = OPEN;
    wait_unlock_mpi();
}

void courier_close(sync_courier *courier)
{
    wait_lock_mpi();
    courier->state = CLOSING;
    serve_while(courier, is_unfinished);
    courier->state = SHUT;
    wait_unlock_mpi();
}
