// A snapshot's cells, of which each rank moves its own band.
#include "io/snapshot.h"

#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "files/replace.h"
#include "io/chunk.h"
#include "io/raster.h"
#include "life/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Image tools may leave anything in a row's padding.
static uint64_t digest_chunk(const row_chunk *chunk, int64_t cols)
{
    uint64_t sum = 0;
    for (int64_t row = chunk->first; row < chunk->first + chunk->count; row++) {
        uint8_t *bits = chunk_row(chunk, row);
        if (cols % 8) bits[cols / 8] &= 0xff00 >> cols % 8;
        sum += digest_row(row, bits, chunk->row_bytes);
    }
    return sum;
}

// `filled` is the raster's board when reading, and NULL when writing.
static bool transfer_strip(raster_file *raster, life_board *filled, row_range rows, int strips,
                           uint64_t *sum, halolife_error *error)
{
    row_chunk chunk;
    bool ok = chunk_create(&chunk, raster->board, rows, strips, error);
    while (ok && chunk_next(&chunk)) {
        if (filled) {
            ok = raster_read(raster, chunk.first, chunk.count, chunk.bits, error);
            board_set_rows(filled, chunk.first, chunk.count, chunk.bits);
        } else {
            board_get_rows(raster->board, chunk.first, chunk.count, chunk.bits);
            ok = raster_write(raster, chunk.first, chunk.count, chunk.bits, error);
        }
        *sum += digest_chunk(&chunk, board_describe(raster->board)->cols);
    }
    chunk_destroy(&chunk);
    return ok;
}

// Collective, but returns this rank's outcome. Gives the whole board's digest.
static bool transfer_band(raster_file *raster, life_board *filled, uint64_t *digest,
                          halolife_error *error)
{
    const board_facts *facts = board_describe(raster->board);
    const row_partition *table = board_partition(raster->board);
    const int strips = partition_strips_in(table, facts->rank);
    uint64_t sum = 0;
    bool ok = true;
#pragma omp parallel for num_threads(strips ? strips : 1) schedule(static, 1) reduction(+ : sum) reduction(&& : ok)
    for (int i = 0; i < strips; i++) {
        const row_range rows = partition_strip(table, table->first_strip[facts->rank] + i);
        halolife_error cause;
        if (transfer_strip(raster, filled, rows, strips, &sum, &cause)) continue;
        ok = false;
#pragma omp critical(snapshot_error)
        *error = cause;
    }
    ranks_reduce(facts->comm, &sum, 1, MPI_UINT64_T, MPI_SUM);
    *digest = digest_finish(facts->rows, facts->cols, sum);
    return ok && board_check_band(raster->board, error);
}

static int64_t file_bytes(const raster_file *raster)
{
    return raster_row_offset(raster, board_describe(raster->board)->rows);
}

static bool refuse_reading(const char *path, halolife_error *error)
{
    return error_invalid(error, "can't read %s: %s", path, strerror(errno));
}

bool snapshot_check_length(MPI_Comm comm, const char *path, const snapshot_header *header,
                           halolife_error *error)
{
    const int64_t bytes =
        header->raster_offset + header->metadata.rows * divide_up(header->metadata.cols, 8);
    // Opening it makes NFS look afresh.
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    const bool ok =
        fd < 0 || fstat(fd, &file) != 0
            ? refuse_reading(path, error)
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
    MPI_Comm comm = board_describe(board)->comm;
    if (!snapshot_check_length(comm, path, header, error)) return false;
    raster_file raster = {.path = path, .board = board, .offset = header->raster_offset};
    raster.fd = open(path, O_RDONLY | O_CLOEXEC);
    uint64_t digest;
    bool ok = error_agree(comm, raster.fd >= 0 || refuse_reading(path, error), error) &&
              error_agree(comm, transfer_band(&raster, board, &digest, error), error);
    if (raster.fd >= 0) close(raster.fd);
    return ok && snapshot_check_digest(path, header, digest, error);
}

// Finds a full disk before any time is spent, where the file system can do that.
static bool reserve(const raster_file *raster, halolife_error *error)
{
    return fallocate(raster->fd, 0, 0, file_bytes(raster)) == 0 ||
           (errno != ENOSPC && errno != EDQUOT && errno != EFBIG) ||
           error_failed(error, "can't write %s: %s", raster->path, strerror(errno));
}

// Collective. The header goes in last, once the digest is known.
static bool write_contents(raster_file *raster, snapshot_header *header, halolife_error *error)
{
    const board_facts *facts = board_describe(raster->board);
    char text[SNAPSHOT_HEADER_SIZE];
    raster->offset = snapshot_header_text(header, text);
    if (!error_agree(facts->comm, facts->rank != 0 || reserve(raster, error), error)) return false;

    bool ok = transfer_band(raster, NULL, &header->digest, error);
    snapshot_header_text(header, text);
    ok = ok && (facts->rank != 0 || raster_write_header(raster, text, error));
    return raster_finish(raster, ok, error);
}

bool snapshot_write(const char *path, const life_board *board, const life_metadata *metadata,
                    halolife_error *error)
{
    MPI_Comm comm = board_describe(board)->comm;
    snapshot_header header = {.version = SNAPSHOT_VERSION, .metadata = *metadata};
    replacement file;
    if (!replace_begin_shared(comm, &file, path, error)) return false;
    raster_file raster = {.path = path, .board = board, .fd = file.fd};
    return replace_end_shared(comm, &file, write_contents(&raster, &header, error), error);
}
