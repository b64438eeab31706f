#include "io/view.h"

#include "formats/writer.h"
#include "life/gather.h"

enum {
    LEAST_SIDE = 64,
    SIDE_PER_MARGIN = 16, // life is kept this far from the edge
    SIDE_PER_SPECK = 8,   // the view zooms in on life that has become this small
};

cell_box view_box(const life_metadata *metadata)
{
    const life_region region = metadata->region;
    if (!region.width) return (cell_box){.rows = metadata->rows, .cols = metadata->cols};
    return (cell_box){region.y - metadata->top, region.x - metadata->left, region.height,
                      region.width};
}

life_region view_region(const life_metadata *metadata, cell_box box)
{
    return (life_region){metadata->left + box.left, metadata->top + box.top, box.cols, box.rows};
}

// Life fills at most two thirds of the side, which leaves it room to grow.
static life_region centre_on(life_region live, int64_t least_side)
{
    int64_t side = least_side;
    while (2 * side < 3 * max64(live.width, live.height)) side *= 2;
    return (life_region){live.x - (side - live.width) / 2, live.y - (side - live.height) / 2, side,
                         side};
}

// Along one axis: the start nearest to `start` at which the view has life within its margins.
static int64_t pan(int64_t start, int64_t side, int64_t live_start, int64_t live_length)
{
    const int64_t margin = side / SIDE_PER_MARGIN;
    return min64(max64(start, live_start + live_length + margin - side), live_start - margin);
}

// The view changes only when it must, so that an oscillator or a spark can't shake it. It pans with
// life that travels, and zooms out from life that grows.
static life_region follow(life_region view, life_region live)
{
    const int64_t side = view.width, extent = max64(live.width, live.height);
    if (!side) return centre_on(live, LEAST_SIDE);
    if (!extent) return view;
    if (side > LEAST_SIDE && extent <= side / SIDE_PER_SPECK) return centre_on(live, LEAST_SIDE);
    const life_region panned = {pan(view.x, side, live.x, live.width),
                                pan(view.y, side, live.y, live.height), side, side};
    const bool holds =
        panned.x == view.x && panned.y == view.y && extent <= side - 2 * (side / SIDE_PER_MARGIN);
    return holds || extent <= side / 2 ? panned : centre_on(live, 2 * side);
}

bool view_follow(const life_board *board, const life_metadata *metadata, life_region *view,
                 halolife_error *error)
{
    cell_box live;
    if (!gather_live_box(board, &live, error)) return false;
    *view = follow(*view, view_region(metadata, live));
    return true;
}

life_region view_of_frame(MPI_Comm comm, const char *path)
{
    life_region view = ranks_own(comm) == 0 ? picture_read_region(path) : (life_region){0};
    ranks_broadcast(comm, &view, sizeof view, 0);
    const int64_t side = view.width;
    const bool followed = side == view.height && side >= LEAST_SIDE && (side & (side - 1)) == 0;
    return followed ? view : (life_region){0};
}
