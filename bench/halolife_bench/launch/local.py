"""Starts runs on this machine with mpirun or taskset, on cores of their own."""

import os
import shutil
from pathlib import Path

from halolife_bench import environment, machine, program
from halolife_bench.errors import BenchError
from halolife_bench.launch.request import GPU_RANK_CORES, Request
from halolife_bench.launch.srun import Allocation

BOUND_THREADS = environment.bound_threads("cores")


class Taskset:
    """Starts runs without MPI, on up to `cores` cores."""

    def __init__(self, executable: str | Path, cores: int) -> None:
        self.executable = executable
        self.cpus = machine.cores()
        if cores > len(self.cpus):
            raise BenchError(f"--cores {cores}: there are {len(self.cpus)} here")

    def cores(self, request: Request) -> int:
        return request.cpus

    def command(self, request: Request, arguments: list[str]) -> list[str]:
        cpus = ",".join(map(str, self.cpus[: request.cpus]))
        return ["taskset", "-c", cpus, *request.wrapper, str(self.executable), *arguments]


class Mpirun:
    def __init__(
        self, executable: str | Path, mpi: str, mpirun: str = "", job: Allocation | None = None
    ) -> None:
        """`mpi` names the program's MPI, and is empty if that is unknown."""
        self.job = job if job and len(job.node_cpus) > 1 else None
        self.executable = executable
        self.cpus = machine.cores()
        self.mpirun = mpirun or mpirun_of(mpi)
        if not shutil.which(self.mpirun):
            raise BenchError(f"{self.mpirun} not found: load the MPI, or name it with --mpirun")
        version = program.output([self.mpirun, "--version"])
        self.open_mpi = "Open MPI" in version or "OpenRTE" in version
        if mpi and self.open_mpi != ("Open MPI" in mpi):
            name = Path(executable).name
            raise BenchError(f"{self.mpirun} is not of {name}'s MPI, {mpi}: see --mpirun")

    def cores(self, request: Request) -> int:
        return self.job.cores if self.job else len(self.cpus)

    def command(self, request: Request, arguments: list[str]) -> list[str]:
        oversubscribed = request.ranks * request.cpus > self.cores(request)
        placed, spare = None, request.ranks * GPU_RANK_CORES <= len(self.cpus)
        if self.job:
            job, request = self.job.for_gpus(request)
            placed = job.place(request, job.cpus_per_core)
            spare = self.job.has_driver_cores(placed)
        cores = GPU_RANK_CORES if request.gpus and spare else request.cpus
        # mpirun binds from the machine's first core on, which may be outside our affinity mask.
        bind = not oversubscribed and len(os.sched_getaffinity(0)) == os.cpu_count()
        if self.open_mpi:
            options = ["--allow-run-as-root"] if os.geteuid() == 0 else []
            unit = f"ppr:{placed.ranks_per_node}:node" if placed else "slot"
            if bind:
                options += ["--map-by", f"{unit}:PE={cores}", "--bind-to", "core"]
            else:
                options += ["--oversubscribe", "--bind-to", "none"]
                options += ["--map-by", unit] if placed else []
            if oversubscribed:
                options += ["--mca", "mpi_yield_when_idle", "1"]
        else:
            options = ["-bind-to", f"core:{cores}" if bind else "none"]
            options += ["-ppn", str(placed.ranks_per_node)] if placed else []
        unbound = environment.OVERSUBSCRIBED_THREADS if oversubscribed else []
        threads = BOUND_THREADS if bind else unbound
        rank = [*request.wrapper, str(self.executable), *arguments]
        return ["env", *threads, self.mpirun, *options, "-np", str(request.ranks), *rank]


def mpirun_of(mpi: str) -> str:
    """Debian names an mpirun for each MPI. One that a module put first on PATH wins over those."""
    debian = "mpirun.openmpi" if "Open MPI" in mpi else "mpirun.mpich"
    plain = shutil.which("mpirun")
    return debian if mpi and plain and Path(plain).with_name(debian).exists() else "mpirun"
