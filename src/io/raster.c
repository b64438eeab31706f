#include "io/raster.h"

#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
#include "files/offset.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { READ_AHEAD_BYTES = 8 << 20 };

int64_t raster_row_offset(const raster_file *raster, int64_t row)
{
    return raster->offset + row * (int64_t)board_get_plan(raster->board)->row_bytes;
}

bool raster_read(const raster_file *raster, int64_t first, int64_t count, uint8_t *rows,
                 halolife_error *error)
{
    const int64_t begin = raster_row_offset(raster, first);
    const int64_t size = raster_row_offset(raster, first + count) - begin;
    if (!offset_read(raster->fd, raster->path, rows, size, begin, error)) return false;
    // This hint keeps the disk at work while the rows are converted.
    posix_fadvise(raster->fd, begin + READ_AHEAD_BYTES, size, POSIX_FADV_WILLNEED);
    return true;
}

static bool put(const raster_file *raster, int64_t begin, const void *bytes, int64_t size,
                halolife_error *error)
{
    return offset_write_through(raster->fd, raster->path, bytes, size, begin, error);
}

// The offset in the file of a rank's band. `rank` may be the number of ranks.
static int64_t band_begin(const raster_file *raster, int rank)
{
    const row_partition *table = board_partition(raster->board);
    return rank == 0 ? 0 : raster_row_offset(raster, table->first_row[table->first_strip[rank]]);
}

// How many bytes at the start of a rank's band lie in a page that begins in an earlier band.
static int head_bytes(const raster_file *raster, int rank)
{
    const int64_t begin = band_begin(raster, rank);
    return (int)min64(-begin & (RASTER_PAGE_BYTES - 1), band_begin(raster, rank + 1) - begin);
}

// The rank that writes a rank's head.
static int head_writer(const raster_file *raster, int rank)
{
    const int64_t page = band_begin(raster, rank) & -RASTER_PAGE_BYTES;
    while (band_begin(raster, rank) > page) rank--;
    return rank;
}

bool raster_write(raster_file *raster, int64_t first, int64_t count, const uint8_t *rows,
                  halolife_error *error)
{
    const int rank = board_get_plan(raster->board)->rank;
    const int64_t begin = raster_row_offset(raster, first);
    const int64_t size = raster_row_offset(raster, first + count) - begin;
    const int64_t in_band = begin - band_begin(raster, rank);
    const int64_t kept = min64(size, max64(0, head_bytes(raster, rank) - in_band));
    if (kept) memcpy(raster->head + in_band, rows, kept);
    return put(raster, begin + kept, rows + kept, size - kept, error);
}

bool raster_write_header(const raster_file *raster, const char *header, halolife_error *error)
{
    return put(raster, 0, header, raster->offset, error);
}

bool raster_finish(raster_file *raster, bool ok, halolife_error *error)
{
    const board_plan *plan = board_get_plan(raster->board);
    const int mine = head_bytes(raster, plan->rank);
    MPI_Request sent = MPI_REQUEST_NULL;
    if (mine)
        MPI_Isend(raster->head, mine, MPI_BYTE, head_writer(raster, plan->rank), BOARD_FILE_TAG,
                  board_comm(raster->board), &sent);

    // The rest of this band's last page, if that begins in this band.
    const int64_t end = band_begin(raster, plan->rank + 1), page = end & -RASTER_PAGE_BYTES;
    const bool shared = page < end && page >= band_begin(raster, plan->rank);
    uint8_t tail[RASTER_PAGE_BYTES];
    int size = 0;
    for (int rank = plan->rank + 1; shared && rank < plan->ranks; rank++) {
        if (band_begin(raster, rank) >= page + RASTER_PAGE_BYTES) break;
        const int part = head_bytes(raster, rank);
        if (part) ranks_receive(board_comm(raster->board), tail + size, part, rank, BOARD_FILE_TAG);
        size += part;
    }
    wait_for_request(&sent, plan->oversubscribed);
    return ok && put(raster, end, tail, size, error) &&
           (fsync(raster->fd) == 0 || error_cant_write(error, raster->path));
}
