#include "sync/ports/wiring.h"

#include "base/mpi/ranks.h"
#include "base/text/duration.h"
#include "base/text/nearest.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ENTRIES = 1000000 }; // in a job

static const char *const kinds[] = {"output", "input", "connection"};

static bool copy_name(wiring_name copy, const char *name, halolife_error *error)
{
    if (!name || !*name) return error_invalid(error, "a port needs a name");
    if (strlen(name) > HALOLIFE_SYNC_MAX_NAME)
        return error_invalid(error, "a port's name or type has at most %d bytes, unlike %.60s...",
                             HALOLIFE_SYNC_MAX_NAME, name);
    memcpy(copy, name, strlen(name) + 1);
    return true;
}

static void add(wiring_list *list, const wiring_entry *entry)
{
    if (list->count <= MOST_ENTRIES &&
        pool_extend(&list->pool, list->entries, list->count, &list->mistake))
        list->entries[list->count++] = *entry;
    else
        error_set(&list->mistake, HALOLIFE_INVALID, "no room for %d ports and connections",
                  list->count + 1);
}

static bool check_port(const wiring_entry *port, halolife_error *error)
{
    const char *kind = kinds[port->kind];
    if (!port->step)
        return error_invalid(error,
                             "the %s %s is for asset %d of its rank, which has no such asset", kind,
                             port->name, port->asset);
    if (!port->value) return error_invalid(error, "the %s %s has no memory", kind, port->name);
    return (port->size > 0 && port->size <= HALOLIFE_SYNC_MAX_PORT_SIZE) ||
           error_invalid(error, "the %s %s must have 1 to %d bytes, not %zu", kind, port->name,
                         HALOLIFE_SYNC_MAX_PORT_SIZE, port->size);
}

void wiring_add_port(wiring_list *list, wiring_kind kind, int asset, int64_t step, const char *name,
                     const char *type, void *value, size_t size)
{
    wiring_entry port = {kind, .asset = asset, .value = value, .size = size, .step = step};
    halolife_error *error = &list->mistake;
    if (error->status == HALOLIFE_OK && copy_name(port.name, name, error) &&
        (!type || !*type || copy_name(port.type, type, error)) && check_port(&port, error))
        add(list, &port);
}

void wiring_add_connection(wiring_list *list, const char *from, const char *to, int64_t delay)
{
    wiring_entry connection = {WIRING_CONNECTION, .delay = delay};
    halolife_error *error = &list->mistake;
    if (error->status != HALOLIFE_OK || !copy_name(connection.from, from, error) ||
        !copy_name(connection.name, to, error))
        return;
    if (delay >= 0 && delay <= HALOLIFE_SYNC_MAX_TIME)
        add(list, &connection);
    else
        error_set(error, HALOLIFE_INVALID, "the delay from %s to %s must be from 0s to %s, not %s",
                  from, to, duration_us(HALOLIFE_SYNC_MAX_TIME).text, duration_us(delay).text);
}

static bool check_no_mistake(const wiring_list *list, halolife_error *error)
{
    if (list->mistake.status != HALOLIFE_OK) *error = list->mistake;
    return list->mistake.status == HALOLIFE_OK;
}

bool wiring_check_empty(const wiring_list *list, halolife_error *error)
{
    if (list->count > 0)
        return error_invalid(error,
                             "the %s for %s comes too late: declare it before the first start",
                             kinds[list->entries->kind], list->entries->name);
    return check_no_mistake(list, error);
}

void wiring_clear(wiring_list *list)
{
    pool_free(&list->pool);
    *list = (wiring_list){0};
}

// Each rank writes its own part of a zeroed list, so an OR gives all of it to all.
static bool gather(MPI_Comm comm, const wiring_list *list, wiring *job, int *count,
                   halolife_error *error)
{
    int64_t total = list->count;
    ranks_reduce(comm, &total, 1, MPI_INT64_T, MPI_SUM);
    if (total > MOST_ENTRIES)
        return error_invalid(error, "a job can have %d ports and connections in all, not %lld",
                             MOST_ENTRIES, (long long)total);
    *count = (int)total;
    const bool ok = pool_fill(&job->pool, job->entries, total, error) &&
                    pool_fill(&job->pool, job->wires, total, error);
    if (!error_agree(comm, ok, error)) return false;
    wiring_entry *mine = job->entries + ranks_sum_before(comm, list->count);
    for (int i = 0; i < list->count; i++) {
        mine[i] = list->entries[i];
        mine[i].rank = ranks_own(comm);
    }
    ranks_reduce(comm, job->entries, (int)(total * sizeof *mine), MPI_BYTE, MPI_BOR);
    return true;
}

static int by_name(const void *left, const void *right)
{
    const wiring_entry *a = left, *b = right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static int by_output(const void *left, const void *right)
{
    const wire *a = left, *b = right;
    return a->output != b->output ? (a->output < b->output ? -1 : 1)
                                  : a->input->rank - b->input->rank;
}

// Two entries may share a name only if they declare the same connection, as several ranks may.
static bool check_duplicates(const wiring_entry *a, const wiring_entry *b, halolife_error *error)
{
    if (a->kind != WIRING_CONNECTION)
        return error_invalid(error, "two %ss are named %s, on ranks %d and %d", kinds[a->kind],
                             a->name, a->rank, b->rank);
    if (strcmp(a->from, b->from) != 0)
        return error_invalid(error, "the input %s has two sources, %s and %s", a->name, a->from,
                             b->from);
    return a->delay == b->delay ||
           error_invalid(error, "the connection from %s to %s has two delays, %s and %s", a->from,
                         a->name, duration_us(a->delay).text, duration_us(b->delay).text);
}

static const wiring_entry *find(const wiring_entry *entries, int count, wiring_kind kind,
                                const wiring_name name, halolife_error *error)
{
    wiring_entry wanted = {kind};
    memcpy(wanted.name, name, sizeof wanted.name);
    const wiring_entry *found = bsearch(&wanted, entries, count, sizeof *entries, by_name);
    if (found) return found;
    nearest_name nearest = {name};
    for (int i = 0; i < count; i++)
        if (entries[i].kind == kind) nearest_consider(&nearest, entries[i].name);
    error_set(error, HALOLIFE_INVALID, "no %s is named %s%s", kinds[kind], name,
              nearest_hint(&nearest).text);
    return NULL;
}

static bool check_ends(const wiring_entry *output, const wiring_entry *input, halolife_error *error)
{
    if (*output->type && *input->type && strcmp(output->type, input->type) != 0)
        return error_invalid(error, "the output %s is %s, but the input %s is %s", output->name,
                             output->type, input->name, input->type);
    return output->size == input->size ||
           error_invalid(error, "the output %s has %zu bytes, but the input %s has %zu",
                         output->name, output->size, input->name, input->size);
}

static bool resolve(wiring *job, int count, halolife_error *error)
{
    qsort(job->entries, count, sizeof *job->entries, by_name);
    for (const wiring_entry *entry = job->entries; entry < job->entries + count; entry++) {
        if (entry > job->entries && by_name(entry - 1, entry) == 0) {
            if (!check_duplicates(entry - 1, entry, error)) return false;
        } else if (entry->kind == WIRING_CONNECTION) {
            const wiring_entry *output =
                find(job->entries, count, WIRING_OUTPUT, entry->from, error);
            const wiring_entry *input =
                output ? find(job->entries, count, WIRING_INPUT, entry->name, error) : NULL;
            if (!input || !check_ends(output, input, error)) return false;
            job->wires[job->count++] = (wire){output, input, entry->delay};
        }
    }
    qsort(job->wires, job->count, sizeof *job->wires, by_output);
    return true;
}

bool wiring_join(MPI_Comm comm, const wiring_list *list, wiring *job, halolife_error *error)
{
    *job = (wiring){0};
    int count = 0;
    return error_agree(comm, check_no_mistake(list, error), error) &&
           gather(comm, list, job, &count, error) &&
           error_agree(comm, resolve(job, count, error), error);
}
