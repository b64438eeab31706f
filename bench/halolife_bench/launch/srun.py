"""Starts runs inside a Slurm allocation, where srun places and binds them."""

import itertools
import math
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from halolife_bench import environment, machine, program
from halolife_bench.errors import BenchError
from halolife_bench.launch import controller, resources
from halolife_bench.launch.request import GPU_RANK_CORES, Placement, Request, place

TRIAL_SECONDS = 120


@dataclass(frozen=True)
class Allocation:
    node_cpus: list[int]
    cpus_per_core: int  # above 1 where Slurm's CPUs are hardware threads
    real_share: float  # below 1 where Slurm counts more cores than a node has
    in_step: bool
    node_gpus: list[int] = field(default_factory=list)  # empty if Slurm wasn't asked

    @property
    def cores(self) -> int:
        return max(1, round(sum(self.node_cpus) / self.cpus_per_core * self.real_share))

    @property
    def node_cores(self) -> int:
        return max(1, round(max(self.node_cpus) / self.cpus_per_core * self.real_share))

    def cores_for(self, request: Request) -> int:
        return self.cores if request.uses_mpi else min(request.cpus, self.node_cores)

    @property
    def whole_cores(self) -> list[int]:
        """The cores of each node, as Slurm counts them."""
        return [max(1, cpus // self.cpus_per_core) for cpus in self.node_cpus]

    def offered(self, request: Request) -> list[int]:
        """The CPUs of the nodes that the request may use, from the largest down."""
        return sorted(self.node_cpus, reverse=True)[: request.nodes]

    def holds(self, request: Request, cpus_per_worker: int) -> bool:
        cpus = request.cpus * cpus_per_worker
        return sum(n // cpus for n in self.offered(request)) >= request.ranks

    def place(self, request: Request, cpus_per_worker: int) -> Placement | None:
        """Returns None if the nodes differ so much that no even placement fits."""
        offered = self.offered(request)
        for cpus in sorted(set(offered), reverse=True):
            placed = place(request, cpus // cpus_per_worker)
            needed = placed.ranks_per_node * request.cpus * cpus_per_worker
            if sum(n >= needed for n in offered) >= placed.nodes:
                return placed
        return None

    def with_own_gpus(self, request: Request) -> "Allocation | None":
        """The allocation cut down to one worker for each GPU, or None if the request won't fit."""
        for cpus_per_worker in self.cpus_per_core, 1:
            cpus = [min(cpus, gpus * cpus_per_worker) for cpus, gpus in self._gpu_nodes()]
            if (part := replace(self, node_cpus=cpus)).holds(request, cpus_per_worker):
                return part
        return None

    def for_gpus(self, request: Request) -> tuple["Allocation", Request]:
        """The allocation and request to place, so that ranks go where the GPUs are."""
        if not request.gpus or not any(self.node_gpus):
            return self, request
        if part := self.with_own_gpus(request):
            return part, request
        part = replace(self, node_cpus=[cpus for cpus, _ in self._gpu_nodes()])
        return part, replace(request, nodes=len(part.offered(request)))

    def has_driver_cores(self, placed: Placement | None) -> bool:
        """Whether ranks with GPUs, placed so, can each have a core for the driver too."""
        cpus = [cpus for cpus, _ in self._gpu_nodes()] if any(self.node_gpus) else self.node_cpus
        cores = min(cpus) // self.cpus_per_core
        return placed is not None and placed.ranks_per_node * GPU_RANK_CORES <= cores

    def _gpu_nodes(self) -> list[tuple[int, int]]:
        return [node for node in zip(self.node_cpus, self.node_gpus, strict=True) if node[1]]


def allocation(with_gpus: bool = False) -> Allocation | None:
    """The allocation that this process is in. Finding its GPUs takes another query to Slurm."""
    groups = re.findall(r"(\d+)(?:\(x(\d+)\))?", os.environ.get("SLURM_JOB_CPUS_PER_NODE", ""))
    if not groups:
        return None
    node_cpus = [int(cpus) for cpus, nodes in groups for _ in range(int(nodes or 1))]
    per_core, in_step = _cpus_per_core(), environment.in_step()
    here = int(os.environ.get("SLURM_CPUS_ON_NODE", 0))  # salloc's shell is on none of the nodes
    # A step's shell is bound to the cores of one task.
    real = machine.node_cores() if in_step else len(machine.cores())
    real_share = min(1, real * per_core / here) if here else 1
    job = os.environ.get("SLURM_JOB_ID")
    gpus = resources.job_gpus(job) if job and with_gpus else []
    if gpus and len(gpus) != len(node_cpus):
        raise BenchError(f"job {job} has {len(node_cpus)} nodes, but scontrol lists {len(gpus)}")
    return Allocation(node_cpus, per_core, real_share, in_step, gpus)


def _cpus_per_core() -> int:
    """Slurm counts only as many hardware threads of a core as the job asked for."""
    job, nodes = os.environ.get("SLURM_JOB_ID"), os.environ.get("SLURM_JOB_NODELIST")
    if not job or not nodes or os.environ.get("SLURM_THREADS_PER_CORE") == "1":
        return 1
    listing = controller.ask(
        "sinfo", "--all", "--noheader", "--exact", f"--nodes={nodes}", "--format=%c %X %Y"
    )
    shapes = re.findall(r"(\d+) (\d+) (\d+)", listing)
    found = max((math.ceil(int(c) / (int(x) * int(y))) for c, x, y in shapes), default=1)
    asked = controller.ask("squeue", "--noheader", f"--jobs={job}", "--format=%J").split()
    return min([found, *(int(word) for word in asked if word.isdigit() and int(word))])


@dataclass(frozen=True)
class Srun:
    executable: str | Path
    allocation: Allocation | None  # None for a job that will be made to fit
    plugin: str = ""  # for --mpi; empty leaves it to the job: see with_plugin

    def cores(self, request: Request) -> int:
        assert self.allocation
        return self.allocation.cores_for(request)

    def command(self, request: Request, arguments: list[str]) -> list[str]:
        tasks, cpus = request.ranks, request.cpus
        plugin = self.plugin or environment.mpi_type()
        options = [f"--mpi={plugin}"] if plugin else []
        options += [f"--ntasks={tasks}", "--kill-on-bad-exit"]
        options += _gpu_options(self.allocation, request)
        job, request = self.allocation.for_gpus(request) if self.allocation else (None, request)
        if job and job.in_step:
            options += ["--overlap"]
        if not job or job.holds(request, job.cpus_per_core):
            threads = environment.bound_threads("cores")
            if job:
                placed = job.place(request, job.cpus_per_core)
            else:
                placed = place(request, 0) if request.nodes else None
            spare = not self.allocation or self.allocation.has_driver_cores(placed)
            cores = GPU_RANK_CORES if request.gpus and spare else cpus
            options += [f"--cpus-per-task={cores}", "--threads-per-core=1", "--cpu-bind=cores"]
        elif job.holds(request, 1):
            options += [f"--cpus-per-task={cpus}", "--cpu-bind=threads"]
            threads, placed = environment.bound_threads("threads"), job.place(request, 1)
        else:
            options += ["--cpus-per-task=1", "--overcommit", "--cpu-bind=none"]
            threads = environment.OVERSUBSCRIBED_THREADS
            placed = place(replace(request, nodes=len(job.offered(request))), 0)
        if placed:
            options += [f"--nodes={placed.nodes}", _distribution(tasks, placed)]
        # Slurm binds a rank of one thread itself. Where a site has turned that off, OMP_PLACES
        # would put all such ranks on a node's first core.
        rank = ["env", *threads] if cpus > 1 and request.uses_mpi else []
        return ["srun", *options, *rank, *request.wrapper, str(self.executable), *arguments]


def _gpu_options(job: Allocation | None, request: Request) -> list[str]:
    """A step that names no GPUs inherits its job's request, which may be one for each task."""
    if not job:
        return ["--gpus-per-task=1"] if request.gpus else []
    if not any(job.node_gpus):
        return []
    if not request.gpus:
        return ["--gres=none"]
    if job.with_own_gpus(request):
        return ["--gpus-per-task=1"]
    return [f"--gpus-per-node={min(filter(None, job.node_gpus))}"]  # which the ranks take in turn


def _distribution(tasks: int, placed: Placement) -> str:
    """srun ignores --ntasks-per-node unless all nodes get as many."""
    if tasks == placed.nodes * placed.ranks_per_node:
        return f"--ntasks-per-node={placed.ranks_per_node}"
    return f"--distribution=plane={placed.ranks_per_node}"


class Trial(NamedTuple):
    """A brief command that succeeds only if its tasks are the ranks of one MPI job."""

    words: list[str]
    failure: str = ""  # the error if no plugin works, for a program that wouldn't notice itself
    also_alone: bool = False  # whether the program starts MPI even as the only task


def halolife_trial(halolife: str) -> Trial:
    return Trial([halolife, "1", "1", "0"])


def with_plugin(words: list[str], trial: Trial, note: Path) -> list[str]:
    """Adds an MPI plugin to an srun command that names none, unless the site's default works.

    Which plugins an MPI can use depends on how it and Slurm were built, so only a trial tells. The
    file `note` keeps the answer for the job's next runs.
    """
    options = list(itertools.takewhile(lambda word: word.startswith("--"), words[1:]))
    alone = "--ntasks=1" in options
    if (alone and not trial.also_alone) or any(option.startswith("--mpi=") for option in options):
        return words
    if alone:  # a plugin that starts one task may not join several
        note = note.with_name(f"{note.name}-alone")
    if note.exists():
        return ["srun", *note.read_text().split(), *words[1:]]
    for choice in [[], *([f"--mpi={name}"] for name in environment.MPI_PLUGINS)]:
        if _starts(["srun", *choice, *options, *trial.words]):
            note.parent.mkdir(exist_ok=True)
            note.write_text(" ".join(choice))
            return ["srun", *choice, *words[1:]]
    if trial.failure:
        raise program.CommandError(trial.failure)
    return words  # the run then fails with srun's own message


def _starts(command: list[str]) -> bool:
    try:
        controller.patiently(lambda: program.output(command, timeout=TRIAL_SECONDS))
    except program.CommandError:
        return False
    return True
