"""Drawing time, speed-up and efficiency against workers or nodes, beside the ideal."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from halolife_bench import figures
from halolife_bench.content import grouped, spread
from halolife_bench.figures import Axes
from halolife_bench.presentation import curves
from halolife_bench.presentation.curves import Sample
from halolife_bench.scaling.efficiency import Curve, Scaling
from halolife_bench.scaling.study import AnyScaling

View = Callable[[Scaling], list[Sample]]

# The size of an end label, as shares of the axes.
LABEL_GAP, LABEL_CHARACTER, LABEL_HEIGHT = 0.016, 0.02, 0.06
MOST_LABELS = math.floor(1 / LABEL_HEIGHT)


@dataclass(frozen=True)
class Line:
    scaling: Scaling
    look: int | None = None  # the index of its colour; None for the published curve
    label: str = ""
    dashed: bool = False


@dataclass(frozen=True)
class Chart:
    """The lines that share their axes."""

    study: AnyScaling
    by_nodes: bool
    lines: list[Line]
    compact: bool = False  # without oversubscribed points or a second axis

    @property
    def ours(self) -> list[Curve]:
        return [line.scaling for line in self.lines if isinstance(line.scaling, Curve)]

    @property
    def units(self) -> list[str]:
        return list(dict.fromkeys(f"{curve.unit}s" for curve in self.ours))

    @property
    def axis(self) -> str:
        if self.by_nodes:
            return "nodes"
        shared = not self.compact and any(t.oversubscribed for c in self.ours for t in c.times)
        return "workers (ranks x threads)" if shared else " or ".join(self.units)

    def placed(self, of: Scaling, samples: list[Sample]) -> list[Sample]:
        """One sample for each of a line's times, moved to its place on the axis."""
        kept = [not (self.compact and time.oversubscribed) or time is of.base for time in of.times]
        if self.by_nodes and isinstance(of, Curve):
            samples = [replace(s, x=min(ran)) for s, ran in zip(samples, of.nodes, strict=True)]
        return [sample for sample, keep in zip(samples, kept, strict=True) if keep]


def time(chart: Chart, axes: Axes) -> None:
    _draw(chart, axes, "time", lambda of: of.times, Scaling.ideal_time)
    # An axis that is fitted to nearly equal times would show a few per cent as a cliff.
    if chart.study.steady_time and axes.dataLim.y1 < 10 * axes.dataLim.y0:
        curves.from_zero(axes, headroom=1.15)
    else:
        figures.log_scale(axes.yaxis)
    curves.time_ticks(axes.yaxis)


def speed_up(chart: Chart, axes: Axes) -> None:
    _draw(chart, axes, "speed-up", Scaling.speed_ups, lambda of, workers: workers / of.base.x)
    axes.set_ylabel(chart.study.speed_up_axis)
    figures.log_scale(axes.yaxis)
    _label_ends(chart, axes, Scaling.speed_ups, figures.number)


def efficiency(chart: Chart, axes: Axes) -> None:
    _draw(chart, axes, "efficiency", Scaling.efficiencies, lambda of, workers: 1)
    axes.set_ylabel("parallel efficiency")
    figures.percent_scale(axes.yaxis)
    curves.from_zero(axes)
    _label_ends(chart, axes, Scaling.efficiencies, "{:.0%}".format)


def _draw(
    chart: Chart, axes: Axes, what: str, view: View, ideal: Callable[[Scaling, float], float]
) -> None:
    simulated = all(curve.sweep.series.simulated for curve in chart.ours)
    places: list[list[float]] = []
    ideals: dict[float, dict[float, float]] = {}  # lines with one ideal draw it once
    for line in chart.lines:
        of = line.scaling
        curve = chart.placed(of, view(of))
        places.append([sample.x for sample in curve])
        if line.look is not None:
            curves.draw(axes, curve, line.label, line.look, "dashed" if line.dashed else "solid")
        else:
            ys = [sample.median for sample in curve]
            axes.plot(places[-1], ys, ".-", color=figures.GREY, lw=1, label=line.label, zorder=1.5)
        best = chart.placed(of, [Sample(t.x, [ideal(of, t.x)]) for t in of.times])
        at_one = ideal(of, of.times[0].x / places[-1][0])
        ideals.setdefault(at_one, {}).update({sample.x: sample.median for sample in best})
    for guide in ideals.values():
        curves.guide(axes, sorted(guide), [guide[x] for x in sorted(guide)], "ideal")
    title = f"{chart.study.title}: {what}{' (simulated)' * simulated}"
    axes.set(title=title, xlabel=chart.axis)
    # A tick stands where we ran, or where the published curve ends.
    ran = [xs for xs, line in zip(places, chart.lines, strict=True) if line.look is not None]
    ends = [xs[-1] for xs in places]
    curves.log_ticks(axes.xaxis, [*itertools.chain(*ran), *ends], ends)
    if not chart.compact:
        _add_other_unit(chart, axes)


def _add_other_unit(chart: Chart, axes: Axes) -> None:
    """Nodes above an axis of cores, or cores above one of nodes, if all curves agree on them."""
    pairs = {
        (point.workers, min(ran))
        for curve in chart.ours
        for point, ran, time in zip(curve.points, curve.nodes, curve.times, strict=True)
        if len(ran) == 1 and not time.oversubscribed
    }
    known = all(len(ran) == 1 for curve in chart.ours for ran in curve.nodes)
    nodes_of, fullest = dict(pairs), {nodes: workers for workers, nodes in sorted(pairs)}
    if not known or len(chart.units) > 1 or len(nodes_of) < len(pairs) or len(fullest) < 2:
        return
    if not chart.by_nodes:
        ours = " (halolife)" * (len(chart.lines) > len(chart.ours))
        curves.top_axis(axes, f"nodes{ours}", {w: f"{nodes:,}" for nodes, w in fullest.items()})
    elif len(fullest) == len(pairs) and chart.units != ["nodes"]:
        curves.top_axis(axes, chart.units[0], {nodes: f"{w:,}" for nodes, w in fullest.items()})


def _label_ends(chart: Chart, axes: Axes, view: View, form: Callable[[float], str]) -> None:
    """Writes the value at each line's last point, if that had a core for every worker."""
    ends = [(chart.placed(line.scaling, view(line.scaling))[-1], line.look) for line in chart.lines]
    farthest = max(end.x for end, _ in ends)
    ends = [(end, look) for end, look in ends if not end.oversubscribed]
    left, right = axes.get_xlim()
    for end, _ in ends:
        room = LABEL_GAP + LABEL_CHARACTER * len(form(end.median))
        right = max(right, left * (end.x / left) ** (1 / (1 - room)))
    axes.set(xlim=(left, right), ylim=axes.get_ylim())  # the places below depend on the limits
    to_share = axes.transData + axes.transAxes.inverted()
    for workers, column in grouped(ends, lambda pair: pair[0].x).items():
        column = spread(sorted(column, key=lambda pair: -pair[0].median), MOST_LABELS)
        x, wanted = to_share.transform([(workers, end.median) for end, _ in column]).T
        # Where other lines continue, the value is written below them.
        heights = _apart(wanted - (0.005 if workers == farthest else 0.05))
        for (end, look), y in zip(column, heights, strict=True):
            axes.text(
                x[0] + LABEL_GAP,
                y,
                form(end.median),
                transform=axes.transAxes,
                color=figures.GREY if look is None else curves.colour(look),
                weight="bold",
                va="center",
                bbox={"color": "white", "pad": 0.5, "alpha": 0.8},
            )


def _apart(wanted: Sequence[float]) -> list[float]:
    """Moves these heights, which fall, so that their labels are apart and inside the axes."""
    heights = [1 + LABEL_HEIGHT / 2]
    for below, height in zip(reversed(range(len(wanted))), wanted, strict=True):
        heights.append(max(min(height, heights[-1] - LABEL_HEIGHT), (below + 0.5) * LABEL_HEIGHT))
    return heights[1:]
