"""The hybrid study: ranks x threads, and the halo depth."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from matplotlib.axes import Axes

from halolife_bench.records import LifePoint, LifeSweep
from halolife_bench.report import curves, names, split, tables
from halolife_bench.report.content import Plot, Section

SPLIT = "ranks x threads"
DEPTH = "halo depth, generations"
MOST_LEVEL_LABELS = 9


def section(sweeps: Sequence[LifeSweep]) -> Section:
    plots = []
    for sweep in sweeps:
        if splits := sorted(curves.points(sweep, "split"), key=lambda p: (p.workers, p.ranks)):
            caption = "The same number of workers, as threads of few ranks or as many ranks."
            plots.append(_plot(sweep, "ranks-threads", caption, _draw_splits, splits))
            for variant, points in names.by_variant(sweep, splits).items():
                bars = {point: _layout(point) for point in points}
                plots.append(split.plot(sweep, "ranks-threads-split", bars, SPLIT, variant))
        if depths := sorted(curves.points(sweep, "halo_depth"), key=_depth):
            caption = "A deeper halo means fewer messages, and more rows that are computed twice."
            plots.append(_plot(sweep, "halo-depth", caption, _draw_depths, depths))
            for variant, points in names.by_variant(sweep, depths).items():
                bars = {point: str(_depth(point)) for point in points}
                plots.append(split.plot(sweep, "halo-depth-split", bars, DEPTH, variant))
    introduction = "How to divide the cores among ranks and threads, and how deep a halo to use."
    return Section("Ranks, threads and halos", introduction, plots, list(map(tables.life, sweeps)))


def _depth(point: LifePoint) -> int:
    return point.asked_halo_depth or 0


def _layout(point: LifePoint) -> str:
    return f"{point.ranks}x{point.threads}"


def _plot(
    sweep: LifeSweep, name: str, caption: str, draw: Callable[..., None], points: list[LifePoint]
) -> Plot:
    note = names.small_print(sweep, points)
    return Plot(f"{sweep.path.stem}-{name}", caption, partial(draw, sweep, points), note)


def _draw_splits(sweep: LifeSweep, points: list[LifePoint], axes: Axes) -> None:
    """At each layout, the variants stand side by side."""
    layouts, lines = list(dict.fromkeys(map(_layout, points))), names.by_variant(sweep, points)
    width = 0.7 / len(lines)
    for index, (variant, line) in enumerate(lines.items()):
        curve = curves.samples(
            sweep, line, lambda point: layouts.index(_layout(point)), lambda r: r.evolve_s
        )
        curve = [replace(s, x=s.x + width * (index - (len(lines) - 1) / 2)) for s in curve]
        xs, medians = [s.x for s in curve], [s.median for s in curve]
        axes.bar(xs, medians, 0.9 * width, color=curves.colour(index), alpha=0.25)
        curves.draw(axes, curve, variant, index, line="none")
    axes.set_xticks(range(len(layouts)), layouts, rotation=45 * (len(layouts) > MOST_LEVEL_LABELS))
    title = f"Time against {SPLIT}{names.simulated(sweep)}"
    axes.set(title=title, xlabel=SPLIT, xlim=(-0.5, len(layouts) - 0.5))
    axes.grid(False, axis="x")
    curves.from_zero(axes)
    curves.time_ticks(axes.yaxis)


def _draw_depths(sweep: LifeSweep, points: list[LifePoint], axes: Axes) -> None:
    for index, (variant, line) in enumerate(names.by_variant(sweep, points).items()):
        curves.draw(axes, curves.samples(sweep, line, _depth, lambda r: r.evolve_s), variant, index)
    axes.set(title=f"Time against halo depth{names.simulated(sweep)}", xlabel=DEPTH)
    curves.log_ticks(axes.xaxis, map(_depth, points))
    curves.from_zero(axes)
    curves.time_ticks(axes.yaxis)
