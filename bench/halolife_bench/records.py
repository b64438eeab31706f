"""The results of sweeps: what a row holds, where the files are, writing and loading them.

Any number of sweeps share a directory. A sweep's NAME is STUDY-LAUNCHER[-PLATFORM][-LABEL]:

    DIR/NAME.csv                      one row for each run
    DIR/NAME/settings.json            what was asked for, so that the sweep can be continued
    DIR/NAME/traces/POINT/            asset-<i>-measure.csv, for a few points of sync and delay
    DIR/NAME/jobs/                    the scripts and logs of Slurm jobs

The columns are the fields of Run, with those of its series, point, result and machine in their
place. Tracing takes time, so a traced run is an extra one, with repeat 0, that is in no statistic.
"""

import dataclasses
import functools
import re
import typing
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from halolife_bench import old_tables, spreadsheet
from halolife_bench.machine import Machine

LIFE_STUDIES = ("strong", "weak", "hybrid", "delay", "size")
STUDIES = (*LIFE_STUDIES, "sync")
_DIVISORS = {"rows", "cols", "ranks", "threads", "assets", "step_us", "evolve_s", "elapsed_s"}

# Scripts may count columns, so these follow those of version 1.0, and a new one goes at the end.
# A table that lacks one loads with the field's default.
LATER_COLUMNS = (
    *("nodes", "peak_memory_bytes", "rule", "boundary", "seed", "density", "input", "input_sha256"),
    *("options", "program", "asked_nodes", "asked_threads", "asked_kernel", "asked_balance"),
    *("jitter", "slow_ranks", "timing", "build", "environment", "caches"),
    *("devices", "device", "device_memory_bytes", "computed_share"),
)

# Its worker is a rank of one thread with a GPU, or with another OpenCL device.
DEVICE_KERNEL = "opencl"

# A scheduler's time slice is a few milliseconds, and so a few percent of this.
WELL_TIMED_SECONDS = 0.1


@dataclass(frozen=True)
class Series:
    """What all runs of a sweep share."""

    study: str
    launcher: str  # local, slurm or smpi
    platform: str  # the simulated cluster's name; empty on real hardware
    simulated: bool
    label: str  # the user's own text; may be empty
    timing: str = ""  # of a simulation's computing: modelled or measured; empty counts as measured


class Workload(NamedTuple):
    """All that decides the final board."""

    rows: int
    cols: int
    generations: int
    rule: str
    boundary: str
    seed: int | None
    density: float | None
    input_sha256: str


@dataclass(frozen=True)
class LifePoint:
    # workers: strong and weak. split (ranks x threads) and halo_depth: hybrid. max_delay: delay.
    # size: size.
    varied: str
    rows: int
    cols: int
    generations: int
    ranks: int
    threads: int  # of each rank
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
    asked_nodes: int | None = None  # in a sweep by nodes
    asked_threads: int | None = None  # of a full rank, in strong and weak; None for 1
    asked_kernel: str = ""
    asked_balance: str = ""
    jitter: str = ""  # in a simulation, as the options of those names have them
    slow_ranks: str = ""

    @property
    def workers(self) -> int:
        return self.ranks * self.threads

    @property
    def on_gpus(self) -> bool:
        return self.asked_kernel == DEVICE_KERNEL

    @property
    def workload(self) -> Workload:
        return Workload(*(getattr(self, name) for name in Workload._fields))


@dataclass(frozen=True)
class LifeResult:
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
    # None from a halolife that doesn't tell. A simulation doesn't know its ranks' memory.
    nodes: int | None = None
    peak_memory_bytes: int | None = None  # the most that any rank took
    devices: int | None = None  # how many distinct ones computed
    device: str = ""  # their names, each once
    device_memory_bytes: int | None = None  # the most that any rank took of one
    computed_share: float | None = None  # of the cell updates; the rate counts the others too


@dataclass(frozen=True)
class SyncPoint:
    # max_delay: the grid of max delay x assets x work. step: one asset. cores: by cpu_limit.
    varied: str
    assets: int
    step_us: int
    max_delay_us: int
    duration_us: int
    work: str  # as for halolife sync --work, such as busy:exp:100us
    cpu_limit: int | None = None  # the cores that the run was confined to; None for all

    @property
    def workers(self) -> int:
        return self.assets

    @property
    def program(self) -> str:
        """This study runs one build."""
        return ""


@dataclass(frozen=True)
class SyncResult:
    asset_steps: int
    elapsed_s: float
    asset_steps_per_second: float
    lag_mean_us: float
    lag_stddev_us: float
    lag_max_us: float
    violations: int


P = TypeVar("P", LifePoint, SyncPoint)
R = TypeVar("R", LifeResult, SyncResult)


@dataclass(frozen=True)
class Run(Generic[P, R]):
    series: Series
    point: P
    repeat: int  # from 1; 0 is a traced run
    status: str  # ok or failed
    result: R | None  # None, and empty cells, if it failed
    cores: int  # that the run could use
    oversubscribed: bool  # more workers than cores or devices, or halolife found them crowded
    too_short: bool  # to be timed well
    trace: str  # the directory of its trace, relative to DIR; empty for a timed run
    error: str  # why it failed
    started: str  # UTC, ISO 8601
    machine: Machine
    command: str


@dataclass(frozen=True)
class Sweep(Generic[P, R]):
    path: Path  # of the CSV file, whose stem is the sweep's name
    runs: list[Run[P, R]]  # at least one

    @property
    def series(self) -> Series:
        return self.runs[0].series

    def timed(self) -> dict[P, list[R]]:
        """Each point's repeats, without the failed and the traced runs."""
        results: dict[P, list[R]] = {}
        for run in self.runs:
            if run.result and not run.trace:
                results.setdefault(run.point, []).append(run.result)
        return results

    def traces(self) -> list[tuple[Run[P, R], Path]]:
        """The traced runs whose directories are still there."""
        found = [(run, self.path.parent / run.trace) for run in self.runs if run.trace]
        return [(run, path) for run, path in found if run.result and path.is_dir()]


LifeRun = Run[LifePoint, LifeResult]
SyncRun = Run[SyncPoint, SyncResult]
LifeSweep = Sweep[LifePoint, LifeResult]
SyncSweep = Sweep[SyncPoint, SyncResult]
AnyRun = Run[Any, Any]


def load(directory: Path) -> tuple[list[LifeSweep], list[SyncSweep]]:
    """All sweeps in a directory, which may be none."""
    life: list[LifeSweep] = []
    sync: list[SyncSweep] = []
    for path in sorted(directory.iterdir()):
        named = re.fullmatch(rf"({'|'.join(STUDIES)})-.*\.csv", path.name, re.IGNORECASE)
        if named and (runs := read(path, study := named[1].lower())):
            (life if study in LIFE_STUDIES else sync).append(Sweep(path, runs))
    return life, sync


def read(path: Path, study: str, directory: Path | None = None) -> list[AnyRun]:
    """The directory is the sweep's own, which is DIR/NAME for the table DIR/NAME.csv."""
    required = [column for column in columns(study) if column not in LATER_COLUMNS]
    rows = spreadsheet.read(path, required, LATER_COLUMNS)
    old_tables.complete(rows, study, (directory or path.with_suffix("")) / "settings.json")
    runs = [_parse_run(row, study) for row in rows]
    for row, run in zip(rows, runs, strict=True):
        for column, usual in (vars(runs[0].series) | {"study": study}).items():
            if getattr(run.series, column) != usual:
                raise row.problem(column, f"not {usual!r}: give another sweep its own file")
    return runs


def write(path: Path, study: str, runs: Iterable[AnyRun]) -> None:
    header = columns(study)
    spreadsheet.write(path, header, ([*map(_flatten(run).get, header)] for run in runs))


def columns(study: str) -> list[str]:
    parts = _parts(study)
    found = [
        column
        for name in _fields(Run)
        for column in (_fields(parts[name]) if name in parts else [name])
    ]
    return [c for c in found if c not in LATER_COLUMNS] + [c for c in LATER_COLUMNS if c in found]


def disagreements(runs: Iterable[LifeRun]) -> dict[Workload, set[str]]:
    """The workloads that ended with more than one digest."""
    digests: dict[Workload, set[str]] = {}
    for run in runs:
        if run.result and run.result.digest:
            digests.setdefault(run.point.workload, set()).add(run.result.digest)
    return {workload: found for workload, found in digests.items() if len(found) > 1}


def device_names(runs: Iterable[AnyRun]) -> str:
    """Of all that computed in these runs; empty for CPU kernels."""
    return ", ".join(sorted({getattr(run.result, "device", "") for run in runs} - {""}))


def _parts(study: str) -> dict[str, type]:
    point, result = (LifePoint, LifeResult) if study in LIFE_STUDIES else (SyncPoint, SyncResult)
    return {"series": Series, "point": point, "result": result, "machine": Machine}


_fields = functools.cache(typing.get_type_hints)


def _flatten(run: AnyRun) -> dict[str, spreadsheet.Value]:
    cells: dict[str, spreadsheet.Value] = {}
    for name, value in vars(run).items():
        cells |= vars(value) if dataclasses.is_dataclass(value) else {name: value}
    return cells


def _parse_run(row: spreadsheet.Row, study: str) -> AnyRun:
    if row.text("status") not in ("ok", "failed"):
        raise row.problem("status", "not ok or failed")
    parts = _parts(study)
    values = {
        name: _parse_cell(row, name, kind)
        for name, kind in _fields(Run).items()
        if name not in parts
    }
    if values["status"] == "failed":
        values["result"] = None
        del parts["result"]
    for name, part in parts.items():
        present = {column: kind for column, kind in _fields(part).items() if column in row.cells}
        values[name] = part(**{c: _parse_cell(row, c, kind) for c, kind in present.items()})
    return Run(**values)


def _parse_cell(row: spreadsheet.Row, column: str, kind: object) -> Any:
    text = row.text(column)
    if column == "digest" and not re.fullmatch("([0-9a-f]{16})?", text):
        raise row.problem(column, "not 16 hex digits: have the spreadsheet import it as text")
    if kind is str:
        return text
    if kind is bool:
        return row.truth(column)
    if kind in (int | None, float | None) and not text:
        return None
    value = row.number(column) if kind in (float, float | None) else row.integer(column)
    if value < 0:
        raise row.problem(column, "which is negative")
    if value == 0 and column in _DIVISORS:
        raise row.problem(column, "not above 0")
    return value
