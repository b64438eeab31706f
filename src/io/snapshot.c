#include "io/snapshot.h"

#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
#include "files/replace.h"
#include "io/raster.h"
#include "life/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 512 << 10,    // a thread's buffer, which stays in its core's cache
    ALL_CHUNKS_BYTES = 8 << 20, // of a rank's threads together, unless one row each is more
};

// Reads a strip into `filled`, which is then the raster's board, or writes it if that is NULL.
// Adds the rows' terms of the digest to `sum`.
static bool transfer_strip(raster_file *raster, life_board *filled, row_range rows, int strips,
                           uint64_t *sum, halolife_error *error)
{
    const int64_t cols = board_get_plan(raster->board)->cols, row_bytes = divide_up(cols, 8);
    const int64_t chunk_rows = divide_up(min64(CHUNK_BYTES, ALL_CHUNKS_BYTES / strips), row_bytes);
    uint8_t *chunk = calloc(chunk_rows, row_bytes);
    bool ok = chunk || error_failed(error, "out of memory for a file's rows");
    for (int64_t first = rows.first; ok && first < rows.end; first += chunk_rows) {
        wait_poll_watchdog();
        const int64_t count = min64(chunk_rows, rows.end - first);
        if (filled) {
            ok = raster_read(raster, first, count, chunk, error);
            board_set_rows(filled, first, count, chunk);
        } else {
            board_get_rows(raster->board, first, count, chunk);
            ok = raster_write(raster, first, count, chunk, error);
        }
        for (int64_t i = 0; i < count; i++) {
            uint8_t *bits = chunk + i * row_bytes;
            if (cols % 8) bits[cols / 8] &= 0xff00 >> cols % 8; // image tools leave any padding
            *sum += digest_row(first + i, bits, row_bytes);
        }
    }
    free(chunk);
    return ok;
}

// Collective, but returns this rank's outcome. Gives the whole board's digest.
static bool transfer_band(raster_file *raster, life_board *filled, uint64_t *digest,
                          halolife_error *error)
{
    const board_plan *plan = board_get_plan(raster->board);
    const row_partition *table = board_partition(raster->board);
    const int strips = partition_strips_in(table, plan->rank);
    uint64_t sum = 0;
    bool ok = true;
#pragma omp parallel for num_threads(strips ? strips : 1) schedule(static, 1) reduction(+ : sum) reduction(&& : ok)
    for (int i = 0; i < strips; i++) {
        const row_range rows = partition_strip(table, table->first_strip[plan->rank] + i);
        halolife_error cause;
        if (transfer_strip(raster, filled, rows, strips, &sum, &cause)) continue;
        ok = false;
#pragma omp critical(snapshot_error)
        *error = cause;
    }
    ranks_reduce(board_comm(raster->board), &sum, 1, MPI_UINT64_T, MPI_SUM);
    *digest = digest_finish(plan->rows, plan->cols, sum);
    return ok && board_check_band(raster->board, error);
}

bool snapshot_check_length(MPI_Comm comm, const char *path, const snapshot_header *header,
                           halolife_error *error)
{
    const int64_t bytes =
        header->raster_offset + header->metadata.rows * divide_up(header->metadata.cols, 8);
    // Unlike stat, open makes NFS refresh the size that it has cached.
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    const bool ok =
        fd < 0 || fstat(fd, &file) != 0
            ? error_cant_read(error, path)
            : file.st_size >= bytes ||
                  error_invalid(error,
                                "%s: the file is cut off: it has %" PRId64 " of %" PRId64 " bytes",
                                path, (int64_t)file.st_size, bytes);
    if (fd >= 0) close(fd);
    return error_agree(comm, ok, error);
}

bool snapshot_read(const char *path, const snapshot_header *header, life_board *board,
                   halolife_error *error)
{
    MPI_Comm comm = board_comm(board);
    if (!snapshot_check_length(comm, path, header, error)) return false;
    raster_file raster = {.path = path, .board = board, .offset = header->raster_offset};
    raster.fd = open(path, O_RDONLY | O_CLOEXEC);
    uint64_t digest;
    bool ok = error_agree(comm, raster.fd >= 0 || error_cant_read(error, path), error) &&
              error_agree(comm, transfer_band(&raster, board, &digest, error), error);
    if (raster.fd >= 0) close(raster.fd);
    return ok && snapshot_check_digest(path, header, digest, error);
}

// Finds a full disk before any time is spent, where the file system can do that.
static bool reserve(const raster_file *raster, halolife_error *error)
{
    const int64_t bytes = raster_row_offset(raster, board_get_plan(raster->board)->rows);
    return fallocate(raster->fd, 0, 0, bytes) == 0 ||
           (errno != ENOSPC && errno != EDQUOT && errno != EFBIG) ||
           error_cant_write(error, raster->path);
}

// Collective. The header goes in last, once the digest is known.
static bool write_contents(raster_file *raster, snapshot_header *header, halolife_error *error)
{
    const board_plan *plan = board_get_plan(raster->board);
    char text[SNAPSHOT_HEADER_SIZE];
    raster->offset = snapshot_header_text(header, text);
    if (!error_agree(board_comm(raster->board), plan->rank != 0 || reserve(raster, error), error))
        return false;

    bool ok = transfer_band(raster, NULL, &header->digest, error);
    snapshot_header_text(header, text);
    ok = ok && (plan->rank != 0 || raster_write_header(raster, text, error));
    return raster_finish(raster, ok, error);
}

bool snapshot_write(const char *path, const life_board *board, const life_metadata *metadata,
                    halolife_error *error)
{
    MPI_Comm comm = board_comm(board);
    snapshot_header header = {.version = SNAPSHOT_VERSION, .metadata = *metadata};
    replacement file;
    if (!replace_begin_shared(comm, &file, path, error)) return false;
    raster_file raster = {.path = path, .board = board, .fd = file.fd};
    return replace_end_shared(comm, &file, write_contents(&raster, &header, error), error);
}
