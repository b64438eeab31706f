"""The hybrid study: ranks x threads, and the halo depth."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from halolife_bench.apps import layouts
from halolife_bench.content import Plot
from halolife_bench.figures import Axes
from halolife_bench.launch.request import Request, place
from halolife_bench.life import plan, views
from halolife_bench.life.options import BALANCE, BOARD, CORES, GENERATIONS, KERNEL, NODES, START
from halolife_bench.life.study import LifeStudy
from halolife_bench.presentation import curves, names
from halolife_bench.records import LifePoint
from halolife_bench.settings import Settings
from halolife_bench.study import LifeSweep, Option
from halolife_bench.values import MAX_THREADS, counts

SPLIT = "ranks x threads"
DEPTH = "halo depth, generations"
MOST_LEVEL_LABELS = 9


class Hybrid(LifeStudy):
    name = "hybrid"
    summary = "ranks x threads on a fixed number of cores, and the halo depth"
    title = "Ranks, threads and halos"
    introduction = "How to divide the cores among ranks and threads, and how deep a halo to use."
    options = (
        *(*BOARD, GENERATIONS, *START, CORES, *NODES, KERNEL, BALANCE),
        Option("halo_depth", counts, "LIST", "to try", "1,2,4,8,16,32,64", "1,8"),
    )
    needs_node_size = True
    why_no_gpus = (
        "a rank with a GPU has one thread; for halo depths, give strong a --halo-depth list"
    )
    along: ClassVar = {"split": {"threads"}, "halo_depth": {"threads", "halo depth"}}
    plotted = ("halo_depth",)

    def curves(self, settings: Settings) -> Iterator[LifePoint]:
        for cores, nodes in layouts.scales(settings):
            for threads, board in itertools.product(_splits(settings, cores), settings.boards):
                yield plan.make(settings, board, "split", cores, nodes, threads)
            for depth, board in itertools.product(settings.halo_depth, settings.boards):
                point = plan.make(settings, board, "halo_depth", cores, nodes)
                yield replace(point, asked_halo_depth=depth)

    def describe(self, point: LifePoint) -> str:
        depth = f", halo depth {point.asked_halo_depth}" if point.varied == "halo_depth" else ""
        return super().describe(point) + depth

    def plots(self, sweep: LifeSweep) -> Iterator[Plot]:
        if splits := sorted(curves.points(sweep, "split"), key=lambda p: (p.workers, p.ranks)):
            caption = "The same number of workers, as threads of few ranks or as many ranks."
            yield views.plot(sweep, "ranks-threads", caption, _draw_splits, splits)
            for variant, line in names.by_variant(sweep, splits).items():
                bars = {point: _layout(point) for point in line}
                yield views.split(sweep, "ranks-threads-split", bars, SPLIT, variant)
        if depths := sorted(curves.points(sweep, "halo_depth"), key=_depth):
            caption = "A deeper halo means fewer messages, and more rows that are computed twice."
            yield views.plot(sweep, "halo-depth", caption, _draw_depths, depths)
            for variant, line in names.by_variant(sweep, depths).items():
                bars = {point: str(_depth(point)) for point in line}
                yield views.split(sweep, "halo-depth-split", bars, DEPTH, variant)


def _splits(settings: Settings, cores: int) -> list[int]:
    """The threads of a rank to try. None may take more nodes, which would add memory bandwidth."""
    node = settings.cores_per_node or cores
    most = 1 if settings.series.simulated else min(node, cores, MAX_THREADS)
    return [
        threads
        for threads in range(1, most + 1)
        if cores % threads == 0
        and place(Request(cores // threads, threads), node).nodes == math.ceil(cores / node)
    ]


def _depth(point: LifePoint) -> int:
    return point.asked_halo_depth or 0


def _layout(point: LifePoint) -> str:
    return f"{point.ranks}x{point.threads}"


def _draw_splits(sweep: LifeSweep, points: list[LifePoint], axes: Axes) -> None:
    """At each layout, the variants stand side by side."""
    shapes, lines = list(dict.fromkeys(map(_layout, points))), names.by_variant(sweep, points)
    width = 0.7 / len(lines)
    for index, (variant, line) in enumerate(lines.items()):
        curve = curves.samples(sweep, line, lambda point: shapes.index(_layout(point)))
        curve = [replace(s, x=s.x + width * (index - (len(lines) - 1) / 2)) for s in curve]
        xs, medians = [s.x for s in curve], [s.median for s in curve]
        axes.bar(xs, medians, 0.9 * width, color=curves.colour(index), alpha=0.25)
        curves.draw(axes, curve, variant, index, line="none")
    axes.set_xticks(range(len(shapes)), shapes, rotation=45 * (len(shapes) > MOST_LEVEL_LABELS))
    title = f"Time against {SPLIT}{names.simulated(sweep)}"
    axes.set(title=title, xlabel=SPLIT, xlim=(-0.5, len(shapes) - 0.5))
    axes.grid(False, axis="x")
    curves.from_zero(axes)
    curves.time_ticks(axes.yaxis)


def _draw_depths(sweep: LifeSweep, points: list[LifePoint], axes: Axes) -> None:
    for index, (variant, line) in enumerate(names.by_variant(sweep, points).items()):
        curves.draw(axes, curves.samples(sweep, line, _depth), variant, index)
    axes.set(title=f"Time against halo depth{names.simulated(sweep)}", xlabel=DEPTH)
    curves.log_ticks(axes.xaxis, map(_depth, points))
    curves.from_zero(axes)
    curves.time_ticks(axes.yaxis)
