"""What a row of a sweep's table holds.

The columns are the fields of Run, with those of its series, point, result, machine and energy in
their place. Tracing takes time, so a traced run is an extra one, with repeat 0, that is in no
statistic.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from halolife_bench.machine import Machine

# With this kernel, a worker is a rank of one thread with a GPU or another OpenCL device.
DEVICE_KERNEL = "opencl"

SIZE = "size"  # a placeholder of --command, and the setting that fills it

# A scheduler's time slice is a few milliseconds, and so a few percent of this.
WELL_TIMED_SECONDS = 0.1

# The fields that a Board and a LifePoint have in common. An input counts by its content alone.
WORKLOAD = ("rows", "cols", "generations", "rule", "boundary", "seed", "density", "input_sha256")


@dataclass(frozen=True)
class Series:
    """What all runs of a sweep share."""

    study: str
    launcher: str  # local, slurm or smpi; empty for a user's own table of times
    platform: str  # the simulated cluster's name; empty on real hardware
    simulated: bool
    label: str  # the user's own text; may be empty
    timing: str = ""  # of a simulation's computing: modelled or measured; empty counts as measured


@dataclass(frozen=True)
class Board:
    """A workload: all that decides the final board."""

    rows: int
    cols: int
    generations: int
    rule: str = "B3/S23"
    boundary: str = "dead"
    seed: int | None = 1
    density: float | None = 0.5
    input: str = ""  # its whole path
    input_sha256: str = ""
    own_size: bool = False  # the input chose the size; passing it on would bound the plane


@dataclass(frozen=True)
class Point(ABC):
    """The settings of a run, which its repeats share."""

    varied: str  # names the study's curve that the point is on

    @property
    @abstractmethod
    def workers(self) -> int: ...

    @property
    @abstractmethod
    def workload(self) -> Hashable:
        """What is computed. Runs of unlike workloads are never compared."""

    @property
    @abstractmethod
    def order(self) -> tuple[object, ...]:
        """Sorts the points of a printed summary."""

    @property
    def on_gpus(self) -> bool:
        return False

    @property
    def program(self) -> str:
        """Which of the sweep's builds runs it."""
        return ""

    def identity(self) -> "Point":
        """Is equal for points that are spelled differently and make the same run."""
        return self

    def as_run(self, result: Any) -> "Point":
        """Is also equal for points that only the launcher's or the program's choices made alike."""
        return self


class ParallelPoint(Point):
    """Of any program with ranks and threads. Each kind lists these fields in its own order."""

    ranks: int
    threads: int  # of each rank
    asked_nodes: int | None  # in a sweep by nodes
    asked_threads: int | None  # of a full rank, as --threads gave them; None for 1

    @property
    def workers(self) -> int:
        return self.ranks * self.threads

    @property
    def unit(self) -> str:
        """What a worker has to itself."""
        return "GPU" if self.on_gpus else "core"

    @property
    def tells_ranks(self) -> bool:
        """A user's own table may give only the workers."""
        return True


class Result(ABC):
    """What a good run measured."""

    cpu_share: float | None  # of the CPU time that its workers wanted; None if it is unknown

    @property
    @abstractmethod
    def seconds(self) -> float:
        """The time that summaries and comparisons use."""

    @property
    def outlasts_run(self) -> bool:
        """Whether that time can't be right, because the whole run was shorter."""
        return False


@dataclass(frozen=True)
class CommandPoint(ParallelPoint):
    """Of a user's --command."""

    ranks: int
    threads: int
    asked_nodes: int | None = None
    asked_threads: int | None = None
    asked_size: str = ""  # from --sizes
    size: str = ""  # what {size} became
    template: str = ""  # --command, with its placeholders
    program: str = ""  # which of a sweep's several commands; empty for its first

    @property
    def workload(self) -> str:
        """The command is no part of it, so that two programs can be compared."""
        return self.asked_size

    @property
    def order(self) -> tuple[object, ...]:
        return self.workers, self.threads

    @property
    def settings(self) -> dict[str, str]:
        """All that may tell one curve from another, in the user's words."""
        threads = str(self.asked_threads or 1)
        found = {"command": self.template, SIZE: self.asked_size, "threads": threads}
        return {name: value for name, value in found.items() if value}

    def as_run(self, result: Any) -> "CommandPoint":
        return replace(self, asked_threads=None)


@dataclass(frozen=True)
class CommandResult(Result):
    seconds: float = 0.0  # what the program printed, or else total_s
    total_s: float = 0.0  # the wall time, from the launcher's start to its exit
    time_pattern: str = ""
    matches: int | None = None  # of the pattern; None for a time that no sweep measured
    nodes: int | None = None
    cpu_share: float | None = None

    @property
    def outlasts_run(self) -> bool:
        return self.seconds > self.total_s


@dataclass(frozen=True)
class LifePoint(ParallelPoint):
    rows: int
    cols: int
    generations: int
    ranks: int
    threads: int
    asked_halo_depth: int | None = None  # None leaves the choice to halolife
    asked_max_delay: int | None = None
    noise: float = 0.0  # the share of the time for which some worker is held up; 0 when quiet

    rule: str = "B3/S23"  # as halolife spells it
    boundary: str = "dead"
    seed: int | None = 1  # None with an input, as is the density
    density: float | None = 0.5
    input: str = ""  # the file's name, without its directory
    input_sha256: str = ""
    options: str = ""  # further words for halolife run, quoted for a shell; they change no cell

    program: str = ""  # which of a sweep's several builds; empty for its first
    asked_nodes: int | None = None
    asked_threads: int | None = None
    asked_kernel: str = ""
    asked_balance: str = ""
    jitter: str = ""  # this and slow_ranks perturb a simulation, and are spelled as the options
    slow_ranks: str = ""

    @property
    def on_gpus(self) -> bool:
        return self.asked_kernel == DEVICE_KERNEL

    @property
    def workload(self) -> Board:
        return Board(**{name: getattr(self, name) for name in WORKLOAD})

    @property
    def order(self) -> tuple[object, ...]:
        depth, delay = self.asked_halo_depth or 0, self.asked_max_delay or 0
        return self.workers, self.rows * self.cols, depth, self.threads, delay, self.noise

    def identity(self) -> "LifePoint":
        kernel, balance = (
            self.asked_kernel.replace("auto", ""),
            self.asked_balance.replace("on", ""),
        )
        return replace(self, input="", asked_kernel=kernel, asked_balance=balance)

    def as_run(self, result: "LifeResult") -> "LifePoint":
        return replace(
            self.identity(),
            asked_threads=None,
            asked_kernel=self.identity().asked_kernel or result.kernel,
            asked_halo_depth=self.asked_halo_depth or result.halo_depth,
            asked_max_delay=self.asked_max_delay or result.max_delay,
        )


@dataclass(frozen=True)
class LifeResult(Result):
    kernel: str
    halo_depth: int
    max_delay: int
    population: int
    digest: str
    cell_updates_per_second: float
    # These are halolife's `seconds`. Computing is interior and edges; wait is halo and clock wait.
    evolve_s: float
    interior_s: float
    edges_s: float
    wait_s: float
    halo_wait_s: float
    clock_wait_s: float
    setup_s: float
    total_s: float
    # These are None from an older halolife. A simulation can't know its ranks' memory.
    nodes: int | None = None
    peak_memory_bytes: int | None = None  # the most that any rank took
    devices: int | None = None  # how many distinct ones computed
    device: str = ""  # their names, each once
    device_memory_bytes: int | None = None  # the most that any rank took on its device
    computed_share: float | None = None  # of the cell updates; the rate counts skipped ones too
    # POP's factors, as in halolife's `efficiency`.
    load_balance: float | None = None
    communication: float | None = None
    useful_work: float | None = None
    cpu_share: float | None = None  # of the worker that lacked a CPU most; None in a simulation
    balance_s: float | None = None  # the part of evolve_s that moved rows
    slowest_rank: int | None = None  # has the worker that computed the fewest cells a second
    slowest_speed: float | None = None  # of that worker, as a share of the median worker's

    @property
    def seconds(self) -> float:
        return self.evolve_s


@dataclass(frozen=True)
class Energy:
    """Of a run's job step, from Slurm's accounting."""

    joules: float | None = None
    updates_per_joule: float | None = None  # for Life
    energy_note: str = ""  # what the joules cover, or why there are none
    job_step: str = ""  # as JOB/NAME


P = TypeVar("P", bound=Point)
R = TypeVar("R", bound=Result)


@dataclass(frozen=True)
class Run(Generic[P, R]):
    series: Series
    point: P
    repeat: int  # from 1; 0 is a traced run
    status: str  # ok or failed
    result: R | None  # None, and empty cells, if it failed
    cores: int  # that the run could use
    oversubscribed: bool  # more workers than cores or devices, by our count or halolife's
    too_short: bool  # under WELL_TIMED_SECONDS
    trace: str  # the directory of its trace, relative to DIR; empty for a timed run
    error: str  # why it failed
    started: str  # UTC, ISO 8601
    machine: Machine
    command: str
    energy: Energy = Energy()


LifeRun = Run[LifePoint, LifeResult]
AnyRun = Run[Any, Any]


def with_digest(runs: Iterable[AnyRun]) -> list[LifeRun]:
    return [run for run in runs if isinstance(run.result, LifeResult) and run.result.digest]


def disagreements(runs: Iterable[AnyRun]) -> dict[Board, set[str]]:
    """The workloads that ended with more than one digest."""
    digests: dict[Board, set[str]] = {}
    for run in with_digest(runs):
        assert run.result
        digests.setdefault(run.point.workload, set()).add(run.result.digest)
    return {workload: found for workload, found in digests.items() if len(found) > 1}


def violations(runs: Iterable[AnyRun]) -> list[int]:
    """How often each run passed its max delay, for the runs that count it."""
    return [
        run.result.violations for run in runs if run.result and "violations" in vars(run.result)
    ]


def device_names(runs: Iterable[AnyRun]) -> str:
    """The devices that computed these runs. CPU kernels have none."""
    return ", ".join(sorted({getattr(run.result, "device", "") for run in runs} - {""}))
