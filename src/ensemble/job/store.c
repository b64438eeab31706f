#include "ensemble/job/store.h"

#include "base/mpi/wait.h"
#include "files/offset.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define FIRST_WORDS "halolife ensemble checkpoint "
enum { VERSION = 1, HEADER_BYTES = 4096 };

static const char remedy[] = "remove it or name another to start afresh";

// After the first, each line begins with the name of an option.
static void write_header(const chunk_layout *layout, char header[HEADER_BYTES])
{
    const ensemble_spec *spec = layout->spec;
    memset(header, 0, HEADER_BYTES);
    header += sprintf(header, FIRST_WORDS "%d\nboundary %s\ngenerations %" PRId64 "\n", VERSION,
                      spec->torus ? "torus" : "dead", spec->generations);
    for (spec_list list = 0; list < SPEC_LISTS; list++)
        header += sprintf(header, "%s %" PRId64 " %016" PRIx64 "\n", spec_list_name(list),
                          spec_count(spec, list), spec_hash(spec, list));
    sprintf(header, "stats %s\nstats-every %" PRId64 "\noutput %s\n",
            spec->stats_every ? "yes" : "no", spec->stats_every,
            layout->keeps_outcomes ? "yes" : "no");
}

static bool check_header(const chunk_layout *layout, const char *path, halolife_error *error)
{
    char ours[HEADER_BYTES], saved[HEADER_BYTES] = "";
    write_header(layout, ours);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return error_cant_read(error, path);
    const ssize_t size = read(fd, saved, sizeof saved);
    const bool ok = size >= 0 || error_cant_read(error, path);
    close(fd);
    if (!ok) return false;

    size_t same = 0, line = 0;
    for (; ours[same] && ours[same] == saved[same]; same++)
        if (ours[same] == '\n') line = same + 1;
    if (!ours[same]) return true;
    if (line == 0 || (ssize_t)same == size)
        return error_invalid(error, "can't resume from %s: %s; %s", path,
                             same < strlen(FIRST_WORDS) ? "it is no checkpoint of an ensemble"
                             : (ssize_t)same == size    ? "it is cut off"
                                                        : "a later halolife wrote it",
                             remedy);
    return error_invalid(error,
                         "can't resume from %s: it is from an ensemble with other --%.*s; %s", path,
                         (int)strcspn(ours + line, " "), ours + line, remedy);
}

static bool look(const chunk_layout *layout, const char *path, bool resume, bool *found,
                 halolife_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0) return errno == ENOENT || error_cant_read(error, path);
    if (!S_ISREG(status.st_mode))
        return error_invalid(error, "the checkpoint %s is not a regular file", path);
    *found = status.st_size > 0; // an empty file, as from mktemp, holds no work
    if (*found && !resume)
        return error_invalid(
            error, "the checkpoint %s exists; add --resume to go on from it, or %s", path, remedy);
    return !*found || check_header(layout, path, error);
}

bool store_find(MPI_Comm comm, const chunk_layout *layout, const char *path, bool resume,
                bool *found, halolife_error *error)
{
    *found = false;
    if (!error_agree(comm, ranks_own(comm) > 0 || look(layout, path, resume, found, error), error))
        return false;
    ranks_broadcast(comm, found, sizeof *found, 0);
    return true;
}

// Opening also makes NFS drop what it has cached of the file.
static bool open_all(record_store *store, halolife_error *error)
{
    store->fd =
        open(store->is_scratch ? store->scratch.temporary : store->path, O_RDWR | O_CLOEXEC);
    return error_agree(store->comm, store->fd >= 0 || error_cant_write(error, store->path), error);
}

static bool put_header(const record_store *store, int fd, halolife_error *error)
{
    char header[HEADER_BYTES];
    write_header(store->layout, header);
    return offset_write(fd, store->path, header, HEADER_BYTES, 0, error);
}

static bool create_checkpoint(const record_store *store, halolife_error *error)
{
    replacement file;
    return replace_begin(&file, store->path, error) &&
           replace_end(&file, put_header(store, file.fd, error), error);
}

bool store_open_checkpoint(record_store *store, const char *path, bool found, halolife_error *error)
{
    store->path = path;
    const bool ok = found || ranks_own(store->comm) > 0 || create_checkpoint(store, error);
    return error_agree(store->comm, ok, error) && open_all(store, error);
}

bool store_open_scratch(record_store *store, const char *path, halolife_error *error)
{
    store->path = path;
    store->is_scratch = replace_begin_shared(store->comm, &store->scratch, path, error);
    return store->is_scratch && open_all(store, error) &&
           error_agree(store->comm,
                       ranks_own(store->comm) > 0 || put_header(store, store->fd, error), error);
}

bool store_keep_scratch(const record_store *store, const char *path)
{
    bool kept = ranks_own(store->comm) == 0 && access(path, F_OK) != 0 &&
                rename(store->scratch.temporary, path) == 0;
    ranks_broadcast(store->comm, &kept, sizeof kept, 0);
    return kept;
}

bool store_flush(record_store *store, halolife_error *error)
{
    bool ok = store->is_scratch || fsync(store->fd) == 0 || error_cant_write(error, store->path);
    if (close(store->fd) != 0 && ok) ok = error_cant_write(error, store->path);
    store->fd = -1;
    return error_agree(store->comm, ok, error) && open_all(store, error);
}

void store_close(record_store *store)
{
    if (store->fd >= 0) close(store->fd);
    if (store->is_scratch)
        replace_end_shared(store->comm, &store->scratch, false, &(halolife_error){HALOLIFE_OK});
}

static uint64_t checksum_of(const soup_chunk *chunk, const uint8_t *record)
{
    return XXH3_64bits(record + sizeof(uint64_t), chunk->stored_bytes - sizeof(uint64_t)) | 1;
}

bool store_put(const record_store *store, const soup_chunk *chunk, uint8_t *record,
               halolife_error *error)
{
    ((record_head *)record)->checksum = checksum_of(chunk, record);
    wait_begin_write();
    const bool ok = offset_write(store->fd, store->path, record, chunk->stored_bytes,
                                 HEADER_BYTES + chunk->offset, error);
    wait_end_write();
    return ok;
}

bool store_read(const record_store *store, const soup_chunk *chunk, int64_t at, void *bytes,
                int64_t size, halolife_error *error)
{
    const int64_t offset = HEADER_BYTES + chunk->offset;
    record_head head;
    return offset_read(store->fd, store->path, &head, sizeof head, offset, error) &&
           ((head.checksum && head.chunk == chunk->number) ||
            error_failed(error, "results that were written for %s can't be read back",
                         store->path)) &&
           offset_read(store->fd, store->path, bytes, size, offset + at, error);
}

bool store_has(const record_store *store, const soup_chunk *chunk, point_sums *sums)
{
    uint8_t *record = malloc(chunk->stored_bytes);
    const bool whole =
        record &&
        store_read(store, chunk, 0, record, chunk->stored_bytes, &(halolife_error){HALOLIFE_OK}) &&
        ((record_head *)record)->checksum == checksum_of(chunk, record);
    if (whole) chunk_add_sums(chunk, record, sums);
    free(record);
    return whole;
}
