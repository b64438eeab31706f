#include "cli/run/plane.h"

#include "life/gather.h"

#include <inttypes.h>
#include <math.h>

// Life spreads by at most one cell a generation. Sides that are shorter than `least_side` don't
// count.
static bool find_room(const life_run *run, int64_t least_side, int64_t *room, halolife_error *error)
{
    const int64_t rows = run->metadata.rows, cols = run->metadata.cols;
    *room = INT64_MAX;
    if (!run->metadata.unbounded || max64(rows, cols) < least_side) return true;
    cell_box box;
    if (!gather_live_box(run->board, &box, error)) return false;
    if (box.rows && rows >= least_side) *room = min64(box.top, rows - box.top - box.rows);
    if (box.rows && cols >= least_side)
        *room = min64(*room, min64(box.left, cols - box.left - box.cols));
    return true;
}

bool run_plane_room(const life_run *run, int64_t *generations, halolife_error *error)
{
    return find_room(run, 0, generations, error);
}

// A side that isn't at the limit was made long enough for the whole run.
bool run_plane_extend(life_run *run, halolife_error *error)
{
    const int64_t now = run_generation(run);
    if (now < run->safe_generation) return true;
    int64_t room;
    if (!find_room(run, BOARD_MAX_SIDE - 1, &room, error)) return false;
    run->safe_generation = now + min64(room, run->last_generation - now);
    return true;
}

bool run_plane_refuse(const life_run *run, halolife_error *error)
{
    const char *checkpoint = run->options.checkpoint;
    return error_failed(error,
                        "at generation %" PRId64 " the pattern has reached the edge of the largest "
                        "board, which has %" PRId64 " cells a side%s%s",
                        run_generation(run), BOARD_MAX_SIDE, checkpoint ? "; it is saved in " : "",
                        checkpoint ? checkpoint : "");
}

// The digest hashes dead cells too, 8,192 at a time, and --generations says how many there are.
bool run_plane_has_digest(const life_metadata *metadata, int64_t population)
{
    const double cells = (double)metadata->rows * (double)max64(metadata->cols, 8192);
    return !metadata->unbounded || cells <= fmax(0x1p40, 0x1p24 * (double)population);
}
