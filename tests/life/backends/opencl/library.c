// A program whose first rank is on a device, and whose others are on their CPUs. It compares the
// board with one on a CPU alone, and prints how that ended.
#include "tests/sync/check.h"

#include <halolife/life.h>
#include <string.h>

enum { ROWS = 300, COLS = 256, ROW_BYTES = COLS / 8, CALLS = 2 };

static halolife_error error;

static bool play(halolife_board *shared, halolife_board *alone)
{
    static uint8_t whole[ROWS][ROW_BYTES], band[ROWS][ROW_BYTES];
    int64_t first, count;
    halolife_board_band(shared, &first, &count);
    unsigned seed = 1;
    for (int call = 0; call < CALLS; call++) {
        for (int i = 0; i < 3000; i++) whole[rand_r(&seed) % ROWS][rand_r(&seed) % ROW_BYTES] ^= i;
        const int generations = 10 + rand_r(&seed) % 30;
        CHECK(halolife_board_set_rows(alone, 0, ROWS, whole[0], &error));
        CHECK(halolife_board_advance(alone, generations, &error));
        halolife_board_set_rows(shared, first, count, whole[first], &error); // the next tells all
        if (!halolife_board_advance(shared, generations, &error)) {
            CHECK(!halolife_board_get_rows(shared, first, count, band[0], &error));
            return false;
        }
        CHECK(halolife_board_get_rows(alone, 0, ROWS, whole[0], &error));
        if (halolife_board_get_rows(shared, first, count, band[0], &error))
            CHECK(memcmp(band, whole[first], count * ROW_BYTES) == 0);
        const int64_t population = halolife_board_population(shared);
        const uint64_t digest = halolife_board_digest(shared);
        CHECK(population == -1 || population == halolife_board_population(alone));
        if (!halolife_board_advance(shared, 0, &error)) return false;
        CHECK(population > 0 && digest == halolife_board_digest(alone));
    }
    return true;
}

int main(int argc, char **argv)
{
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const halolife_board_config config = {ROWS, COLS, .torus = true, .threads = 2};
    halolife_board *alone = halolife_board_create(MPI_COMM_SELF, &config, &error);
    halolife_board *shared =
        rank == 0 ? halolife_board_create_on_device(MPI_COMM_WORLD, &config, -1, &error)
                  : halolife_board_create(MPI_COMM_WORLD, &config, &error);
    const bool ok = shared && play(shared, alone);
    if (shared && !ok)
        CHECK(halolife_board_population(shared) == -1 && halolife_board_digest(shared) == 0);
    printf("%s\n", ok ? "the same" : error.message);
    halolife_board_destroy(shared);
    halolife_board_destroy(alone);
    MPI_Finalize();
}
