#include "cli/watchdog.h"

#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
#include "base/os/wall.h"
#include "cli/print.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CALL_TAG, ANSWER_TAG, MOST_NAMED = 4 };

// In seconds. Ranks are a little more patient in their order, so that mostly only one calls.
static const double patience = 10, patience_per_rank = 0.01, time_to_answer = 2;
static const double look_gap = 0.02, longest_report_gap = 600;

struct watchdog {
    MPI_Comm comm;
    int rank, ranks;
    host_name *hosts;
    // Each call is answered in the end, and a rank that still owes an answer isn't called again.
    bool *owes;
    int owing;

    double looked_at;
    double awake_since;         // when this rank was last seen to have stood still itself
    double called_at, heard_at; // of this rank's open call, or 0, and of a lower rank's latest
    double next_call, next_report, next_own_report;
    bool reported;
};

static void send_nothing(const watchdog *roll, int to, int tag)
{
    MPI_Request request;
    MPI_Isend(NULL, 0, MPI_BYTE, to, tag, roll->comm, &request);
    MPI_Request_free(&request);
}

static void take_messages(watchdog *roll, double now)
{
    for (;;) {
        int found;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, roll->comm, &found, &status);
        if (!found) return;
        const int from = status.MPI_SOURCE;
        MPI_Recv(NULL, 0, MPI_BYTE, from, status.MPI_TAG, roll->comm, MPI_STATUS_IGNORE);
        if (status.MPI_TAG == ANSWER_TAG) {
            roll->owes[from] = false;
            roll->owing--;
        } else {
            send_nothing(roll, from, ANSWER_TAG);
            if (from < roll->rank) roll->heard_at = now;
        }
    }
}

static void call(watchdog *roll, double now)
{
    for (int rank = 0; rank < roll->ranks; rank++) {
        if (rank == roll->rank || roll->owes[rank]) continue;
        send_nothing(roll, rank, CALL_TAG);
        roll->owes[rank] = true;
        roll->owing++;
    }
    roll->called_at = now;
}

static void report(const watchdog *roll, double waited)
{
    char names[MOST_NAMED * (sizeof(host_name) + 24) + 32];
    int used = 0, named = 0;
    for (int rank = 0; rank < roll->ranks && named < MOST_NAMED; rank++)
        if (roll->owes[rank])
            used += sprintf(names + used, "%srank %d on %s", named++ ? ", " : "", rank,
                            roll->hosts[rank]);
    if (roll->owing > named) sprintf(names + used, " and %d more", roll->owing - named);
    print_own_message("warning: the job has waited %.0f s for %s, which %s answer", waited, names,
                      roll->owing == 1 ? "doesn't" : "don't");
}

// The lowest rank that calls does the reporting, at gaps that double.
static void conclude(watchdog *roll, double now, double waited)
{
    const bool ours = roll->owing > 0 && roll->heard_at < roll->called_at - time_to_answer;
    if (ours && now >= roll->next_report) {
        report(roll, waited);
        roll->reported = true;
        roll->next_report = now + fmin(waited, longest_report_gap);
    }
    roll->called_at = 0;
    roll->next_call = fmax(roll->next_call, now + patience / 2);
}

// The rank answers all the same, through its other threads, so it has to speak up itself.
static void report_hung_thread(watchdog *roll, double now)
{
    const double waited = now - fmax(wait_writing_since(), roll->awake_since);
    if (waited < patience || now < roll->next_own_report) return;
    print_own_message(
        "warning: the job has waited %.0f s for rank %d on %s, which hangs in writing its trace",
        waited, roll->rank, roll->hosts[roll->rank]);
    roll->next_own_report = now + fmin(waited, longest_report_gap);
}

static void look(void *context, double since)
{
    watchdog *roll = context;
    const double now = wall_now();
    if (now - roll->looked_at < look_gap) return;
    if (now - roll->looked_at > time_to_answer / 2) { // as when the whole job was suspended
        roll->awake_since = now;
        roll->called_at = 0;
    }
    roll->looked_at = now;
    take_messages(roll, now);
    report_hung_thread(roll, now);
    if (roll->reported && roll->owing == 0) {
        print_own_message("all ranks answer again");
        roll->reported = false;
        roll->next_report = 0;
    }

    const double waited = now - fmax(since, roll->awake_since);
    if (waited < patience + patience_per_rank * roll->rank) return;
    if (roll->called_at == 0 && now >= fmax(roll->next_call, roll->heard_at + patience))
        call(roll, now);
    else if (roll->called_at != 0 && now - roll->called_at > time_to_answer)
        conclude(roll, now, waited);
}

static void destroy(watchdog *roll)
{
    if (!roll) return;
    free(roll->hosts);
    free(roll->owes);
    free(roll);
}

watchdog *watchdog_begin(const cli_job *job)
{
    if (job->ranks == 1 || HALOLIFE_SIMULATED) return NULL;
    watchdog *roll = malloc(sizeof *roll);
    if (roll)
        *roll = (watchdog){.rank = job->rank,
                           .ranks = job->ranks,
                           .hosts = calloc(job->ranks, sizeof *roll->hosts),
                           .owes = calloc(job->ranks, sizeof *roll->owes)};
    if (!error_agree(job->comm, roll && roll->hosts && roll->owes, &(halolife_error){0})) {
        destroy(roll);
        return NULL;
    }
    host_name name;
    ranks_name_host(name);
    ranks_gather(job->comm, name, sizeof(host_name), roll->hosts);
    roll->comm = ranks_duplicate(job->comm);
    wait_set_watchdog(look, roll);
    return roll;
}

void watchdog_end(watchdog *roll)
{
    if (!roll) return;
    // MPI must end with no message left over, so the last answers are still given and taken.
    roll->next_call = INFINITY;
    while (roll->owing > 0) wait_poll_watchdog();
    ranks_barrier(roll->comm);
    wait_set_watchdog(NULL, NULL);
    MPI_Comm_free(&roll->comm);
    destroy(roll);
}
