"""The time-sync study: what a tighter or a looser max delay costs."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from matplotlib.axes import Axes

from halolife_bench import figures
from halolife_bench.records import SyncPoint, SyncResult, SyncSweep
from halolife_bench.report import curves, names, published, tables
from halolife_bench.report.content import Plot, Section, counted, grouped
from halolife_bench.report.curves import Sample


@dataclass(frozen=True)
class Setting:
    name: str
    axis: str
    of: Callable[[SyncPoint], float]
    label: Callable[[float], str]


@dataclass(frozen=True)
class Measure:
    name: str
    axis: str
    of: Callable[[SyncResult], float]
    meaning: str


def _in_ms(setting: str, milliseconds: float) -> str:
    return f"{setting} {names.milliseconds(1000 * milliseconds)}"


DELAY = Setting(
    "max delay", "max delay, ms", lambda p: p.max_delay_us / 1000, partial(_in_ms, "max delay")
)
ASSETS = Setting("assets", "assets", lambda p: p.assets, lambda count: counted(count, "asset"))
STEP = Setting("step", "step, ms", lambda p: p.step_us / 1000, partial(_in_ms, "step"))
CORES = Setting("cores", "cores", lambda p: p.cpu_limit or 0, lambda count: counted(count, "core"))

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

Lines = dict[str, list[Sample]]


def section(sweeps: Sequence[SyncSweep]) -> Section:
    kinds = _grid_plots, _step_plots, _core_plots
    plots = [plot for sweep in sweeps for kind in kinds for plot in kind(sweep)]
    introduction = (
        "Assets that don't communicate step under one core clock. None may fall more than the max "
        "delay behind it."
    )
    return Section("Time sync", introduction, plots, list(map(tables.sync, sweeps)))


def published_section() -> Section:
    def plot(y: Measure, y_column: str, x: Setting, by: Setting) -> Plot:
        columns = {DELAY: "max_delay_ms", ASSETS: "assets"}
        groups = grouped(published.sync(), lambda row: by.label(row[columns[by]]))
        lines = {
            label: [Sample(row[columns[x]], [row[y_column]]) for row in rows]
            for label, rows in groups.items()
        }

        def draw(axes: Axes) -> None:
            _draw(lines, x, y, axes)
            axes.set_title("Hakoniwa: published, other hardware")

        title = _against(y, x)
        return Plot(_file_name("hakoniwa", title), f"{title}.", draw, published.SYNC_CREDIT)

    plots = [plot(SPREAD, "lag_stddev_ms", DELAY, ASSETS), plot(ELAPSED, "seconds", ASSETS, DELAY)]
    introduction = (
        "The scheme and this study are the Hakoniwa project's. These are its own results."
    )
    return Section("Time sync as published", introduction, plots)


def _grid_plots(sweep: SyncSweep) -> Iterator[Plot]:
    """Ordered so that the kinds of work stand side by side."""
    works = grouped(curves.points(sweep, "max_delay"), lambda point: point.work)
    for x, by in (DELAY, ASSETS), (ASSETS, DELAY):
        for y in MEAN, SPREAD, ELAPSED:
            for points in works.values():
                draw = partial(_draw, _lines(sweep, points, x, y, by), x, y)
                yield _plot(sweep, points, _against(y, x), y.meaning, draw)
    for points in works.values():
        caption = "The trade-off. Each line runs from the smallest max delay to the largest."
        draw = partial(_draw_trade_off, sweep, points)
        yield _plot(sweep, points, _against(SPREAD, ELAPSED), caption, draw)


def _step_plots(sweep: SyncSweep) -> Iterator[Plot]:
    points = sorted(curves.points(sweep, "step"), key=STEP.of)

    def draw_lag(axes: Axes) -> None:
        curves.guide(axes, list(map(STEP.of, points)), list(map(DELAY.of, points)), "max delay")
        _draw(_lines(sweep, points, STEP, LARGEST, ASSETS), STEP, LARGEST, axes)

    if points:
        yield _plot(sweep, points, _against(LARGEST, STEP), LARGEST.meaning, draw_lag)
        draw = partial(_draw, _lines(sweep, points, STEP, ELAPSED, ASSETS), STEP, ELAPSED)
        yield _plot(sweep, points, _against(ELAPSED, STEP), ELAPSED.meaning, draw)


def _core_plots(sweep: SyncSweep) -> Iterator[Plot]:
    if points := curves.points(sweep, "cores"):
        for y in SPREAD, ELAPSED:
            draw = partial(_draw, _lines(sweep, points, CORES, y, DELAY), CORES, y)
            yield _plot(sweep, points, _against(y, CORES), y.meaning, draw)


def _lines(sweep: SyncSweep, points: list[SyncPoint], x: Setting, y: Measure, by: Setting) -> Lines:
    groups = sorted(grouped(points, by.of).items())
    return {by.label(value): curves.samples(sweep, group, x.of, y.of) for value, group in groups}


def _plot(
    sweep: SyncSweep,
    points: list[SyncPoint],
    title: str,
    caption: str,
    draw: Callable[[Axes], None],
) -> Plot:
    """The points share their work, and the note says what else they share."""
    work = names.short(points[0].work)

    def draw_with_titles(axes: Axes) -> None:
        draw(axes)
        axes.set_title(title + names.simulated(sweep))
        axes.set_title(work, loc="right", weight="normal", size=8.5)

    values = {setting: set(map(setting.of, points)) for setting in (ASSETS, STEP, DELAY)}
    shared = [setting.label(*found) for setting, found in values.items() if len(found) == 1]
    shared.append(f"duration {figures.number(points[0].duration_us / 1e6)} s")
    note = f"{', '.join(shared).capitalize()}. {names.origin(sweep)}"
    return Plot(_file_name(sweep.path.stem, title, work), caption, draw_with_titles, note)


def _against(y: Measure, x: Setting | Measure) -> str:
    return f"{y.name.capitalize()} against {x.name}"


def _file_name(stem: str, *words: str) -> str:
    return "-".join(
        [stem, *re.findall(r"[a-z0-9.]+", " ".join(words).lower().replace("against", ""))]
    )


def _draw(lines: Lines, x: Setting, y: Measure, axes: Axes) -> None:
    for index, (label, curve) in enumerate(lines.items()):
        curves.draw(axes, curve, label, index)
    axes.set(xlabel=x.axis, ylabel=y.axis)
    xs = sorted({sample.x for curve in lines.values() for sample in curve})
    if xs[-1] > 16 * xs[0]:
        curves.log_ticks(axes.xaxis, xs)
    else:
        axes.set_xticks(xs, list(map(figures.number, xs)))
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
