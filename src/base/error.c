#include "base/error.h"

#include "base/mpi/ranks.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

void error_set(halolife_error *error, halolife_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    for (char *c = error->message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f') *c = '?';
    error->status = status;
}

bool error_check_mpi(halolife_error *error)
{
    int initialised;
    MPI_Initialized(&initialised);
    return initialised || error_invalid(error, "call MPI_Init_thread first");
}

bool error_share(MPI_Comm comm, bool ok, halolife_error *error)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    int culprit = ok ? INT_MAX : rank;
    ranks_reduce(comm, &culprit, 1, MPI_INT, MPI_MIN);
    if (culprit == INT_MAX) return true;
    ranks_broadcast(comm, error, sizeof *error, culprit);
    return false;
}
