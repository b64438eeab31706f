#include "cli/watchdog.h"

#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
#include "base/os/wall.h"
#include "cli/print.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PING_TAG, ANSWER_TAG, MOST_NAMED = 4 };

// In seconds. Each rank waits a little longer than the one before, so that usually only one pings.
static const double timeout = 10, timeout_per_rank = 0.01, time_to_answer = 2;
static const double look_gap = 0.02, longest_report_gap = 600;

struct watchdog {
    MPI_Comm comm;
    int rank, ranks;
    host_name *hosts;
    bool *owes; // for each rank, whether it has yet to answer a ping; until then it gets no other
    int owing;  // how many ranks owe an answer

    double looked_at;
    double awake_since; // when this rank itself last came out of a pause
    double pinged_at;   // when this rank sent the pings that it now waits on, or 0
    double heard_at;    // when a lower rank last pinged this one
    double next_ping, next_report, next_own_report;
    bool reported;
};

static void send_nothing(const watchdog *dog, int to, int tag)
{
    MPI_Request request;
    MPI_Isend(NULL, 0, MPI_BYTE, to, tag, dog->comm, &request);
    MPI_Request_free(&request);
}

static void take_messages(watchdog *dog, double now)
{
    for (;;) {
        int found;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, dog->comm, &found, &status);
        if (!found) return;
        const int from = status.MPI_SOURCE;
        MPI_Recv(NULL, 0, MPI_BYTE, from, status.MPI_TAG, dog->comm, MPI_STATUS_IGNORE);
        if (status.MPI_TAG == ANSWER_TAG) {
            dog->owes[from] = false;
            dog->owing--;
        } else {
            send_nothing(dog, from, ANSWER_TAG);
            if (from < dog->rank) dog->heard_at = now;
        }
    }
}

static void ping_all(watchdog *dog, double now)
{
    for (int rank = 0; rank < dog->ranks; rank++) {
        if (rank == dog->rank || dog->owes[rank]) continue;
        send_nothing(dog, rank, PING_TAG);
        dog->owes[rank] = true;
        dog->owing++;
    }
    dog->pinged_at = now;
}

static void report(const watchdog *dog, double waited)
{
    char names[MOST_NAMED * (sizeof(host_name) + 24) + 32];
    int used = 0, named = 0;
    for (int rank = 0; rank < dog->ranks && named < MOST_NAMED; rank++)
        if (dog->owes[rank])
            used += sprintf(names + used, "%srank %d on %s", named++ ? ", " : "", rank,
                            dog->hosts[rank]);
    if (dog->owing > named) sprintf(names + used, " and %d more", dog->owing - named);
    print_own_message("warning: the job has waited %.0f s for %s, which %s answer", waited, names,
                      dog->owing == 1 ? "doesn't" : "don't");
}

// Ends a round of pings. Only the lowest rank that pings reports, and its gaps double.
static void conclude(watchdog *dog, double now, double waited)
{
    const bool ours = dog->owing > 0 && dog->heard_at < dog->pinged_at - time_to_answer;
    if (ours && now >= dog->next_report) {
        report(dog, waited);
        dog->reported = true;
        dog->next_report = now + fmin(waited, longest_report_gap);
    }
    dog->pinged_at = 0;
    dog->next_ping = fmax(dog->next_ping, now + timeout / 2);
}

// A rank with one hung thread still answers pings from its other threads, so it reports itself.
static void report_hung_thread(watchdog *dog, double now)
{
    const double waited = now - fmax(wait_writing_since(), dog->awake_since);
    if (waited < timeout || now < dog->next_own_report) return;
    print_own_message(
        "warning: the job has waited %.0f s for rank %d on %s, which hangs in writing its trace",
        waited, dog->rank, dog->hosts[dog->rank]);
    dog->next_own_report = now + fmin(waited, longest_report_gap);
}

static void look(void *context, double since)
{
    watchdog *dog = context;
    const double now = wall_now();
    if (now - dog->looked_at < look_gap) return;
    if (now - dog->looked_at > time_to_answer / 2) { // this rank paused, as in a suspended job
        dog->awake_since = now;
        dog->pinged_at = 0;
    }
    dog->looked_at = now;
    take_messages(dog, now);
    report_hung_thread(dog, now);
    if (dog->reported && dog->owing == 0) {
        print_own_message("all ranks answer again");
        dog->reported = false;
        dog->next_report = 0;
    }

    const double waited = now - fmax(since, dog->awake_since);
    if (waited < timeout + timeout_per_rank * dog->rank) return;
    if (dog->pinged_at == 0 && now >= fmax(dog->next_ping, dog->heard_at + timeout))
        ping_all(dog, now);
    else if (dog->pinged_at != 0 && now - dog->pinged_at > time_to_answer)
        conclude(dog, now, waited);
}

static void destroy(watchdog *dog)
{
    if (!dog) return;
    free(dog->hosts);
    free(dog->owes);
    free(dog);
}

watchdog *watchdog_begin(const cli_job *job)
{
    if (job->ranks == 1 || HALOLIFE_SIMULATED) return NULL;
    watchdog *dog = malloc(sizeof *dog);
    if (dog)
        *dog = (watchdog){.rank = job->rank,
                          .ranks = job->ranks,
                          .hosts = calloc(job->ranks, sizeof *dog->hosts),
                          .owes = calloc(job->ranks, sizeof *dog->owes)};
    if (!error_agree(job->comm, dog && dog->hosts && dog->owes, &(halolife_error){0})) {
        destroy(dog);
        return NULL;
    }
    host_name name;
    ranks_name_host(name);
    ranks_gather(job->comm, name, sizeof(host_name), dog->hosts);
    dog->comm = ranks_duplicate(job->comm);
    wait_set_watchdog(look, dog);
    return dog;
}

void watchdog_end(watchdog *dog)
{
    if (!dog) return;
    // MPI_Finalize allows no pending message, so every open ping is answered first.
    dog->next_ping = INFINITY;
    while (dog->owing > 0) wait_poll_watchdog();
    ranks_barrier(dog->comm);
    wait_set_watchdog(NULL, NULL);
    MPI_Comm_free(&dog->comm);
    destroy(dog);
}
