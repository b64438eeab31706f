"""The size study: the rate against the board's memory, with the caches marked."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar

from halolife_bench import figures, values
from halolife_bench.content import Plot
from halolife_bench.figures import Axes
from halolife_bench.life import plan, views
from halolife_bench.life.options import ENGINE, NODES, START
from halolife_bench.life.study import LifeStudy
from halolife_bench.presentation import curves, names
from halolife_bench.records import LifePoint, LifeResult
from halolife_bench.settings import Settings
from halolife_bench.study import LifeSweep, Option
from halolife_bench.values import counts, several, show_size

CELLS_PER_BYTE = 8
SIDES = "256,512,1024,2048,4096,8192,16384,32768"
UPDATES_HELP = "of cells in each run, which sets its generations"
# A narrow row takes about as long as one that fills a few vectors, and the engine needs some
# generations to work as it does in a long run.
LEAST_COLS, LEAST_GENERATIONS = 1024, 64


class Size(LifeStudy):
    name = "size"
    summary = "the rate against the board's size, from the first cache to main memory"
    title = "Board size"
    introduction = "How the rate changes as the board outgrows each cache."
    options = (
        Option(
            "sizes", several(values.size), "LIST", "sides, or ROWSxCOLS", SIDES, "256,1024,4096"
        ),
        Option("updates", values.large_count, "N", UPDATES_HELP, "1e11", "1e9"),
        *START,
        Option("workers", counts, "LIST", "to use (default: one rank's threads)"),
        *NODES,
        *ENGINE,
    )
    fixed = ("updates",)
    along: ClassVar = {"size": {"board", "generations"}}
    sets_size = True

    def refusal(self, given: dict[str, Any]) -> str:
        modelled = given["launcher"] == "smpi" and given.get("timing") != "measured"
        return "the model knows nothing of caches: size needs --timing measured" * modelled

    def defaults(self, asked: Settings, quick: bool, cores_here: int) -> dict[str, Any]:
        gpus = (asked.workers or [1]) if asked.uses_gpus else []
        return {"workers": [math.lcm(*asked.threads)], "gpus": gpus}

    def generations(self, values: dict[str, Any], rows: int, cols: int) -> list[int]:
        return [max(LEAST_GENERATIONS, round(values["updates"] / (rows * max(cols, LEAST_COLS))))]

    def curves(self, settings: Settings) -> Iterable[LifePoint]:
        return plan.on_workers(settings, "size")

    def describe(self, point: LifePoint) -> str:
        return f"{point.rows} x {point.cols}, {point.generations} generations"

    def longer(self, settings: Settings, factor: int) -> str:
        return f"--updates {settings.updates * factor:.3g}".replace("e+", "e")

    def plots(self, sweep: LifeSweep) -> list[Plot]:
        if not sweep.timed():
            return []
        if names.modelled(sweep):
            caches = "The model has no caches. "
        elif _caches(sweep):
            several = any(point.workers > 1 for point in sweep.timed())
            caches = "A cache that several workers share is full sooner. " * several
            caches += "The caches are the CPU's. " * any(point.on_gpus for point in sweep.timed())
        else:
            caches = f"The sizes of the caches are {names.UNKNOWN}. "
        caption = "Left of a cache's line, a worker's share of the board fits in that cache."
        plot = views.plot(sweep, "rate", caption, _draw, sweep.timed())
        return [replace(plot, note=caches + plot.note)]


def bytes_per_worker(point: LifePoint) -> float:
    return point.rows * point.cols / CELLS_PER_BYTE / point.workers


def _caches(sweep: LifeSweep) -> dict[str, int]:
    """The caches that all runs had. A modelled time has none, and a GPU has its own."""
    found = {run.machine.caches for run in sweep.runs if run.result}
    if names.modelled(sweep) or len(found) != 1 or all(p.on_gpus for p in sweep.timed()):
        return {}
    return {name: int(size) for name, size in re.findall(r"(L\d)=([1-9]\d{0,17})\b", min(found))}


def _draw(sweep: LifeSweep, timed: dict[LifePoint, list[LifeResult]], axes: Axes) -> None:
    hollow = curves.oversubscribed(sweep)
    lines = names.by_variant(sweep, sorted(timed, key=bytes_per_worker))
    for index, (variant, points) in enumerate(lines.items()):
        curve = [
            replace(views.rate(timed[p]), x=bytes_per_worker(p), oversubscribed=p in hollow)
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
