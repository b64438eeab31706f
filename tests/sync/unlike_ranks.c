// The last rank gives the public interfaces other settings than the rest. Prints the refusals.
#include "check.h"

#include <halolife/life.h>
#include <halolife/sync.h>

static bool odd;
static halolife_error error;

static void expect_refusal(bool succeeded)
{
    CHECK(!succeeded && error.status == HALOLIFE_INVALID);
    if (odd) puts(error.message);
    error.status = HALOLIFE_OK;
}

static halolife_board *create_board(halolife_board_config of_the_last)
{
    const halolife_board_config usual = {9, 9};
    return halolife_board_create(MPI_COMM_WORLD, odd ? &of_the_last : &usual, &error);
}

static halolife_sync *create_sync(halolife_sync_config of_the_last)
{
    const halolife_sync_config usual = {10};
    const halolife_sync_asset asset = {.step = 5};
    return halolife_sync_create(MPI_COMM_WORLD, odd ? &of_the_last : &usual, &asset, 1, &error);
}

static void try_boards(void)
{
    const halolife_board_config unlike[] = {
        {10, 9}, {9, 10}, {9, 9, "B36/S23"}, {9, 9, "nonsense"}, {9, 9, .torus = true}};
    for (size_t i = 0; i < sizeof unlike / sizeof *unlike; i++)
        expect_refusal(create_board(unlike[i]));

    halolife_board *board = create_board((halolife_board_config){9, 9, "23/3", .threads = 2});
    CHECK(board);
    expect_refusal(halolife_board_advance(board, odd ? -1 : 5, &error));
    expect_refusal(halolife_board_set_balance(board, !odd, &error));
    CHECK(halolife_board_advance(board, 5, &error));
    halolife_board_destroy(board);
}

static void try_syncs(void)
{
    const halolife_sync_config unlike[] = {{20},
                                           {10, .core_step = 5},
                                           {10, .classic = true},
                                           {10, .realtime = 2},
                                           {10, .stall_timeout = 1},
                                           {10, .trace = "trace"}};
    for (size_t i = 0; i < sizeof unlike / sizeof *unlike; i++)
        expect_refusal(create_sync(unlike[i]));

    halolife_sync *sync = create_sync((halolife_sync_config){10, .stall_timeout = 60});
    CHECK(sync);
    expect_refusal(halolife_sync_start(sync, odd ? 200 : 100, &error));
    CHECK(halolife_sync_destroy(sync));
}

int main(int argc, char **argv)
{
    CHECK(!create_board((halolife_board_config){0})); // before MPI has started
    int level, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    odd = rank == ranks - 1;
    try_boards();
    try_syncs();
    expect_refusal(odd ? create_sync((halolife_sync_config){10}) != NULL
                       : create_board((halolife_board_config){0}) != NULL);
    MPI_Finalize();
}
