"""The two sides of a comparison: loading their runs, and choosing among a sweep's variants."""

from dataclasses import dataclass
from pathlib import Path

from halolife_bench import storage
from halolife_bench.catalog import OF_COMMANDS, STUDIES
from halolife_bench.content import grouped
from halolife_bench.errors import BenchError
from halolife_bench.records import AnyRun, Series
from halolife_bench.study import AnyStudy, AnySweep
from halolife_bench.user_table import headings, reader

Settings = dict[str, str]

# The settings that decide what is computed. Runs that differ in them are never compared.
WORKLOAD = {
    setting
    for study in (*STUDIES.values(), *OF_COMMANDS.values())
    for setting in study.workload_settings
}


@dataclass(frozen=True)
class Point:
    """All runs at one point of one table."""

    table: Path
    study: AnyStudy
    settings: Settings  # in the user's words; one that doesn't apply is absent
    runs: list[AnyRun]  # the timed ones, failed or not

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

    @property
    def runs(self) -> list[AnyRun]:
        return [run for point in self.points for run in point.runs]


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


def _sweeps(path: Path) -> list[AnySweep]:
    if path.is_dir():
        return storage.load(path)
    if path.exists() and not path.is_file():
        raise BenchError(f"{path}: neither a file nor a directory: save the table first")
    typed = not storage.is_table(path) and headings.has_times(path)
    return reader.read(path) if typed else storage.load_table(path)


def _points(sweep: AnySweep) -> list[Point]:
    runs = grouped((r for r in sweep.runs if r.repeat and not r.trace), lambda run: run.point)
    series, settings = _of_series(sweep.series), sweep.study.compared(runs)
    return [Point(sweep.path, sweep.study, series | settings[p], runs[p]) for p in runs]


def _of_series(series: Series) -> Settings:
    simulation = {"platform": series.platform, "timing": series.timing or "measured"}
    return {
        "launcher": series.launcher or "none",
        **(simulation if series.simulated else {}),
        "label": series.label or "none",
    }
