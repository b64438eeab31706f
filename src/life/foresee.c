// How a board would begin, from its plan alone.
#include "base/mpi/ranks.h"
#include "life/plan.h"

#include <stdlib.h>

// Collective.
static void describe(const life_board *board, bool planned_ranks, board_forecast *forecast)
{
    const row_partition *table = &board->partition;
    const int rank = board->facts.rank;
    forecast->facts = board->facts;
    forecast->facts.comm = MPI_COMM_NULL;
    forecast->first_strip = table->first_strip[rank];
    forecast->strips = planned_ranks ? table->strips : partition_strips_in(table, rank);
    forecast->least_rows = INT64_MAX;
    for (int other = 0; other < table->ranks; other++) {
        const int64_t rows = range_count(partition_band(table, other));
        forecast->least_rows = min64(forecast->least_rows, rows);
        forecast->most_rows = max64(forecast->most_rows, rows);
    }
    double most[] = {board->room.rank_bytes, board->room.node_bytes};
    ranks_reduce(board->facts.comm, most, 2, MPI_DOUBLE, MPI_MAX);
    forecast->rank_bytes = most[0];
    forecast->node_bytes = most[1];
    forecast->device_bytes = board->device_bytes;
}

bool board_foresee(MPI_Comm comm, MPI_Comm node, const board_request *request,
                   board_forecast *forecast, halolife_error *error)
{
    life_board board = {
        .facts.comm = comm, .backend = BOARD_BACKEND(request->every_cell), .only_planned = true};
    *forecast = (board_forecast){0};
    forecast->fits = plan_board(&board, request, node, &forecast->misfit);
    const bool ok = forecast->fits || board.too_large;
    if (ok)
        describe(&board, request->planned_ranks, forecast);
    else
        *error = forecast->misfit;
    partition_free(&board.partition);
    free(board.peers);
    return ok;
}
