"""The sync study: what a tighter or a looser max delay costs assets that only step."""

import csv
import functools
import itertools
import math
import re
import statistics
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from halolife_bench import values
from halolife_bench.apps.halolife import HalolifeStudy
from halolife_bench.content import Outcome, Plot, Section, Verdict, counted, grouped, listed
from halolife_bench.errors import BenchError
from halolife_bench.figures import Axes, number
from halolife_bench.launch import smpi
from halolife_bench.launch.request import Request
from halolife_bench.presentation import busy, curves, names, tables, trends
from halolife_bench.presentation.curves import Sample
from halolife_bench.records import Point, Result, Run
from halolife_bench.settings import Settings
from halolife_bench.study import TRACED_STEPS, Option, Sweep, Tracing, traced_delays
from halolife_bench.values import check_count, counts, several, show_time

TRACED_ASSETS = 4

PUBLISHED_STEPS, PUBLISHED_STEP_US = 10_000, 10_000
PUBLISHED_CREDIT = (
    "Published by the Hakoniwa project, github.com/toppers/hakoniwa-core-cpp-client, on other "
    "hardware (an M2 MacBook Pro): 10,000 steps of 10 ms, a busy loop in Python, rounded means "
    "of ten runs. Only the shapes compare."
)


@dataclass(frozen=True)
class SyncPoint(Point):
    """`varied` is max_delay for the grid of max delay x assets x work, or else step or cores."""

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
    def workload(self) -> Hashable:
        return self.assets, self.step_us, self.duration_us, self.work

    @property
    def order(self) -> tuple[object, ...]:
        curve = self.varied != "max_delay", self.varied
        return curve, self.work, self.assets, self.step_us, self.max_delay_us, self.cpu_limit or 0


@dataclass(frozen=True)
class SyncResult(Result):
    asset_steps: int
    elapsed_s: float
    asset_steps_per_second: float
    lag_mean_us: float
    lag_stddev_us: float
    lag_max_us: float
    violations: int
    cpu_share: float | None = None

    @property
    def seconds(self) -> float:
        return self.elapsed_s


SyncRun = Run[SyncPoint, SyncResult]
SyncSweep = Sweep[SyncPoint, SyncResult]


class Sync(HalolifeStudy[SyncPoint, SyncResult]):
    name = command = "sync"
    summary = "lag and elapsed time against max delay, assets, step and cores"
    title = "Time sync"
    introduction = (
        "Assets that don't communicate step under one core clock. None may fall more than the max "
        "delay behind it."
    )
    options = (
        Option("assets", counts, "LIST", "to try", "1,2,4,8,10", "1,2,4"),
        Option(
            "max_delay", several(values.time), "LIST", "to try",
            "10ms,20ms,40ms,80ms,100ms", "10ms,100ms",
        ),
        Option(
            "work", several(values.work), "LIST", "kinds to try, each as for halolife sync",
            "busy:exp:150us,sleep:exp:200us",
        ),
        Option("step", values.time, "T", "of all assets", "10ms"),
        Option(
            "steps", several(values.time), "LIST",
            "to try with one asset and the largest max delay", "1ms,2ms,3ms,7ms,10ms", "3ms,10ms",
        ),
        Option("duration", values.time, "T", "simulated time of each run", "10s", "1s"),
        Option(
            "cores", values.one_count, "N", "to use (default: all here; one per asset under slurm)"
        ),
    )  # fmt: skip
    point_type, result_type = SyncPoint, SyncResult
    uses_mpi = False
    fixed = ("step", "duration", "cores")
    tracing = Tracing("halolife sync", "ms", lambda run: run.point.max_delay_us)
    workload_settings, place_settings = ("assets", "step", "duration", "work"), ("cores",)
    workers_setting = "assets"

    def refusal(self, given: dict[str, Any]) -> str:
        if len(given.get("halolife", [[]])[-1]) > 1:
            return "the sync study runs one build: give each its own --label"
        return smpi.NO_THREADS if given["launcher"] == "smpi" else ""

    def defaults(self, asked: Settings, quick: bool, cores_here: int) -> dict[str, Any]:
        return {"cores": [cores_here if asked.launcher == "local" else max(asked.assets)]}

    def points(self, settings: Settings) -> list[SyncPoint]:
        step, duration, delays = settings.step, settings.duration, sorted(settings.max_delay)
        if min(delays[0], duration) < step:
            option = f"--max-delay {show_time(delays[0])}" if delays[0] < step else "--duration"
            raise BenchError(f"{option} is less than the step, {show_time(step)}")
        check_count(len(settings.work) * len(settings.assets) * len(delays))
        grid = [
            SyncPoint("max_delay", assets, step, delay, duration, work)
            for work, assets, delay in itertools.product(settings.work, settings.assets, delays)
        ]
        work, (most,) = settings.work[0], settings.cores
        steps = [
            SyncPoint("step", 1, other, max(other, delays[-1]), max(other, duration), work)
            for other in settings.steps
        ]
        limits = sorted({min(2**power, most) for power in range(most.bit_length() + 1)})
        cores = [
            SyncPoint("cores", max(settings.assets), step, delay, duration, work, limit)
            for delay, limit in itertools.product(sorted({delays[0], delays[-1]}), limits)
        ]
        return [*grid, *steps, *cores]

    def traced(self, settings: Settings, points: Sequence[SyncPoint]) -> list[SyncPoint]:
        assets = min(settings.assets, key=lambda n: (n == 1, abs(n - TRACED_ASSETS)))
        duration = min(settings.duration, TRACED_STEPS * settings.step)
        return [
            SyncPoint("max_delay", assets, settings.step, delay, duration, work)
            for work, delay in itertools.product(settings.work, traced_delays(settings))
        ]

    def estimate(
        self, settings: Settings, runs: list[SyncRun], point: SyncPoint
    ) -> tuple[float, str]:
        step = 0 if point.work == "none" else values.time(point.work.rpartition(":")[2]) / 1e6
        cores = self.request(settings, point).cpus
        turns = math.ceil(point.assets / cores) if "busy" in point.work else 1
        return point.duration_us / point.step_us * step * turns, "the mean work of a step"

    def request(self, settings: Settings, point: SyncPoint) -> Request:
        return Request(1, point.cpu_limit or settings.cores[0], uses_mpi=False)

    def arguments(self, settings: Settings, point: SyncPoint, repeat: int) -> dict[str, object]:
        """The repeat is the seed, so that all its points get the same random work."""
        asked = _settings(replace(point, cpu_limit=None))  # the launcher limits the cores
        return {**{name.replace(" ", "-"): v for name, v in asked.items()}, "seed": repeat or None}

    def result(self, point: SyncPoint, found: dict[str, Any], simulated: bool) -> SyncResult:
        same = {k: found[k] for k in ("asset_steps", "asset_steps_per_second", "violations")}
        lags = {f"lag_{name}_us": found["lag_us"][name] for name in ("mean", "stddev", "max")}
        return SyncResult(elapsed_s=found["seconds"], **same, **lags)

    def describe(self, point: SyncPoint) -> str:
        shown = [(name, v) for name, v in _settings(point).items() if name != "duration"]
        return ", ".join(v if name == "work" else f"{name} {v}" for name, v in shown)

    def figure(self, repeats: Sequence[SyncResult]) -> str:
        return f"lag spread {statistics.median(r.lag_stddev_us for r in repeats) / 1000:5.1f} ms"

    def longer(self, settings: Settings, factor: int) -> str:
        return f"--duration {math.ceil(settings.duration * factor / 1e6)}s"

    def compared(self, points: Collection[SyncPoint]) -> dict[SyncPoint, dict[str, str]]:
        return {point: _settings(point) for point in points}

    def label(self, point: SyncPoint) -> str:
        settings = (setting.label(setting.of(point)) for setting in (ASSETS, STEP, DELAY))
        cores = CORES.label(point.cpu_limit) if point.cpu_limit else ""
        return names.joined(*settings, names.short(point.work), cores)

    def plots(self, sweep: SyncSweep) -> Iterator[Plot]:
        """The plots are ordered so that the kinds of work stand side by side."""
        works = grouped(curves.points(sweep, "max_delay"), lambda point: point.work).values()
        for x, by in (DELAY, ASSETS), (ASSETS, DELAY):
            for y, points in itertools.product((MEAN, SPREAD, ELAPSED), works):
                yield _plot(sweep, points, y, x, by)
        yield from (_plot(sweep, points, SPREAD, ELAPSED, ASSETS) for points in works)
        if steps := sorted(curves.points(sweep, "step"), key=STEP.of):
            yield from (_plot(sweep, steps, y, STEP, ASSETS) for y in (LARGEST, ELAPSED))
        if cores := curves.points(sweep, "cores"):
            yield from (_plot(sweep, cores, y, CORES, DELAY) for y in (SPREAD, ELAPSED))

    def cells(self, point: SyncPoint, repeats: list[SyncResult]) -> dict[str, str]:
        return tables.times(repeats) | {
            "Mean lag, ms": number(statistics.median(map(MEAN.of, repeats))),
            "Spread, ms": number(statistics.median(map(SPREAD.of, repeats))),
            "Largest lag, ms": number(max(map(LARGEST.of, repeats))),
            "Violations": f"{sum(result.violations for result in repeats):,}",
        }

    def published_sections(self, sweeps: Sequence[SyncSweep]) -> list[Section]:
        if not any(_is_published(point) for sweep in sweeps for point in sweep.timed()):
            return []
        plots = [_published_plot(SPREAD, DELAY, ASSETS), _published_plot(ELAPSED, ASSETS, DELAY)]
        credit = "The scheme and this study are the Hakoniwa project's. These are its own results."
        return [Section("Time sync as published", credit, plots)]

    def verdicts(self, sweeps: Sequence[SyncSweep]) -> list[Verdict]:
        runs = grouped((run for sweep in sweeps for run in sweep.runs), lambda r: r.point.varied)
        steps, grid = runs.get("step", []), runs.get("max_delay", [])
        larger = "A larger max delay gives a"
        timed = [
            trends.verdict(f"{larger} larger spread", _trends(sweeps, SPREAD), +1, "ms"),
            trends.verdict(f"{larger} shorter run", _trends(sweeps, ELAPSED), -1, "s"),
        ]
        return [
            self._bound_holds("at every step size", steps, "step size", STEP),
            self._bound_holds("as assets are added", grid, "asset count", ASSETS),
            *(busy.unless_busy(trend, sweeps) for trend in timed),
        ]

    def breaches(self, runs: Iterable[SyncRun]) -> list[str]:
        return [
            f"{self.label(run.point)}: {counted(result.violations, 'violation')}, with lags up to "
            f"{names.milliseconds(result.lag_max_us)}"
            for run in runs
            if (result := run.result)
            and (result.violations or result.lag_max_us > run.point.max_delay_us)
        ]

    def _bound_holds(self, when: str, runs: list[SyncRun], noun: str, x: "Setting") -> Verdict:
        claim = f"The bound holds {when}"
        if breaches := self.breaches(runs):
            return Verdict(claim, Outcome.FAILS, f"{listed(breaches)}.")
        good = [run for run in runs if run.result]
        found = sorted({x.of(run.point) for run in good})
        if lost := sorted({x.of(run.point) for run in runs} - set(found)):
            evidence = f"Every run failed at {noun} {listed(list(map(x.text, lost)))}."
            return Verdict(claim, Outcome.UNDECIDED, evidence)
        if len(found) < 2:
            evidence = f"The data has {counted(len(found), noun)}, and it takes two."
            return Verdict(claim, Outcome.UNDECIDED, evidence)
        span = f"{noun}s from {x.text(found[0])} to {x.text(found[-1])}"
        evidence = f"No lag passed the max delay in {counted(len(good), 'run')} with {span}."
        return Verdict(claim, Outcome.HOLDS, evidence)


def _settings(point: SyncPoint) -> dict[str, str]:
    """The point's settings as the options spell them."""
    return {
        "assets": str(point.assets),
        "step": show_time(point.step_us),
        "max delay": show_time(point.max_delay_us),
        "duration": show_time(point.duration_us),
        "work": point.work,
        **({"cores": str(point.cpu_limit)} if point.cpu_limit else {}),
    }


class Setting(NamedTuple):
    name: str
    of: Callable[[SyncPoint], float]
    in_ms: bool = False  # or else it is a count

    @property
    def axis(self) -> str:
        return self.name + ", ms" * self.in_ms

    def text(self, value: float) -> str:
        return names.milliseconds(1000 * value) if self.in_ms else number(value)

    def label(self, value: float) -> str:
        return f"{self.name} {self.text(value)}" if self.in_ms else counted(value, self.name[:-1])


class Measure(NamedTuple):
    name: str
    axis: str
    of: Callable[[SyncResult], float]
    meaning: str


DELAY = Setting("max delay", lambda point: point.max_delay_us / 1000, in_ms=True)
STEP = Setting("step", lambda point: point.step_us / 1000, in_ms=True)
ASSETS = Setting("assets", lambda point: point.assets)
CORES = Setting("cores", lambda point: point.cpu_limit or 0)

MEAN = Measure(
    "mean lag",
    "mean lag, ms",
    lambda r: r.lag_mean_us / 1000,
    "Lag is core time minus asset time. The core keeps a max delay ahead of the slowest asset.",
)
SPREAD = Measure(
    "spread",
    "spread of the lag, ms",
    lambda r: r.lag_stddev_us / 1000,
    "Spread is the standard deviation of an asset's lag, averaged over the assets.",
)
LARGEST = Measure(
    "largest lag",
    "largest lag, ms",
    lambda r: r.lag_max_us / 1000,
    "The largest lag of any step must not pass the max delay.",
)
ELAPSED = Measure(
    "elapsed time", "elapsed time, s", lambda r: r.elapsed_s, "Wall time of the whole run."
)

TRADE_OFF = "The trade-off. Each line runs from the smallest max delay to the largest."

Lines = dict[str, list[Sample]]


def _trends(sweeps: Sequence[SyncSweep], y: Measure) -> Lines:
    """Leaves out a lone asset: it waits for nobody, so the max delay can do nothing for it."""
    lines = {}
    for sweep in sweeps:
        points = [point for point in curves.points(sweep, "max_delay") if point.assets > 1]
        prefix = f"{names.series(sweep)}, " * (len(sweeps) > 1 or sweep.series.simulated)
        for (assets, work), group in grouped(points, lambda p: (p.assets, p.work)).items():
            lines[f"{prefix}{assets} assets, {work}"] = curves.samples(sweep, group, DELAY.of, y.of)
    return lines


@functools.cache
def _published() -> list[dict[str, float]]:
    """Hakoniwa's rows of assets, max_delay_ms, seconds and lag_stddev_ms."""
    with Path(__file__).with_name("published-time-sync.csv").open() as file:
        return [{name: float(cell) for name, cell in row.items()} for row in csv.DictReader(file)]


def _is_published(point: SyncPoint) -> bool:
    grid = {(row["assets"], 1000 * row["max_delay_ms"]) for row in _published()}
    return (
        (point.varied, point.step_us) == ("max_delay", PUBLISHED_STEP_US)
        and point.duration_us == PUBLISHED_STEPS * PUBLISHED_STEP_US
        and point.work.startswith("busy:")
        and (point.assets, point.max_delay_us) in grid
    )


def _published_plot(y: Measure, x: Setting, by: Setting) -> Plot:
    column = {DELAY: "max_delay_ms", ASSETS: "assets", SPREAD: "lag_stddev_ms", ELAPSED: "seconds"}
    lines = {
        label: [Sample(row[column[x]], [row[column[y]]]) for row in rows]
        for label, rows in grouped(_published(), lambda row: by.label(row[column[by]])).items()
    }

    def draw(axes: Axes) -> None:
        _draw(lines, x, y, axes)
        axes.set_title("Hakoniwa: published, other hardware")

    title = _against(y, x)
    return Plot(_file_name("hakoniwa", title), f"{title}.", draw, PUBLISHED_CREDIT)


def _lines(sweep: SyncSweep, points: list[SyncPoint], x: Setting, y: Measure, by: Setting) -> Lines:
    groups = sorted(grouped(points, by.of).items())
    return {by.label(value): curves.samples(sweep, group, x.of, y.of) for value, group in groups}


def _plot(
    sweep: SyncSweep, points: list[SyncPoint], y: Measure, x: Setting | Measure, by: Setting
) -> Plot:
    """Draws a line for each value of `by`. The points share their work."""
    title, work = _against(y, x), names.short(points[0].work)
    caption = TRADE_OFF if isinstance(x, Measure) else y.meaning

    def draw(axes: Axes) -> None:
        if isinstance(x, Measure):
            _draw_trade_off(sweep, points, axes)
        else:
            if y is LARGEST:
                curves.guide(axes, list(map(x.of, points)), list(map(DELAY.of, points)), DELAY.name)
            _draw(_lines(sweep, points, x, y, by), x, y, axes)
        axes.set_title(title + names.simulated(sweep))
        axes.set_title(work, loc="right", weight="normal", size=8.5)

    values = {setting: set(map(setting.of, points)) for setting in (ASSETS, STEP, DELAY)}
    shared = [setting.label(*found) for setting, found in values.items() if len(found) == 1]
    shared.append(f"duration {number(points[0].duration_us / 1e6)} s")
    note = f"{', '.join(shared).capitalize()}. {names.origin(sweep)}"
    return Plot(_file_name(sweep.path.stem, title, work), caption, draw, note)


def _against(y: Measure, x: Setting | Measure) -> str:
    return f"{y.name.capitalize()} against {x.name}"


def _file_name(stem: str, *words: str) -> str:
    text = " ".join(words).lower().replace("against", "")
    return "-".join([stem, *re.findall(r"[a-z0-9.]+", text)])


def _draw(lines: Lines, x: Setting, y: Measure, axes: Axes) -> None:
    for index, (label, curve) in enumerate(lines.items()):
        curves.draw(axes, curve, label, index)
    axes.set(xlabel=x.axis, ylabel=y.axis)
    xs = sorted({sample.x for curve in lines.values() for sample in curve})
    if xs[-1] > 16 * xs[0]:
        curves.log_ticks(axes.xaxis, xs)
    else:
        axes.set_xticks(xs, list(map(number, xs)))
    curves.from_zero(axes)


def _draw_trade_off(sweep: SyncSweep, points: list[SyncPoint], axes: Axes) -> None:
    times = _lines(sweep, points, DELAY, ELAPSED, ASSETS)
    spreads = _lines(sweep, points, DELAY, SPREAD, ASSETS)
    for index, label in enumerate(times):
        pairs = zip(times[label], spreads[label], strict=True)
        curve = [Sample(time.median, s.values, s.oversubscribed) for time, s in pairs]
        curves.draw(axes, curve, label, index)
        lows, highs = ([end(time.values) for time in times[label]] for end in (min, max))
        axes.hlines([s.median for s in curve], lows, highs, curves.colour(index), lw=1, alpha=0.6)
    for time, spread in zip(times[label], spreads[label], strict=True):
        place = time.median, spread.median
        label = names.milliseconds(1000 * time.x)
        axes.annotate(label, place, (5, 3), textcoords="offset points", size=7.5)
    axes.set(xlabel=ELAPSED.axis, ylabel=SPREAD.axis)
    axes.set_xmargin(0.1)
    curves.from_zero(axes)
