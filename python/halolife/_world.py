"""This process in its MPI job."""

import atexit
import ctypes
import functools
import os
import sys
from typing import NamedTuple

from halolife import _library

TASK_COUNTS = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")

_shared: list[BaseException] = []


class World(NamedTuple):
    rank: int
    ranks: int


@functools.cache
def world() -> World:
    """Starts MPI, unless something such as mpi4py has."""
    rank, ranks = ctypes.c_int(), ctypes.c_int()
    _library.share_symbols()
    if _library.load().halolife_world_join(rank, ranks):
        atexit.register(_leave_together)
    tasks = next((os.environ[name] for name in TASK_COUNTS if name in os.environ), "1")
    if ranks.value == 1 and tasks != "1":
        raise _library.Error(
            f"the launcher started {tasks} tasks but MPI sees one; use the mpirun of the MPI that "
            "halolife was built with, or that MPI's plugin in srun --mpi: pmix for Open MPI, pmi2 "
            "for MPICH and Intel MPI, cray_shasta for Cray MPICH"
        )
    return World(rank.value, ranks.value)


def has_ended() -> bool:
    """Whether MPI has been finalised, which mpi4py may do early."""
    ended = ctypes.c_int()
    _library.load().MPI_Finalized(ctypes.byref(ended))
    return bool(ended.value)


def on_all_ranks(error: BaseException) -> BaseException:
    """Marks an error as one that all ranks raise together."""
    _shared[:] = [error]
    return error


def _leave_together() -> None:
    """Finalises MPI after such an error, so that no rank is killed before its traceback."""
    if any(error is getattr(sys, "last_value", None) for error in _shared):
        _library.load().halolife_world_leave()
