"""mpi_probe.py LIBRARY: exits with 0 if the tasks of an srun step are ranks of one MPI job.

With the wrong plugin, MPICH runs each task as a job of its own, and a program's times would mean
nothing. This tries the program's MPI library, since the program itself may run for hours. It is run
as a script, and so imports nothing of the package.
"""

import ctypes
import os
import sys

MPICH_WORLD = 0x44000000


def main(library: str) -> int:
    mpi, size = ctypes.CDLL(library, ctypes.RTLD_GLOBAL), ctypes.c_int()
    world = getattr(mpi, "ompi_mpi_comm_world", MPICH_WORLD)
    mpi.MPI_Init(None, None)
    mpi.MPI_Comm_size(world, ctypes.byref(size))
    mpi.MPI_Finalize()
    return size.value != int(os.environ["SLURM_NTASKS"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
