"""The two sides of a comparison: loading their runs, and choosing among a sweep's variants."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from halolife_bench import records, spreadsheet, variants
from halolife_bench.errors import BenchError
from halolife_bench.records import AnyRun, LifePoint, Series, Sweep, SyncPoint
from halolife_bench.values import show, show_time

Settings = dict[str, str]

# The settings that decide what is computed. Runs that differ in them are never compared.
WORKLOAD = (
    *("board", "generations", "rule", "boundary", "input", "seed", "density"),
    *("assets", "step", "duration", "work"),
)


@dataclass(frozen=True)
class Point:
    """All runs at one point of one table."""

    table: Path
    settings: Settings  # in the user's words; one that doesn't apply is absent
    runs: list[AnyRun]  # the timed ones, failed or not

    @property
    def study(self) -> str:
        return self.runs[0].series.study

    @property
    def modelled(self) -> bool:
        """Whether its times come from a simulation's model, and not from a clock."""
        return self.runs[0].series.timing == "modelled"

    @property
    def good(self) -> list[AnyRun]:
        return [run for run in self.runs if run.result]


@dataclass(frozen=True)
class Side:
    name: str
    points: list[Point]
    chosen_by: str = ""  # the setting whose value picked these points


def load(a: Path, b: Path | None, by: str | None) -> tuple[Side, Side]:
    """`by` is SETTING or SETTING=A,B. Without `b`, both sides come from `a`."""
    first = _side(a)
    second = _side(b) if b else first
    if b and not by:
        return first, second
    setting, _, wanted = (part.strip() for part in (by or "build").partition("="))
    setting = setting.replace("-", " ").replace("_", " ")
    if setting in WORKLOAD:
        raise BenchError(f"--by {setting}: runs of unlike workloads are never compared")
    values = _two_values(first, second, setting, wanted)
    return _chosen(first, setting, values[0]), _chosen(second, setting, values[1])


def values_of(points: list[Point]) -> dict[str, list[str]]:
    """Each setting's values, in the order of the rows."""
    found: dict[str, dict[str, None]] = {}
    for point in points:
        for setting, value in point.settings.items():
            found.setdefault(setting, {})[value] = None
    return {setting: list(values) for setting, values in found.items()}


def _two_values(first: Side, second: Side, setting: str, wanted: str) -> tuple[str, str]:
    known = values_of(first.points + second.points)
    place = " and ".join(dict.fromkeys([first.name, second.name]))
    values = sorted(known.get(setting, []), key=lambda value: value != "first")
    if len(values) < 2:
        others = [s.replace(" ", "-") for s in known if len(known[s]) > 1 and s not in WORKLOAD]
        remedy = f"--by can be {', '.join(others)}" if others else "nor in any other setting"
        second_study = ", so give a second study" if first is second else ""
        raise BenchError(f"the runs of {place} don't differ in {setting}{second_study}; {remedy}")
    if not wanted and len(values) == 2:
        return values[0], values[1]
    for comma in (at for at, character in enumerate(wanted) if character == ","):
        a, b = wanted[:comma].strip(), wanted[comma + 1 :].strip()  # a value may hold commas too
        if a != b and a in values and b in values:
            return a, b
    raise BenchError(
        f"the {setting} in {place} is {' or '.join(values)}: choose two, as in "
        f"--by {setting.replace(' ', '-')}={values[0]},{values[1]}"
    )


def _chosen(side: Side, setting: str, value: str) -> Side:
    points = [point for point in side.points if point.settings.get(setting) == value]
    if not points:
        raise BenchError(f"{side.name} has no run with {setting} {value}")
    return Side(f"{side.name}, {setting} {value}", points, setting)


def _side(path: Path) -> Side:
    points = [point for sweep in _sweeps(path) for point in _points(sweep)]
    if not points:
        raise BenchError(f"{path}: holds no runs of a sweep, as strong-local.csv would")
    return Side(str(path), points)


def _sweeps(path: Path) -> list[Sweep[Any, Any]]:
    if path.is_dir():
        life, sync = records.load(path)
        return [*life, *sync]
    if path.exists() and not path.is_file():
        raise BenchError(f"{path}: neither a file nor a directory: save the table first")
    # A table that is named alone may have been renamed, so its rows say which study it is.
    rows = spreadsheet.read(path, ["study", "launcher", "repeat"])
    if not rows:
        return []
    if (study := rows[0].text("study")) not in records.STUDIES:
        raise rows[0].problem("study", f"not one of {', '.join(records.STUDIES)}")
    return [Sweep(path, records.read(path, study))]


def _points(sweep: Sweep[Any, Any]) -> list[Point]:
    runs: dict[Any, list[AnyRun]] = {}
    for run in sweep.runs:
        if run.repeat and not run.trace:
            runs.setdefault(run.point, []).append(run)
    series = sweep.series
    if series.study == "sync":
        settings = {point: _of_sync(point) for point in runs}
    else:
        # An older table doesn't say how many threads were asked for, but its fullest rank does.
        full = max((point.threads for point in runs if not point.asked_threads), default=1)
        settings = {point: _of_life(series.study, point, full) for point in runs}
    return [Point(sweep.path, _of_series(series) | settings[p], runs[p]) for p in runs]


def _of_series(series: Series) -> Settings:
    simulation = {"platform": series.platform, "timing": series.timing or "measured"}
    return {
        "launcher": series.launcher,
        **(simulation if series.simulated else {}),
        "label": series.label or "none",
    }


def _of_life(study: str, point: LifePoint, full_rank: int) -> Settings:
    threads = (point.asked_threads or full_rank) if point.varied == "workers" else point.threads
    # A point on no curve has all its settings in its variant.
    return dict(variants.of(study, dataclasses.replace(point, varied=""))) | {
        "workers": str(point.workers),
        "threads": str(threads),
        "noise": show(point.noise or 0),
        "input": f"{point.input} ({point.input_sha256[:8]})" if point.input else "none",
        **({"nodes": str(point.asked_nodes)} if point.asked_nodes else {}),
    }


def _of_sync(point: SyncPoint) -> Settings:
    return {
        "assets": str(point.assets),
        "step": show_time(point.step_us),
        "max delay": show_time(point.max_delay_us),
        "duration": show_time(point.duration_us),
        "work": point.work,
        **({"cores": str(point.cpu_limit)} if point.cpu_limit else {}),
    }
