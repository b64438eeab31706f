"""Starts runs inside a Slurm allocation, where srun places and binds them."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from halolife_bench import machine
from halolife_bench.records import SyncPoint
from halolife_bench.sweep import measure
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.studies import Point


@dataclass(frozen=True)
class Allocation:
    node_cpus: list[int]
    cores_per_cpu: float  # below 1 where Slurm's CPUs are hardware threads, or overbooked
    in_step: bool

    @property
    def cores(self) -> int:
        return max(1, round(sum(self.node_cpus) * self.cores_per_cpu))

    @property
    def node_cores(self) -> int:
        return max(1, round(max(self.node_cpus) * self.cores_per_cpu))


def allocation() -> Allocation | None:
    """The one that this process is in."""
    groups = re.findall(r"(\d+)(?:\(x(\d+)\))?", os.environ.get("SLURM_JOB_CPUS_PER_NODE", ""))
    if not groups:
        return None
    node_cpus = [int(cpus) for cpus, nodes in groups for _ in range(int(nodes or 1))]
    here = int(os.environ.get("SLURM_CPUS_ON_NODE", 0))  # salloc's shell is on none of the nodes
    ratio = min(1, len(machine.cores()) / here) if here else 1
    return Allocation(node_cpus, ratio, "SLURM_STEP_ID" in os.environ)


@dataclass(frozen=True)
class Srun:
    settings: Settings
    halolife: Path
    mpi: str
    allocation: Allocation | None  # None for a job that will be made to fit

    def cores(self, point: Point) -> int:
        assert self.allocation
        return cores(self.settings, point, self.allocation)

    def command(self, point: Point, arguments: list[str]) -> list[str]:
        tasks, cpus = measure.shape(self.settings, point)
        plugin = self.settings.mpi or ("pmix" if "Open MPI" in self.mpi else "pmi2")
        options = [f"--mpi={plugin}", f"--ntasks={tasks}", "--kill-on-bad-exit"]
        if self.allocation and self.allocation.in_step:
            options += ["--overlap"]
        if self.allocation and sum(n // cpus for n in self.allocation.node_cpus) < tasks:
            options += ["--cpus-per-task=1", "--overcommit", "--cpu-bind=none"]
        else:
            options += [f"--cpus-per-task={cpus}", "--threads-per-core=1", "--cpu-bind=cores"]
        rank = measure.rank_program(self.settings, point, self.halolife)
        return ["srun", *options, *rank, *arguments]


def cores(settings: Settings, point: Point, allocation: Allocation) -> int:
    if isinstance(point, SyncPoint):
        return min(measure.shape(settings, point)[1], allocation.node_cores)
    return allocation.cores
