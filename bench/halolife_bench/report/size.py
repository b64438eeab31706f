"""The size study: the rate against the board's memory, with the caches marked."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from matplotlib.axes import Axes

from halolife_bench import figures
from halolife_bench.records import LifePoint, LifeSweep
from halolife_bench.report import curves, names, tables
from halolife_bench.report.content import Plot, Section
from halolife_bench.values import show_size

CELLS_PER_BYTE = 8


def section(sweeps: Sequence[LifeSweep]) -> Section:
    caption = "Left of a cache's line, a worker's share of the board fits in that cache."
    plots = [
        Plot(f"{sweep.path.stem}-rate", caption, partial(_draw, sweep), _note(sweep))
        for sweep in sweeps
        if sweep.timed()
    ]
    introduction = "How the rate changes as the board outgrows each cache."
    return Section("Board size", introduction, plots, list(map(tables.life, sweeps)))


def bytes_per_worker(point: LifePoint) -> float:
    return point.rows * point.cols / CELLS_PER_BYTE / point.workers


def _caches(sweep: LifeSweep) -> dict[str, int]:
    """Those that all runs had. A model of the compute time has none, and a GPU has others."""
    found = {run.machine.caches for run in sweep.runs if run.result}
    if names.modelled(sweep) or len(found) != 1 or all(p.on_gpus for p in sweep.timed()):
        return {}
    return {name: int(size) for name, size in re.findall(r"(L\d)=([1-9]\d{0,17})\b", min(found))}


def _note(sweep: LifeSweep) -> str:
    if names.modelled(sweep):
        caches = "The model has no caches. "
    elif _caches(sweep):
        several = any(point.workers > 1 for point in sweep.timed())
        caches = "A cache that several workers share is full sooner. " * several
        caches += "The caches are the CPU's. " * any(point.on_gpus for point in sweep.timed())
    else:
        caches = f"The sizes of the caches are {names.UNKNOWN}. "
    return caches + names.small_print(sweep, sweep.timed())


def _draw(sweep: LifeSweep, axes: Axes) -> None:
    timed, crowded = sweep.timed(), curves.oversubscribed(sweep)
    lines = names.by_variant(sweep, sorted(timed, key=bytes_per_worker))
    for index, (variant, points) in enumerate(lines.items()):
        curve = [
            replace(tables.rate(timed[p]), x=bytes_per_worker(p), oversubscribed=p in crowded)
            for p in points
        ]
        curves.draw(axes, curve, variant, index)
    for name, size in _caches(sweep).items():
        axes.axvline(size, color=figures.GREY, linestyle="dashed", linewidth=1, zorder=1)
        axes.annotate(
            f"{name}\n{show_size(size)}",
            (size, 0.04),
            (-3, 0),
            xycoords=axes.get_xaxis_transform(),
            textcoords="offset points",
            color="#555555",
            size=8,
            ha="right",
        )
    axes.set(
        title=f"Rate against board size{names.simulated(sweep)}",
        xlabel="a worker's share of the board, at one bit per cell",
        ylabel="billion cell updates/s",
    )
    axes.set_xmargin(0.1)
    figures.log_scale(axes.xaxis)
    left, right = axes.get_xlim()
    if right > 30 * left:
        axes.set_xticks([10**power for power in range(20) if left <= 10**power <= right])
    axes.xaxis.set_major_formatter(lambda size, _: show_size(size))
    curves.from_zero(axes)
    if len({point.workers for point in timed}) == 1:
        boards = {bytes_per_worker(point): f"{point.rows}\nx {point.cols}" for point in timed}
        curves.top_axis(axes, "board, rows x columns", boards, most=8)
