"""Curves of medians with the range of their repeats, drawn the same way in every study."""

import itertools
import math
import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from halolife_bench import figures
from halolife_bench.figures import Axes, Axis
from halolife_bench.records import P, R
from halolife_bench.study import Sweep

OVERSUBSCRIBED = "oversubscribed"
KEY = (
    "In the plots, a point is the median of its repeats and a bar spans them all. A hollow point "
    "is oversubscribed: it had more workers than cores or GPUs."
)
MARKERS = "osD^vPX"


@dataclass(frozen=True)
class Sample:
    x: float
    values: Sequence[float]  # one for each repeat
    oversubscribed: bool = False
    centre: float | None = None  # replaces the median in a sample of ratios

    @property
    def median(self) -> float:
        return statistics.median(self.values) if self.centre is None else self.centre

    def under(self, numerator: float) -> "Sample":
        """The numerator divided by each value, such as a speed-up or a rate.

        The centre is the ratio of the median. The median of an even number of ratios is too high.
        """
        ratios = [numerator / value for value in self.values]
        return Sample(self.x, ratios, self.oversubscribed, numerator / self.median)


def samples(
    sweep: Sweep[P, R],
    points: Iterable[P],
    x: Callable[[P], float],
    y: Callable[[R], float] = lambda result: result.seconds,
) -> list[Sample]:
    """The samples of the points that have a good run, in the order of x."""
    timed, hollow = sweep.timed(), oversubscribed(sweep)
    found = [Sample(x(p), list(map(y, timed[p])), p in hollow) for p in points if p in timed]
    return sorted(found, key=lambda sample: sample.x)


def points(sweep: Sweep[P, R], varied: str) -> list[P]:
    """The points of one curve that have a good run."""
    return [point for point in sweep.timed() if point.varied == varied]


def oversubscribed(sweep: Sweep[P, R]) -> set[P]:
    return {run.point for run in sweep.runs if run.oversubscribed}


def colour(index: int) -> str:
    return figures.COLOURS[index % len(figures.COLOURS)]


def draw(
    axes: Axes, curve: Sequence[Sample], label: str, index: int = 0, line: str = "solid"
) -> None:
    """Bars span the repeats. A hollow marker is an oversubscribed point."""
    ink, marker = colour(index), MARKERS[(index + index // len(figures.COLOURS)) % len(MARKERS)]
    xs = [sample.x for sample in curve]
    medians, size = [sample.median for sample in curve], 4.5 if len(curve) < 16 else 3
    layer = 2 if line == "dashed" else 2.1  # what was measured covers what was simulated
    axes.plot(xs, medians, marker, color=ink, ls=line, markersize=size, label=label, zorder=layer)
    lows, highs = [min(s.values) for s in curve], [max(s.values) for s in curve]
    axes.vlines(xs, lows, highs, color=ink, linewidth=1, alpha=0.6)
    if hollow := [sample for sample in curve if sample.oversubscribed]:
        mark_oversubscribed(axes, [s.x for s in hollow], [s.median for s in hollow], marker, ink)


def mark_oversubscribed(
    axes: Axes, xs: Sequence[float], ys: Sequence[float], marker: str = "o", ink: str = figures.GREY
) -> None:
    axes.plot(xs, ys, marker, color=ink, markerfacecolor="white", markersize=5, zorder=3)
    axes.plot(
        [], [], "o", color=figures.GREY, markerfacecolor="white", label=OVERSUBSCRIBED, zorder=0
    )


def guide(axes: Axes, xs: Sequence[float], ys: Sequence[float], label: str) -> None:
    """Draws an ideal or a limit."""
    axes.plot(xs, ys, color=figures.INK, linestyle="dotted", linewidth=1, label=label, zorder=1)


def log_ticks(axis: Axis, values: Iterable[float], first: Iterable[float] = ()) -> None:
    """Makes an axis logarithmic, with as many of the values as fit. Those in `first` win."""
    figures.log_scale(axis, _spaced(values, first))


def top_axis(axes: Axes, title: str, labels: Mapping[float, str], most: int = 12) -> None:
    """Names places on a logarithmic x axis in another unit."""
    left, right = axes.get_xlim()
    ticks = _spaced(labels, (), math.log(right / left) / (most + 1))
    top = axes.secondary_xaxis("top")
    top.set_xticks(ticks, [labels[tick] for tick in ticks], size=8)
    top.minorticks_off()
    top.set_xlabel(title, size=8)
    top.tick_params(colors="#555555")
    top.xaxis.label.set_color("#555555")


def _spaced(values: Iterable[float], first: Iterable[float], gap: float = 0) -> list[float]:
    wanted = sorted({value for value in values if value > 0})
    if wanted and not gap:
        gap = math.log(wanted[-1] / wanted[0]) / (18 if wanted[-1] < 1000 else 12)
    # Powers of two come first, then three times those, and so on.
    roundest = sorted(wanted, key=lambda value: math.frexp(value)[0].as_integer_ratio()[0])
    ticks: list[float] = []
    tried: list[float] = []  # where 12 has no room, 11 would be taken for it
    for value in dict.fromkeys(itertools.chain(wanted[-1:], wanted[:1], first, roundest)):
        distances = {other: abs(math.log(value / other)) for other in tried}
        if all(distances[other] >= (gap if other in ticks else gap / 2) for other in tried):
            ticks.append(value)
        tried.append(value)
    return sorted(ticks)


def time_ticks(axis: Axis) -> None:
    """Gives an axis of seconds the unit that suits it. Call it after setting the limits."""
    unit, factor = ("ms", 1000) if max(axis.get_view_interval()) < 0.5 else ("s", 1)
    axis.set_major_formatter(lambda seconds, _: figures.number(factor * seconds))
    axis.set_label_text(f"time, {unit}")


def from_zero(axes: Axes, headroom: float = 1.08) -> None:
    """Starts the y axis at zero, with room for a marker that lies on it."""
    top = headroom * axes.dataLim.y1 if axes.dataLim.y1 > 0 else 1
    axes.set_ylim(-0.025 * top, top)
