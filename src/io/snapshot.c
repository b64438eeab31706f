// A snapshot's raster, of which each rank moves its own band with MPI-IO.
#include "io/snapshot.h"

#include "base/integer.h"
#include "io/chunk.h"
#include "io/replace.h"
#include "life/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_AHEAD_BYTES = 8 << 20 };

typedef struct {
    const char *path;
    const life_board *board;
    life_board *filled; // the same board when reading, and NULL when writing
    int fd;
    MPI_File handle;
    int64_t offset; // of row 0
    uint64_t sum;   // of the digest's terms for this rank's band
} raster_file;

static bool fail(const raster_file *raster, const char *cause, halolife_error *error)
{
    if (!raster->filled) return error_failed(error, "can't write %s: %s", raster->path, cause);
    return error_invalid(error, "can't read %s: %s", raster->path, cause);
}

static bool succeeded(const raster_file *raster, int code, halolife_error *error)
{
    if (code == MPI_SUCCESS) return true;
    char cause[MPI_MAX_ERROR_STRING];
    int class, length;
    MPI_Error_class(code, &class);
    MPI_Error_string(class, cause, &length);
    return fail(raster, cause, error);
}

// MPI gets the open file under a short, plain name: ROMIO takes a colon for the end of a driver's
// name, and Open MPI overruns a buffer on long paths. Bands don't interleave, so collective calls
// would gain nothing, and they can hang when one rank fails.
static bool open_raster(raster_file *raster, halolife_error *error)
{
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", raster->fd);
    int mode = raster->filled ? MPI_MODE_RDONLY : MPI_MODE_WRONLY;
    return succeeded(
        raster, MPI_File_open(MPI_COMM_SELF, name, mode, MPI_INFO_NULL, &raster->handle), error);
}

static bool close_raster(raster_file *raster, bool ok, halolife_error *error)
{
    int code = MPI_File_close(&raster->handle);
    return ok && succeeded(raster, code, error);
}

// On a full disk Open MPI reports success, and only the count tells.
static bool transfer(const raster_file *raster, int64_t offset, void *bytes, int count,
                     halolife_error *error)
{
    MPI_Status status;
    errno = 0;
    int code = raster->filled
                   ? MPI_File_read_at(raster->handle, offset, bytes, count, MPI_BYTE, &status)
                   : MPI_File_write_at(raster->handle, offset, bytes, count, MPI_BYTE, &status);
    int cause = errno, moved = 0;
    if (code == MPI_SUCCESS) MPI_Get_count(&status, MPI_BYTE, &moved);
    if (moved == count) return true;
    if (cause) return fail(raster, strerror(cause), error);
    return succeeded(raster, code, error) &&
           fail(raster, raster->filled ? "it is cut off" : "the disk may be full", error);
}

static int64_t row_offset(const raster_file *raster, int64_t row)
{
    return raster->offset + row * (int64_t)board_describe(raster->board)->row_bytes;
}

// Threads take turns at the file: converting and hashing rows is what takes the time.
static bool transfer_chunk(const raster_file *raster, const row_chunk *chunk, halolife_error *error)
{
    int64_t offset = row_offset(raster, chunk->first);
    int count = (int)chunk_bytes(chunk);
    bool ok;
#pragma omp critical(snapshot_file)
    ok = transfer(raster, offset, chunk->bits, count, error);
    // These hints keep the disk at work in the meantime.
    if (raster->filled)
        posix_fadvise(raster->fd, offset + READ_AHEAD_BYTES, count, POSIX_FADV_WILLNEED);
    else
        sync_file_range(raster->fd, offset, count, SYNC_FILE_RANGE_WRITE);
    return ok;
}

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

static bool transfer_strip(const raster_file *raster, int strip, int strips, uint64_t *sum,
                           halolife_error *error)
{
    row_chunk chunk;
    bool ok = chunk_create_share(&chunk, raster->board, strip, strips, error);
    while (ok && chunk_next(&chunk)) {
        if (!raster->filled) board_get_rows(raster->board, chunk.first, chunk.count, chunk.bits);
        ok = transfer_chunk(raster, &chunk, error);
        *sum += digest_chunk(&chunk, board_describe(raster->board)->config.cols);
        if (raster->filled) board_set_rows(raster->filled, chunk.first, chunk.count, chunk.bits);
    }
    chunk_destroy(&chunk);
    return ok;
}

// The band is divided as the engine divides it, since only different strips may be set at once.
static bool transfer_band(raster_file *raster, halolife_error *error)
{
    const board_facts *facts = board_describe(raster->board);
    int level;
    MPI_Query_thread(&level);
    int threads = level >= MPI_THREAD_SERIALIZED ? facts->config.threads : 1;
    int strips = (int)max64(1, min64(threads, facts->band_rows));
    uint64_t sum = 0;
    bool ok = true;
#pragma omp parallel for num_threads(strips) schedule(static, 1) reduction(+ : sum) reduction(&& : ok)
    for (int strip = 0; strip < strips; strip++) {
        halolife_error cause;
        if (transfer_strip(raster, strip, strips, &sum, &cause)) continue;
        ok = false;
#pragma omp critical(snapshot_file)
        *error = cause;
    }
    raster->sum = sum;
    return ok;
}

// Collective.
static uint64_t whole_digest(const raster_file *raster)
{
    const board_facts *facts = board_describe(raster->board);
    uint64_t sum;
    MPI_Allreduce(&raster->sum, &sum, 1, MPI_UINT64_T, MPI_SUM, facts->comm);
    return digest_finish(facts->config.rows, facts->config.cols, sum);
}

static bool check_length(const raster_file *raster, int64_t rows, halolife_error *error)
{
    struct stat file;
    if (raster->fd < 0 || fstat(raster->fd, &file) != 0)
        return fail(raster, strerror(errno), error);
    return file.st_size >= row_offset(raster, rows) ||
           error_invalid(error, "%s: the file is cut off: it has %" PRId64 " of %" PRId64 " bytes",
                         raster->path, (int64_t)file.st_size, row_offset(raster, rows));
}

bool snapshot_read(const char *path, const snapshot_header *header, life_board *board,
                   halolife_error *error)
{
    const board_facts *facts = board_describe(board);
    raster_file raster = {
        .path = path, .board = board, .filled = board, .offset = header->raster_offset};
    raster.fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = check_length(&raster, facts->config.rows, error) && open_raster(&raster, error) &&
              close_raster(&raster, transfer_band(&raster, error), error);
    if (raster.fd >= 0) close(raster.fd);
    return error_agree(facts->comm, ok, error) &&
           snapshot_check_digest(path, header, whole_digest(&raster), error);
}

// Finds a full disk before any time is spent, where the file system can do that.
static bool reserve(const raster_file *raster, int64_t rows, halolife_error *error)
{
    return fallocate(raster->fd, 0, 0, row_offset(raster, rows)) == 0 ||
           (errno != ENOSPC && errno != EDQUOT && errno != EFBIG) ||
           fail(raster, strerror(errno), error);
}

// Collective. The header goes in last, once the digest is known.
static bool write_contents(raster_file *raster, snapshot_header *header, halolife_error *error)
{
    const board_facts *facts = board_describe(raster->board);
    char text[SNAPSHOT_HEADER_SIZE];
    raster->offset = snapshot_header_text(header, text);
    bool reserved = facts->rank != 0 || reserve(raster, facts->config.rows, error);
    if (!error_agree(facts->comm, reserved, error)) return false;

    bool opened = open_raster(raster, error);
    bool ok = opened && transfer_band(raster, error);
    header->digest = whole_digest(raster);
    if (ok && facts->rank == 0)
        ok = transfer(raster, 0, text, snapshot_header_text(header, text), error);
    ok = ok && succeeded(raster, MPI_File_sync(raster->handle), error);
    // An MPI library may also keep a failed sync to itself.
    ok = ok && (fdatasync(raster->fd) == 0 || fail(raster, strerror(errno), error));
    return opened && close_raster(raster, ok, error);
}

bool snapshot_write(const char *path, const life_board *board, const life_scene *scene,
                    const snapshot_origin *origin, halolife_error *error)
{
    MPI_Comm comm = board_describe(board)->comm;
    snapshot_header header = {.version = SNAPSHOT_VERSION, .scene = *scene, .has_origin = origin};
    if (origin) header.origin = *origin;
    replacement file;
    if (!replace_begin_shared(comm, &file, path, error)) return false;
    raster_file raster = {.path = path, .board = board, .fd = file.fd};
    return replace_end_shared(comm, &file, write_contents(&raster, &header, error), error);
}
