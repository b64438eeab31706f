#include "io/checkpoint.h"

#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
#include "io/load.h"
#include "io/output.h"
#include "io/snapshot.h"
#include "life/gather.h"

#include <assert.h>

checkpoint_format checkpoint_format_for(const char *path)
{
    return output_is_rle(path) ? CHECKPOINT_RLE : CHECKPOINT_SNAPSHOT;
}

bool checkpoint_digest_origin(checkpoint_format format, const life_board *board,
                              const life_metadata *metadata, uint64_t *digest,
                              halolife_error *error)
{
    if (format == CHECKPOINT_SNAPSHOT)
        *digest = board_digest(board);
    else if (!gather_live_digest(board, metadata->left, metadata->top, digest, error))
        return false;
    return board_check(board, error);
}

bool checkpoint_write(const char *path, const life_board *board, const life_metadata *metadata,
                      halolife_error *error)
{
    assert(metadata->has_origin && !metadata->region.width);
    return (output_is_rle(path) ? output_write : snapshot_write)(path, board, metadata, error);
}

static bool survey(const char *path, checkpoint_file *file, halolife_error *error)
{
    pattern_facts *pattern = &file->pattern;
    const pattern_pass pass = {.skip_raster = true, .poll = wait_poll_watchdog};
    if (!pattern_read(path, &pass, pattern, error)) return false;
    if (pattern->rle.is_checkpoint) {
        file->format = CHECKPOINT_RLE;
        file->metadata = arrange_grid(pattern->grid, pattern->rule, pattern->generation);
        file->metadata.unbounded = !pattern->grid.shape;
        file->metadata.origin = pattern->rle.origin;
        return true;
    }
    file->metadata = pattern->snapshot.metadata;
    if (!file->metadata.has_origin) return error_invalid(error, "it is not a checkpoint");
    return pattern->raster_skipped ||
           error_invalid(error, "it is gzipped or converted to text, which must be undone first");
}

bool checkpoint_open(MPI_Comm comm, const char *path, checkpoint_file *file, halolife_error *error)
{
    *file = (checkpoint_file){CHECKPOINT_SNAPSHOT};
    if (!error_agree(comm, ranks_own(comm) != 0 || survey(path, file, error), error)) return false;
    ranks_broadcast(comm, file, sizeof *file, 0);
    return file->format == CHECKPOINT_RLE ||
           snapshot_check_length(comm, path, &file->pattern.snapshot, error);
}

bool checkpoint_load(const char *path, const checkpoint_file *file, const life_metadata *metadata,
                     life_board *board, halolife_error *error)
{
    if (file->format == CHECKPOINT_SNAPSHOT)
        return snapshot_read(path, &file->pattern.snapshot, board, error);
    const arrangement layout = {*metadata, .col = -metadata->left, .row = -metadata->top};
    if (!arrange_fits(file->pattern.live, &layout))
        return error_invalid(error, "its cells lie beyond this run's board");
    const pattern_pass pass = {.poll = wait_poll_watchdog};
    return error_agree(board_comm(board),
                       load_band(path, pass, &file->pattern, &layout, board, error), error) &&
           board_check(board, error);
}
