"""Starts runs on this machine with mpirun, each worker bound to a core of its own."""

import os
import shutil
from pathlib import Path

from halolife_bench import machine, program
from halolife_bench.errors import BenchError
from halolife_bench.records import SyncPoint
from halolife_bench.sweep import measure
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.studies import Point

BOUND_THREADS = ["OMP_PLACES=cores", "OMP_PROC_BIND=close"]
CROWDED_THREADS = ["OMP_PROC_BIND=false", "OMP_WAIT_POLICY=passive"]


class Mpirun:
    def __init__(self, settings: Settings, halolife: Path, mpi: str) -> None:
        self.settings = settings
        self.halolife = halolife
        self.cpus = machine.cores()
        if settings.study == "sync":
            if settings.cores > len(self.cpus):
                raise BenchError(f"--cores {settings.cores}: there are {len(self.cpus)} here")
            return
        self.mpirun = settings.mpirun or mpirun_of(mpi)
        if not shutil.which(self.mpirun):
            raise BenchError(f"{self.mpirun} not found: load the MPI, or name it with --mpirun")
        version = program.output([self.mpirun, "--version"])
        self.open_mpi = "Open MPI" in version or "OpenRTE" in version
        if self.open_mpi != ("Open MPI" in mpi):
            raise BenchError(f"{self.mpirun} is not of halolife's MPI, {mpi}: see --mpirun")

    def cores(self, point: Point) -> int:
        if isinstance(point, SyncPoint):
            return measure.shape(self.settings, point)[1]
        return len(self.cpus)

    def command(self, point: Point, arguments: list[str]) -> list[str]:
        rank = [*measure.rank_program(self.settings, point, self.halolife), *arguments]
        if isinstance(point, SyncPoint):
            return ["taskset", "-c", ",".join(map(str, self.cpus[: self.cores(point)])), *rank]

        crowded = point.workers > len(self.cpus)
        # mpirun counts cores from the machine's first, and would leave those that we are kept to.
        bind = not crowded and len(os.sched_getaffinity(0)) == os.cpu_count()
        if self.open_mpi:
            options = ["--allow-run-as-root"] if os.geteuid() == 0 else []
            if bind:
                options += ["--map-by", f"slot:PE={point.threads}", "--bind-to", "core"]
            else:
                options += ["--oversubscribe", "--bind-to", "none"]
            if crowded:
                options += ["--mca", "mpi_yield_when_idle", "1"]
        else:
            options = ["-bind-to", f"core:{point.threads}" if bind else "none"]
        threads = BOUND_THREADS if bind else CROWDED_THREADS if crowded else []
        return ["env", *threads, self.mpirun, *options, "-np", str(point.ranks), *rank]


def mpirun_of(mpi: str) -> str:
    """Debian installs several MPIs side by side. One that a module put first on PATH goes first."""
    debian = "mpirun.openmpi" if "Open MPI" in mpi else "mpirun.mpich"
    plain = shutil.which("mpirun")
    return debian if plain and Path(plain).with_name(debian).exists() else "mpirun"
