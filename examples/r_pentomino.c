// Runs the R-pentomino until it settles, on any number of ranks.
//
//     mpicc r_pentomino.c $(pkg-config --cflags --libs halolife) && mpirun -np 2 ./a.out
#include <halolife/life.h>
#include <inttypes.h>
#include <stdio.h>

enum { SIDE = 1024, GENERATIONS = 1103 };

static bool run(halolife_board *board, halolife_error *error)
{
    const uint8_t shape[3] = {0x60, 0xc0, 0x40}; // .OO  OO.  .O.
    int64_t first, count;
    halolife_board_band(board, &first, &count);
    for (int i = 0; i < 3; i++) {
        int64_t y = SIDE / 2 - 1 + i;
        uint8_t row[SIDE / 8] = {[SIDE / 16] = shape[i]};
        if (y >= first && y < first + count) halolife_board_set_rows(board, y, 1, row, error);
    }
    if (!halolife_board_advance(board, GENERATIONS, error)) return false;

    int64_t population = halolife_board_population(board);
    uint64_t digest = halolife_board_digest(board);
    if (first == 0) printf("population %" PRId64 ", digest %016" PRIx64 "\n", population, digest);
    return true;
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    const halolife_board_config config = {.rows = SIDE, .cols = SIDE, .threads = 2};
    halolife_error error;
    halolife_board *board = halolife_board_create(MPI_COMM_WORLD, &config, &error);
    bool ok = board && run(board, &error);
    if (!ok) fprintf(stderr, "%s\n", error.message);
    halolife_board_destroy(board);
    MPI_Finalize();
    return ok ? 0 : 1;
}
