// Comes before every source of the SimGrid module, as smpicc's own header would.
#pragma once

#define HALOLIFE_SIMULATED 1

// SimGrid's malloc keeps books that the simulation would count as computing.
#define SMPI_NO_OVERRIDE_MALLOC
#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <smpi/smpi_helpers.h>

// This machine's own time must not get into any figure.
#define omp_get_wtime() 0.0

// A name of SimGrid's own that leaks from its mpi.h.
#undef SEED

// SimGrid's own versions of these send between all pairs of ranks, as no real MPI does. Its scan
// crashes its solver from 128 ranks on, and each of the others takes minutes to simulate at 1,024.
#define MPI_Allgather gather_and_broadcast
#define MPI_Scan scan_by_doubling
#define MPI_Comm_split_type split_by_node
int gather_and_broadcast(const void *mine, int count, MPI_Datatype type, void *all, int each,
                         MPI_Datatype each_type, MPI_Comm comm);
int scan_by_doubling(const void *mine, void *result, int count, MPI_Datatype type, MPI_Op op,
                     MPI_Comm comm);
int split_by_node(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *node);

// So does its non-blocking reduction, which the clock's rounds use. Ours moves on in the other two.
#define MPI_Iallreduce tree_start
#define MPI_Test tree_test
#define MPI_Waitany tree_wait_any
int tree_start(const void *mine, void *result, int count, MPI_Datatype type, MPI_Op op,
               MPI_Comm comm, MPI_Request *request);
int tree_test(MPI_Request *request, int *done, MPI_Status *status);
int tree_wait_any(int count, MPI_Request *requests, int *index, MPI_Status *status);

// smpirun splits and expands the program's arguments, so they come with %XX escapes.
#define main halolife_main
int halolife_main(int argc, char **argv);

// Each rank has a simulated core to itself, however few this machine has.
#define sched_getaffinity own_core
int own_core(pid_t process, size_t bytes, cpu_set_t *set);
