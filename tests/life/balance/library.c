// A program that asks for its band once, and holds on to it. With random_policy.c, rows move under
// it in every call. Prints the moves with the balance on and off.
#include "life/board.h"
#include "tests/sync/check.h"

#include <halolife/life.h>
#include <string.h>

enum { ROWS = 150, COLS = 90, ROW_BYTES = (COLS + 7) / 8 };

static halolife_error error;

static halolife_board *create(MPI_Comm comm, int threads)
{
    const halolife_board_config config = {ROWS, COLS, "B34/S34", .torus = true, threads};
    halolife_board *board = halolife_board_create(comm, &config, &error);
    CHECK(board);
    return board;
}

int main(int argc, char **argv)
{
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    halolife_board *shared = create(MPI_COMM_WORLD, 1 + rank), *alone = create(MPI_COMM_SELF, 1);
    int64_t first, count;
    halolife_board_band(shared, &first, &count);

    static uint8_t whole[ROWS][ROW_BYTES], band[ROWS][ROW_BYTES];
    unsigned seed = 1;
    int64_t moves_when_on = 0;
    for (int call = 0; call < 20; call++) {
        for (int i = 0; i < 200; i++) whole[rand_r(&seed) % ROWS][rand_r(&seed) % (COLS / 8)] ^= i;
        CHECK(halolife_board_set_rows(alone, 0, ROWS, whole[0], &error));
        CHECK(halolife_board_set_rows(shared, first, count, whole[first], &error));
        if (call == 15) {
            moves_when_on = board_count_moves(shared).count;
            CHECK(halolife_board_set_balance(shared, false, &error));
        }
        const int generations = rand_r(&seed) % 60;
        CHECK(halolife_board_advance(alone, generations, &error));
        CHECK(halolife_board_advance(shared, generations, &error));
        CHECK(halolife_board_get_rows(alone, 0, ROWS, whole[0], &error));
        CHECK(halolife_board_get_rows(shared, first, count, band[0], &error));
        CHECK(memcmp(band, whole[first], count * ROW_BYTES) == 0);
        CHECK(halolife_board_digest(shared) == halolife_board_digest(alone));
    }
    if (rank == 0)
        printf("%ld rows, %ld moves, then %ld\n", (long)count, (long)moves_when_on,
               (long)(board_count_moves(shared).count - moves_when_on));
    halolife_board_destroy(shared);
    halolife_board_destroy(alone);
    MPI_Finalize();
}
