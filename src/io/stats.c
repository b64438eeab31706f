#include "io/stats.h"

#include "files/lock.h"
#include "files/replace.h"
#include "io/stats_text.h"

#include <inttypes.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_UNSYNCED = 16 * STATS_MOST_AT_ONCE };

static bool flush(FILE *stream, const char *path, halolife_error *error)
{
    return (fflush(stream) == 0 && !ferror(stream)) || error_cant_write(error, path);
}

static bool write_beginning(stats_file *stats, halolife_error *error)
{
    const stats_plan *plan = &stats->plan;
    stats_print_header(stats->stream);
    if (plan->resumed && !stats_read(plan, stats->stream, &stats->first, error)) return false;
    if (stats->first < 0 && stats_last_due(plan) == plan->start.generation) {
        stats->first = plan->start.generation;
        stats_print_row(stats->stream, plan->start);
    }
    return flush(stats->stream, plan->path, error);
}

bool stats_check(const stats_plan *plan, halolife_error *error)
{
    return !plan->resumed || stats_read(plan, NULL, &(int64_t){0}, error);
}

// The rows up to the start replace the old file atomically. Later rows are appended to the new one.
bool stats_open(stats_file *stats, const stats_plan *plan, halolife_error *error)
{
    *stats = (stats_file){*plan, .first = -1, .next = stats_last_due(plan) + plan->every};
    if (plan->checkpoint && !(stats->unsynced = malloc(MOST_UNSYNCED * sizeof *stats->unsynced)))
        return error_cant_write(error, plan->path);
    replacement file;
    if (!replace_begin(&file, plan->path, error)) return false;
    stats->stream = fdopen(dup(file.fd), "w");
    bool ok = stats->stream ? write_beginning(stats, error) : error_cant_write(error, plan->path);
    if (!replace_end(&file, ok, error)) return false;
    stats->whole_bytes = ftello(stats->stream);
    if (plan->checkpoint) {
        char rescue[PATH_MAX];
        stats_rescue_name(plan->checkpoint, rescue);
        unlink(rescue);
    }
    return true;
}

void stats_close(stats_file *stats)
{
    if (stats->stream) fclose(stats->stream);
    free(stats->unsynced);
}

// Cuts the file back to whole rows, because half a row would be read as a smaller population.
static bool mark_failed(stats_file *stats)
{
    __fpurge(stats->stream);
    (void)!ftruncate(fileno(stats->stream), stats->whole_bytes);
    stats->failed = true;
    return false;
}

bool stats_append(stats_file *stats, const int64_t *populations, int64_t count,
                  halolife_error *error)
{
    for (int64_t i = 0; i < count; i++, stats->next += stats->plan.every) {
        stats_print_row(stats->stream, (stats_row){stats->next, populations[i]});
        if (stats->unsynced) stats->unsynced[stats->unsynced_count++] = populations[i];
    }
    if (!flush(stats->stream, stats->plan.path, error)) return mark_failed(stats);
    stats->whole_bytes = ftello(stats->stream);
    return stats->unsynced_count <= MOST_UNSYNCED - STATS_MOST_AT_ONCE || stats_sync(stats, error);
}

bool stats_sync(stats_file *stats, halolife_error *error)
{
    if (fsync(fileno(stats->stream)) != 0)
        return error_cant_write(error, stats->plan.path) || mark_failed(stats);
    stats->unsynced_count = 0;
    return true;
}

static bool write_rescue(const stats_file *stats, const char *path)
{
    halolife_error cause;
    replacement file;
    if (!replace_begin(&file, path, &cause)) return false;
    FILE *stream = fdopen(dup(file.fd), "w");
    if (!stream) return replace_end(&file, false, &cause);
    stats_print_header(stream);
    for (int64_t i = 0, count = stats->unsynced_count; i < count; i++)
        stats_print_row(
            stream, (stats_row){stats->next - (count - i) * stats->plan.every, stats->unsynced[i]});
    const bool ok = flush(stream, path, &cause);
    return replace_end(&file, fclose(stream) == 0 && ok, &cause);
}

void stats_salvage(const stats_file *stats, halolife_error *error)
{
    if (!stats->failed || stats->unsynced_count == 0) return;
    const halolife_error before = *error;
    char name[PATH_MAX];
    stats_rescue_name(stats->plan.checkpoint, name);
    if (write_rescue(stats, name)) {
        error_set(error, before.status, "%s, with the latest stats in %s", before.message, name);
        return;
    }
    // With the file out of the way, the resumed run begins a new one.
    snprintf(name, sizeof name, "%s.before-%" PRId64, stats->plan.path, stats->next);
    lock_set locks = {0};
    locks_add(&locks, LOCK_FILE, name);
    if (locks_try(&locks, &(halolife_error){HALOLIFE_OK}) && rename(stats->plan.path, name) == 0)
        error_set(error, before.status, "%s; the stats lack their latest rows and are now %s",
                  before.message, name);
    locks_release(&locks);
}
