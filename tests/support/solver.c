/* Stands for a user's MPI program. Each rank prints a made-up time, which is 8 ms over the ranks
 * for the last and less for the others. Rank 0 prints what it was started with. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    printf("solve took %g s\n", 0.008 / ranks * (rank + 1) / ranks);
    if (rank == 0) {
        const char *threads = getenv("OMP_NUM_THREADS");
        const char *path = getenv("PYTHONPATH");
        printf("ranks %d, threads %s, path %s:", ranks, threads ? threads : "", path ? path : "");
        for (int i = 1; i < argc; i++) {
            printf(" [%s]", argv[i]);
        }
        printf("\n");
    }
    MPI_Finalize();
    return 0;
}
