// Leaks in the way that its argument names, to show that LeakSanitizer reports our leaks.
#include <halolife/life.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Each way leaks several blocks, as a stale pointer on the stack may hide the last one.
enum { TIMES = 4 };

static void *volatile latest;

static void use_board(bool destroy)
{
    const halolife_board_config config = {.rows = 64, .cols = 64, .threads = 2};
    halolife_error error;
    halolife_board *board = halolife_board_create(MPI_COMM_WORLD, &config, &error);
    if (!board || !halolife_board_advance(board, 3, &error)) abort();
    if (destroy) halolife_board_destroy(board);
}

static void leak_in_openmp(void)
{
#pragma omp parallel num_threads(1)
    latest = malloc(100);
}

static void leak_through_libc(void)
{
    char *text;
    if (asprintf(&text, "%d", TIMES) > 0) latest = text;
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    for (int i = 0; i < TIMES; i++) {
        use_board(strcmp(argv[1], "board") != 0);
        if (strcmp(argv[1], "openmp") == 0) leak_in_openmp();
        if (strcmp(argv[1], "libc") == 0) leak_through_libc();
    }
    MPI_Finalize();
    return 0;
}
