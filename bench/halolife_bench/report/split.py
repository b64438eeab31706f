"""Where the time of a Life run went: computing or waiting."""

import statistics
import textwrap
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from halolife_bench import figures
from halolife_bench.records import LifePoint, LifeResult, LifeSweep
from halolife_bench.report import curves, names
from halolife_bench.report.content import Plot, counted

PARTS: list[tuple[str, str, Callable[[LifeResult], float]]] = [
    ("computing: interior", "#0072b2", lambda result: result.interior_s),
    ("computing: edges", "#7fc1e8", lambda result: result.edges_s),
    ("waiting: halos", "#d55e00", lambda result: result.halo_wait_s),
    ("waiting: clock", "#f0b860", lambda result: result.clock_wait_s),
]
MOST_LABELS = 16
ROOMY_BARS = 6


def shares(repeats: Sequence[LifeResult]) -> list[float]:
    """Each part's share of the evolution time, over all repeats."""
    whole = statistics.fmean(result.evolve_s for result in repeats)
    return [statistics.fmean(map(part, repeats)) / whole for _, _, part in PARTS]


def plot(
    sweep: LifeSweep, name: str, bars: dict[LifePoint, str], xlabel: str, variant: str = ""
) -> Plot:
    """One bar for each of these points, in their order and under their names."""
    return Plot(
        f"{sweep.path.stem}-{names.slug(name, variant)}",
        names.joined("A worker's time, as shares of the whole evolution", variant) + ".",
        partial(_draw, sweep, bars, xlabel),
        names.small_print(sweep, bars),
    )


def variants_plot(sweep: LifeSweep, bars: dict[LifePoint, str]) -> Plot:
    """One bar of seconds for each of these points, which have the same number of workers."""
    return Plot(
        f"{sweep.path.stem}-variants",
        "The variants side by side. A factor is against the slowest.",
        partial(_draw_variants, sweep, bars),
        names.small_print(sweep, bars),
    )


def _stack(bar: Callable[..., object], repeats: list[list[LifeResult]], wholes: ArrayLike) -> None:
    """Calls `bar` with each part's sizes and starts."""
    parts = np.array([shares(results) for results in repeats]).T
    sizes = np.array([*parts, np.maximum(1 - parts.sum(axis=0), 0)]) * wholes
    looks = [*((label, colour) for label, colour, _ in PARTS), ("the rest", "#d4d4d4")]
    for (label, colour), size, end in zip(looks, sizes, sizes.cumsum(axis=0), strict=True):
        bar(size, end - size, color=colour, label=label)


def _draw_variants(sweep: LifeSweep, bars: dict[LifePoint, str], axes: Axes) -> None:
    timed, crowded, places = sweep.timed(), curves.oversubscribed(sweep), np.arange(len(bars))
    times = curves.samples(sweep, bars, list(bars).index, lambda result: result.evolve_s)
    medians = [time.median for time in times]
    _stack(
        lambda size, start, **look: axes.barh(places, size, 0.5, start, **look),
        [timed[point] for point in bars],
        medians,
    )
    lows, highs = [min(t.values) for t in times], [max(t.values) for t in times]
    axes.hlines(places, lows, highs, figures.INK, linewidth=1)
    equal_work = len({(point.rows * point.cols, point.generations) for point in bars}) == 1
    for place, point, median, high in zip(places, bars, medians, highs, strict=True):
        lines = [names.duration(median) + ", oversubscribed" * (point in crowded)]
        if equal_work and median < max(medians):
            lines.append(f"{max(medians) / median:.2f} times as fast")
        text = ("\n" if len(bars) <= ROOMY_BARS else ", ").join(lines)
        axes.annotate(text, (high, place), (5, 0), textcoords="offset points", va="center")
    labels = [textwrap.fill(names.short(label, 60), 24) for label in bars.values()]
    axes.set_yticks(places, labels, size=8.5 if len(bars) <= ROOMY_BARS else 6)
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")
    title = f"Time on {counted(next(iter(bars)).workers, 'worker')}{names.simulated(sweep)}"
    axes.set(title=title, xlim=(0, 1.45 * max(highs)), ylim=(len(bars) - 0.4, -0.6))
    curves.time_ticks(axes.xaxis)


def _draw(sweep: LifeSweep, bars: dict[LifePoint, str], xlabel: str, axes: Axes) -> None:
    timed, crowded = sweep.timed(), curves.oversubscribed(sweep)
    places = np.arange(len(bars))
    _stack(
        lambda size, start, **look: axes.bar(places, size, bottom=start, **look),
        [timed[point] for point in bars],
        1,
    )
    if marked := [place for place, point in enumerate(bars) if point in crowded]:
        curves.mark_oversubscribed(axes, marked, [1.04] * len(marked))
    every = -(-len(bars) // MOST_LABELS)
    axes.set_xticks(places[::every], list(bars.values())[::every], size=8)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(False, axis="x")
    title = f"{sweep.series.study.title()} study: computing and waiting{names.simulated(sweep)}"
    axes.set(title=title, xlabel=xlabel, ylabel="share of the time", ylim=(0, 1.08))
