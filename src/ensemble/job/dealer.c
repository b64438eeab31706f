#include "ensemble/job/dealer.h"

#include "base/integer.h"
#include "base/mpi/wait.h"
#include "base/os/wall.h"

#include <pthread.h>
#include <stdlib.h>

static const double interval = 0.2; // seconds between reports, and over which the pace is taken

typedef struct {
    int64_t hungry;       // threads that have found no chunk
    int64_t pace, size;   // chunks in an interval, for boards of that size
    soup_amount done;     // since the last request
    int32_t stop, leaves; // a rank that leaves gets no reply
} deal_request;

typedef struct {
    int64_t first, end;
} chunk_range;

typedef struct {
    chunk_range chunks;
    int32_t stop, exhausted;
} deal_reply;

struct chunk_dealer {
    MPI_Comm comm;
    int rank, ranks, threads;
    const chunk_layout *layout;

    pthread_mutex_t lock; // for the members of this paragraph
    chunk_range queue[2]; // on rank 0, the first is all that is left
    bool exhausted;       // no more will come than are in the queue
    int64_t size;         // of the latest chunk that was finished
    int64_t finished[2];  // of that size: in this interval, and in the one before
    soup_amount done;     // on rank 0 all, and elsewhere those not yet reported

    bool stopped;
    int others;              // on rank 0, the ranks that have yet to leave
    int64_t requests, share; // the second is the chunks that it got when it last wanted some
    double asked_at, interval_began;
    MPI_Request receive;
    deal_request request;
    deal_reply reply;
    bool hungry[]; // for each thread, under the lock
};

static void expect_request(chunk_dealer *dealer)
{
    if (!dealer->others) return;
    MPI_Irecv(&dealer->request, sizeof dealer->request, MPI_BYTE, MPI_ANY_SOURCE, 0, dealer->comm,
              &dealer->receive);
}

chunk_dealer *dealer_create(MPI_Comm comm, const chunk_layout *layout, int64_t first, int threads,
                            halolife_error *error)
{
    chunk_dealer *dealer = calloc(1, sizeof *dealer + threads * sizeof(bool));
    if (!error_agree(comm, dealer || error_no_memory(error), error)) {
        free(dealer);
        return NULL;
    }
    *dealer = (chunk_dealer){ranks_duplicate(comm),     ranks_own(comm),
                             .threads = threads,        layout,
                             PTHREAD_MUTEX_INITIALIZER, .receive = MPI_REQUEST_NULL};
    dealer->ranks = ranks_count(comm);
    if (dealer->rank > 0) return dealer;
    dealer->queue[0] = (chunk_range){first, layout->chunks};
    dealer->exhausted = true;
    dealer->others = dealer->ranks - 1;
    expect_request(dealer);
    return dealer;
}

static int64_t count_of(chunk_range range)
{
    return range.end - range.first;
}

take_outcome dealer_take(chunk_dealer *dealer, int thread, int64_t *chunk)
{
    pthread_mutex_lock(&dealer->lock);
    if (!count_of(dealer->queue[0]))
        dealer->queue[0] = dealer->queue[1], dealer->queue[1] = (chunk_range){0};
    const take_outcome outcome = count_of(dealer->queue[0]) ? TAKE_GOT
                                 : dealer->exhausted        ? TAKE_NO_MORE
                                                            : TAKE_LATER;
    if (outcome == TAKE_GOT) *chunk = dealer->queue[0].first++;
    dealer->hungry[thread] = outcome == TAKE_LATER;
    pthread_mutex_unlock(&dealer->lock);
    return outcome;
}

void dealer_note_finished(chunk_dealer *dealer, const soup_chunk *chunk)
{
    pthread_mutex_lock(&dealer->lock);
    if (dealer->size != chunk->of->size) dealer->finished[0] = dealer->finished[1] = 0;
    dealer->size = chunk->of->size;
    dealer->finished[0]++;
    dealer->done = amount_add(dealer->done, chunk_amount(dealer->layout, chunk));
    pthread_mutex_unlock(&dealer->lock);
}

// With the lock. Shares shrink toward the end, so that all ranks finish together. A pace says
// nothing of boards of another size.
static chunk_range grant(chunk_dealer *dealer, const deal_request *request)
{
    chunk_range *left = &dealer->queue[0];
    if (!count_of(*left) || dealer->stopped) return (chunk_range){0};
    const size_layout *of = layout_chunk(dealer->layout, left->first).of;
    const int64_t ahead = min64(
        min64(request->size == of->size ? request->pace : 0, count_of(*left) / dealer->ranks / 4),
        of->first_chunk + of->chunks - left->first);
    const int64_t first = left->first;
    left->first += min64(max64(request->hungry, ahead), count_of(*left));
    return (chunk_range){first, left->first};
}

static void answer_requests(chunk_dealer *dealer)
{
    while (dealer->others) {
        int arrived;
        MPI_Status status;
        MPI_Test(&dealer->receive, &arrived, &status);
        if (!arrived) return;
        const deal_request request = dealer->request;
        dealer->requests++;
        dealer->stopped |= request.stop;
        dealer->others -= request.leaves;
        pthread_mutex_lock(&dealer->lock);
        dealer->done = amount_add(dealer->done, request.done);
        deal_reply reply = {grant(dealer, &request), dealer->stopped};
        reply.exhausted = !count_of(dealer->queue[0]);
        pthread_mutex_unlock(&dealer->lock);
        if (!request.leaves) ranks_send(dealer->comm, &reply, sizeof reply, status.MPI_SOURCE, 0);
        expect_request(dealer);
    }
}

// With the lock.
static deal_request make_request(const chunk_dealer *dealer)
{
    deal_request request = {.size = dealer->size, dealer->done, dealer->stopped};
    if (dealer->exhausted || count_of(dealer->queue[1])) return request;
    const int64_t queued = count_of(dealer->queue[0]);
    const int64_t pace = max64(dealer->finished[0], dealer->finished[1]);
    for (int thread = 0; thread < dealer->threads; thread++)
        request.hungry += dealer->hungry[thread];
    request.hungry = max64(0, request.hungry - queued);
    // A share that was cut down must be half gone too.
    if (request.hungry || 2 * queued + 1 < min64(pace, dealer->share)) request.pace = pace;
    return request;
}

static void take_reply(chunk_dealer *dealer)
{
    pthread_mutex_lock(&dealer->lock);
    if (count_of(dealer->reply.chunks)) dealer->queue[1] = dealer->reply.chunks;
    if (dealer->request.hungry || dealer->request.pace)
        dealer->share = count_of(dealer->reply.chunks);
    dealer->exhausted = dealer->reply.exhausted;
    pthread_mutex_unlock(&dealer->lock);
    dealer->stopped |= dealer->reply.stop;
}

static void ask(chunk_dealer *dealer)
{
    const double now = wall_now();
    if (dealer->receive != MPI_REQUEST_NULL) {
        if (!wait_test(&dealer->receive, now)) return;
        take_reply(dealer);
    }
    pthread_mutex_lock(&dealer->lock);
    if (now - dealer->interval_began > interval) {
        dealer->finished[1] = dealer->finished[0], dealer->finished[0] = 0;
        dealer->interval_began = now;
    }
    const deal_request request = make_request(dealer);
    const bool asks = request.hungry || request.pace || now - dealer->asked_at > interval;
    if (asks) dealer->done = (soup_amount){0};
    pthread_mutex_unlock(&dealer->lock);
    if (!asks) return;
    dealer->asked_at = now, dealer->request = request;
    MPI_Irecv(&dealer->reply, sizeof dealer->reply, MPI_BYTE, 0, 0, dealer->comm, &dealer->receive);
    ranks_send(dealer->comm, &request, sizeof request, 0, 0);
}

bool dealer_poll(chunk_dealer *dealer, bool stop)
{
    dealer->stopped |= stop;
    if (dealer->rank == 0)
        answer_requests(dealer);
    else if (!dealer->stopped)
        ask(dealer);
    wait_poll_watchdog();
    return !dealer->stopped;
}

void dealer_leave(chunk_dealer *dealer, bool stop)
{
    dealer->stopped |= stop;
    if (dealer->rank == 0) return;
    if (dealer->receive != MPI_REQUEST_NULL) wait_with_backoff(&dealer->receive);
    const deal_request last = {.done = dealer->done, dealer->stopped, .leaves = true};
    ranks_send(dealer->comm, &last, sizeof last, 0, 0);
}

bool dealer_has_others(const chunk_dealer *dealer)
{
    return dealer->others > 0;
}

soup_amount dealer_count_done(chunk_dealer *dealer)
{
    pthread_mutex_lock(&dealer->lock);
    const soup_amount done = dealer->done;
    pthread_mutex_unlock(&dealer->lock);
    return done;
}

int64_t dealer_count_requests(const chunk_dealer *dealer)
{
    return dealer->requests;
}

void dealer_destroy(chunk_dealer *dealer)
{
    ranks_free(dealer->comm);
    pthread_mutex_destroy(&dealer->lock);
    free(dealer);
}
