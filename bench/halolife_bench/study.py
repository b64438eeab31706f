"""The interface of a study. Sweep, report and compare know a study only through it."""

import functools
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol

from halolife_bench.capture import Finished
from halolife_bench.content import Plot, Section, Verdict
from halolife_bench.launch.request import Request
from halolife_bench.launch.srun import Trial
from halolife_bench.machine import Machine
from halolife_bench.records import Board, LifePoint, LifeResult, P, Point, R, Run, Series
from halolife_bench.settings import Build, Settings

# Traces are kept with the results, and are only for looking at, so they are few and short.
TRACED_STEPS = 300
TIMELINE = "timeline.json"  # in the directory of a trace


class Option(NamedTuple):
    """An option of a study. It fills the field of Settings with its name, or describes a board."""

    name: str
    parse: Callable[[str], object]
    metavar: str
    help: str
    default: str = ""
    quick: str = ""  # the default with --quick, if that differs
    repeats: bool = False  # whether it may be given several times, which makes a list

    def add_to(self, add: Callable[..., object]) -> None:
        text = self.help + f" (default: {self.default})" * bool(self.default)
        action = "append" if self.repeats else "store"
        add(flag(self.name), type=self.parse, action=action, metavar=self.metavar, help=text)


@dataclass(frozen=True)
class Reading(Generic[R]):
    """What a run's output says."""

    result: R
    oversubscribed: bool = False  # by the program's own count


class Tracing(NamedTuple):
    """What a study's traces don't say about themselves."""

    title: str
    unit: str
    max_delay: Callable[[Any], int]  # of a good run, in the numbers of its trace


@dataclass(frozen=True)
class Sweep(Generic[P, R]):
    """The table of one study on one machine."""

    path: Path  # of the CSV file, whose stem is the sweep's name
    study: "Study[P, R]"
    runs: list[Run[P, R]]  # at least one

    @property
    def series(self) -> Series:
        return self.runs[0].series

    def timed(self) -> dict[P, list[R]]:
        """Each good point's repeats. Points that ran alike share all of theirs."""
        pooled: dict[P, list[R]] = {}
        for point, repeats in self._repeats.items():
            pooled.setdefault(self.first_alike[point], []).extend(repeats)
        return {point: pooled[first] for point, first in self.first_alike.items()}

    @functools.cached_property
    def first_alike(self) -> dict[P, P]:
        """For each good point, the first that ran as it did, however it was asked for."""
        first: dict[frozenset[Point], P] = {}
        return {
            point: first.setdefault(frozenset(map(point.as_run, repeats)), point)
            for point, repeats in self._repeats.items()
        }

    @functools.cached_property
    def pooled_runs(self) -> list[Run[P, R]]:
        """The runs of the good points, each under the first point that ran alike."""
        first = self.first_alike
        return [replace(run, point=first[run.point]) for run in self.runs if run.point in first]

    def with_alike(self, firsts: Container[P]) -> set[P]:
        """These points of `pooled_runs`, and all that ran as they did."""
        return {point for point, first in self.first_alike.items() if first in firsts}

    @functools.cached_property
    def _repeats(self) -> dict[P, list[R]]:
        """Without the failed and the traced runs."""
        results: dict[P, list[R]] = {}
        for run in self.runs:
            if run.result and not run.trace:
                results.setdefault(run.point, []).append(run.result)
        return results

    def traces(self) -> list[tuple[Run[P, R], Path]]:
        """The traced runs whose directories are still there."""
        found = [(run, self.path.parent / run.trace) for run in self.runs if run.trace]
        return [(run, path) for run, path in found if run.result and path.is_dir()]


class Study(Protocol[P, R]):
    """A study inherits the defaults here, and mypy reports whatever else it lacks."""

    name: str
    summary: str  # for --help
    title: str  # of its section in a report
    introduction: str
    options: Sequence[Option]
    point_type: type[P]
    result_type: type[R]
    command: str  # of halolife; sweeps are sorted by it

    runs_command: bool = False  # the user's --command, in place of halolife
    uses_mpi: bool = True  # or else a run is one process on one node
    needs_node_size: bool = False  # to choose its points
    why_no_gpus: str = ""
    jitter: str = ""  # the default in a simulation
    fixed: Sequence[str] = ()  # the settings that change its figures, and that no column records
    tracing: Tracing | None = None

    # The names of some of the settings that `compared` gives.
    workload_settings: Sequence[str]  # they decide what is computed
    place_settings: Sequence[str]  # they place a point on its curve, so both sides must agree
    workers_setting: str  # is in the name of every point

    # Planning a sweep

    def add_options(self, add: Callable[..., object]) -> None:
        for option in self.options:
            option.add_to(add)

    def refusal(self, given: dict[str, Any]) -> str:
        """Why the study can't run with these options. It is empty if it can."""
        return ""

    def defaults(self, asked: Settings, quick: bool, cores_here: int) -> dict[str, Any]:
        """The defaults that depend on other settings or on the machine."""

    def builds(self, settings: Settings, values: dict[str, Any]) -> list[Build]:
        """Finds the programs to run. `values` has all options."""

    def boards(self, values: dict[str, Any], given: set[str], programs: list[Path]) -> list[Board]:
        """`values` has all options, and `given` names those that the user gave."""
        return []

    def points(self, settings: Settings) -> Sequence[P]:
        """The order must never change, since queued jobs name their runs by number."""

    def cautions(self, settings: Settings, points: Sequence[P]) -> Iterable[str]:
        """What the user should know before these points run."""
        return []

    def traced(self, settings: Settings, points: Sequence[P]) -> Sequence[P]:
        return []

    def conflicts(self, measured: Sequence[P], planned: Sequence[P]) -> Iterable[str]:
        """Why these points can't share a table. Each follows "the table was begun with"."""
        return []

    def estimate(self, settings: Settings, runs: list[Run[P, R]], point: P) -> tuple[float, str]:
        """The seconds of a point that hasn't run yet, and what that figure rests on."""

    # Making a run

    def request(self, settings: Settings, point: P) -> Request:
        """What the run needs of a launcher."""

    def machine(self, build: Build) -> Machine:
        """This machine, and the build as it is now."""

    def mpirun(self, build: Build) -> str:
        """The build's own mpirun. If this is empty, the launcher finds one on PATH."""
        return ""

    def trial(self, build: Build) -> Trial | None:
        """Finds srun's MPI plugin for the build. With None, the site's default is used."""

    def words(self, settings: Settings, point: P, repeat: int, trace: Path | None) -> list[str]:
        """The program of each rank, and its arguments."""

    def read(self, settings: Settings, point: P, run: Finished, nodes: int | None) -> Reading[R]:
        """Reads a run that ended well, or raises CommandError. The launcher counts `nodes`."""

    def cause(self, run: Finished) -> str:
        """Why a run exited with an error, as far as its output says."""

    def trace_name(self, point: P) -> str:
        return self.describe(point)

    # What a sweep prints

    def describe(self, point: P) -> str:
        """The point's place on its curve."""

    def variants(self, points: Iterable[P]) -> dict[P, str]:
        """What else tells each of these points from the others, such as "kernel avx2"."""
        return {}

    def figure(self, repeats: Sequence[R]) -> str:
        """What the summary shows beside a point's time."""

    def longer(self, settings: Settings, factor: int) -> str:
        """The option that makes every run this many times as long."""

    # The report

    def label(self, point: P) -> str:
        """The point's name in a report."""

    def subject(self, points: Iterable[P]) -> str:
        """The name of the program that these points ran, unless it is halolife."""
        return ""

    def workload(self, points: Iterable[P]) -> str:
        """What these points share, for the small print of a plot."""
        return ""

    def plots(self, sweep: Sweep[P, R]) -> Iterable[Plot]:
        return []

    def cells(self, point: P, repeats: list[R]) -> dict[str, str]:
        """The point's row in the table of numbers, under the headings of its columns."""

    def published_sections(self, sweeps: Sequence[Sweep[P, R]]) -> list[Section]:
        """Other projects' results, if these sweeps ran their workload."""
        return []

    def verdicts(self, sweeps: Sequence[Sweep[P, R]]) -> list[Verdict]:
        return []

    def breaches(self, runs: Iterable[Run[P, R]]) -> list[str]:
        """Describes each run whose result shows a lag beyond its max delay."""
        return []

    # Comparing

    def compared(self, points: Collection[P]) -> dict[P, dict[str, str]]:
        """Each point's settings as --by names them, without those that don't apply."""

    def choices(self, result: R) -> dict[str, object]:
        """What the program chose itself in a run, and so may differ between the sides."""
        return {}


AnyStudy = Study[Any, Any]
AnySweep = Sweep[Any, Any]
LifeSweep = Sweep[LifePoint, LifeResult]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def traced_delays(settings: Settings) -> list[int]:
    """The smallest, the middle and the largest max delay."""
    every = sorted(settings.max_delay)
    return sorted({every[0], every[len(every) // 2], every[-1]})
