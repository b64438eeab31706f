"""Where the time of a Life run went: computing or waiting."""

import statistics
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from halolife_bench.records import LifePoint, LifeResult, LifeSweep
from halolife_bench.report import curves, names
from halolife_bench.report.content import Plot

PARTS: list[tuple[str, str, Callable[[LifeResult], float]]] = [
    ("computing: interior", "#0072b2", lambda result: result.interior_s),
    ("computing: edges", "#7fc1e8", lambda result: result.edges_s),
    ("waiting: halos", "#d55e00", lambda result: result.halo_wait_s),
    ("waiting: clock", "#f0b860", lambda result: result.clock_wait_s),
]
MOST_LABELS = 16


def shares(repeats: Sequence[LifeResult]) -> list[float]:
    """Each part's share of the evolution time, over all repeats."""
    whole = statistics.fmean(result.evolve_s for result in repeats)
    return [statistics.fmean(map(part, repeats)) / whole for _, _, part in PARTS]


def plot(sweep: LifeSweep, name: str, bars: dict[LifePoint, str], xlabel: str) -> Plot:
    """One bar for each of these points, in their order and under their names."""
    return Plot(
        f"{sweep.path.stem}-{name}",
        "A worker's time, as shares of the whole evolution.",
        partial(_draw, sweep, bars, xlabel),
        names.origin(sweep),
    )


def _draw(sweep: LifeSweep, bars: dict[LifePoint, str], xlabel: str, axes: Axes) -> None:
    timed, crowded = sweep.timed(), curves.oversubscribed(sweep)
    places = np.arange(len(bars))
    heights = np.array([shares(timed[point]) for point in bars])
    tops = np.zeros(len(bars))
    for (label, colour, _), height in zip(PARTS, heights.T, strict=True):
        axes.bar(places, height, bottom=tops, color=colour, label=label)
        tops = tops + height
    axes.bar(places, np.maximum(1 - tops, 0), bottom=tops, color="#d4d4d4", label="the rest")
    if marked := [place for place, point in enumerate(bars) if point in crowded]:
        curves.mark_oversubscribed(axes, marked, [1.04] * len(marked))
    every = -(-len(bars) // MOST_LABELS)
    axes.set_xticks(places[::every], list(bars.values())[::every], size=8)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(False, axis="x")
    title = f"{sweep.series.study.title()} study: computing and waiting{names.simulated(sweep)}"
    axes.set(title=title, xlabel=xlabel, ylabel="share of the time", ylim=(0, 1.08))
