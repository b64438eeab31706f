"""The delay study: what a large max delay gains over lockstep when workers are held up."""

import hashlib
import itertools
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from halolife_bench import program, values
from halolife_bench.apps import layouts
from halolife_bench.content import Plot, Verdict, grouped
from halolife_bench.figures import Axes, number
from halolife_bench.launch import perturbations
from halolife_bench.launch.request import Request
from halolife_bench.life import plan, views
from halolife_bench.life.options import (
    AS_FOR_RUN,
    BALANCE,
    BOARD,
    CORES,
    GENERATIONS,
    KERNEL,
    NODES,
    START,
)
from halolife_bench.life.study import LifeStudy
from halolife_bench.presentation import busy, curves, names, trends
from halolife_bench.presentation.curves import Sample
from halolife_bench.records import LifePoint
from halolife_bench.settings import Settings
from halolife_bench.study import TIMELINE, TRACED_STEPS, LifeSweep, Option, Tracing, traced_delays
from halolife_bench.values import counts, several, show

NOISE_SCRIPT = Path(__file__).parents[1] / "sweep" / "noise.py"
AXIS = "max delay, generations"
# Below this, the factor is written without an arrow, which would have no room.
VISIBLE_GAIN = 1.15


class Delay(LifeStudy):
    name = "delay"
    summary = "Life's run time against max delay, with and without a noisy worker"
    title = "Life under the clock"
    introduction = "What the bound between the strips costs Life when a worker is held up at times."
    options = (
        *(*BOARD, GENERATIONS._replace(default="1000", quick="400")),
        *(*START, CORES, *NODES, KERNEL),
        BALANCE._replace(default="off"),  # so that it measures the clock alone
        Option("halo_depth", counts, "LIST", AS_FOR_RUN, "8"),
        Option("max_delay", counts, "LIST", "to try (default: 1, 2, 4, 8 and 16 halo depths)"),
        Option("noise", several(values.share), "LIST", "shares of the time in pauses", "0.3"),
        Option("pause", values.time, "T", "length of one pause", "1ms"),
    )
    why_no_gpus = "its pauses stop a rank, but not the rank's GPU"
    jitter = "0.02:5"
    fixed = ("pause",)
    tracing = Tracing("Life's strips", "generations", lambda run: run.result.max_delay)
    along: ClassVar = {"max_delay": {"threads", "max delay", "jitter"}}
    plotted = ("max_delay", "jitter")
    balance_in_1_0 = "off"

    def refusal(self, given: dict[str, Any]) -> str:
        paused = given["launcher"] == "smpi" and ("noise" in given or "pause" in given)
        return "SimGrid can't pause a rank: give --jitter, and not --noise or --pause" * paused

    def defaults(self, asked: Settings, quick: bool, cores_here: int) -> dict[str, Any]:
        (cores,) = super().defaults(asked, quick, cores_here)["cores"]
        depths = [1, 4] if quick else [1, 2, 4, 8, 16]
        return {"cores": [max(cores, 2)], "max_delay": [n * max(asked.halo_depth) for n in depths]}

    def curves(self, settings: Settings) -> Iterator[LifePoint]:
        scales, noises = layouts.scales(settings), [(0.0, ""), *_noises(settings)]
        steps = itertools.product(scales, settings.max_delay, noises, settings.boards)
        for (cores, nodes), delay, (noise, jitter), board in steps:
            point = plan.make(settings, board, "max_delay", cores, nodes)
            yield replace(point, asked_max_delay=delay, noise=noise, jitter=jitter)

    def traced(self, settings: Settings, points: Sequence[LifePoint]) -> list[LifePoint]:
        """Traces the first variant, cut short unless its board's size depends on its length."""
        noise, jitter = _noises(settings)[0]
        first = replace(points[0], noise=noise, jitter=jitter)
        if not settings.boards[0].own_size:
            most = TRACED_STEPS * settings.halo_depth[0]
            first = replace(first, generations=min(first.generations, most))
        return [replace(first, asked_max_delay=delay) for delay in traced_delays(settings)]

    def traced_arguments(
        self, settings: Settings, point: LifePoint, trace: Path
    ) -> dict[str, object]:
        """A sweep may be of an earlier release of halolife, which has no timeline."""
        known = program.run_options(Path(settings.builds[point.program].path))
        return {"trace": trace, "timeline": trace / TIMELINE if "--timeline" in known else None}

    def request(self, settings: Settings, point: LifePoint) -> Request:
        found = super().request(settings, point)
        if not point.noise or point.jitter:
            return found
        pauses = f"{point.noise / point.ranks:g}", f"{settings.pause / 1e6:g}"
        return replace(found, wrapper=(sys.executable, "-IS", str(NOISE_SCRIPT), *pauses))

    def describe(self, point: LifePoint) -> str:
        noise = f", noisy ({point.jitter or show(point.noise)})" if point.noise else ""
        return f"{super().describe(point)}, max delay {point.asked_max_delay}{noise}"

    def trace_name(self, point: LifePoint) -> str:
        """The hash tells variants apart, since a later command may trace another."""
        variant = hashlib.sha256(repr(point).encode()).hexdigest()[:6]
        return f"{self.describe(point).partition(' (')[0]} {variant}"

    def plots(self, sweep: LifeSweep) -> Iterator[Plot]:
        caption = "With a larger max delay, the other strips can go on while one is held up."
        for variant, points in _variants(sweep).items():
            yield views.plot(sweep, names.slug("time", variant), caption, _draw, points)
            loudest = _disturbance(max(points, key=lambda point: (point.noise, point.jitter)))
            bars = {p: str(max_delay(p)) for p in points if _disturbance(p) == loudest}
            yield views.split(sweep, "split", bars, f"{AXIS}\n({loudest})", variant)

    def verdicts(self, sweeps: Sequence[LifeSweep]) -> list[Verdict]:
        lines, exact = {}, set()
        for sweep in sweeps:
            for variant, points in _variants(sweep).items():
                for label, line in grouped(filter(_is_disturbed, points), _disturbance).items():
                    name = names.joined(names.series(sweep), variant, label)
                    lines[name] = _times(sweep, line)
                    if names.modelled(sweep):
                        exact.add(name)
        claim = "With a noisy worker, a larger max delay shortens Life's run"
        return [busy.unless_busy(trends.verdict(claim, lines, -1, "s", exact), sweeps)]


def max_delay(point: LifePoint) -> int:
    return point.asked_max_delay or 0


def _noises(settings: Settings) -> list[tuple[float, str]]:
    """Each share of the time that is lost, and in a simulation the jitter that loses it."""
    jitters = [(perturbations.lost_share(jitter), jitter) for jitter in settings.jitter if jitter]
    return jitters or [(noise, "") for noise in settings.noise] or [(0.0, "")]


def _disturbance(point: LifePoint) -> str:
    if jitter := re.fullmatch(r"(\d*\.?\d+):(\d*\.?\d+)", point.jitter):
        share, factor = number(100 * float(jitter[1])), number(float(jitter[2]))
        return f"jitter: {share}% of the sweeps take {factor} times as long"
    if point.jitter:
        return f"jitter {names.short(point.jitter)}"
    return f"a worker held up {number(100 * point.noise)}% of the time" if point.noise else "quiet"


def _is_disturbed(point: LifePoint) -> bool:
    return bool(point.noise or point.jitter)


def _variants(sweep: LifeSweep) -> dict[str, list[LifePoint]]:
    return names.by_variant(sweep, sorted(curves.points(sweep, "max_delay"), key=max_delay))


def _times(sweep: LifeSweep, points: list[LifePoint]) -> list[Sample]:
    return curves.samples(sweep, points, max_delay)


def _draw(sweep: LifeSweep, points: list[LifePoint], axes: Axes) -> None:
    lockstep = sweep.timed()[points[0]][0].halo_depth
    lines = grouped(sorted(points, key=_is_disturbed), _disturbance)
    for index, (label, line) in enumerate(lines.items()):
        curve = _times(sweep, line)
        curves.draw(axes, curve, label, index)
        if _is_disturbed(line[0]) and len(curve) > 1:
            _mark_gain(axes, curve, lockstep, curves.colour(index), names.modelled(sweep))
    axes.set(title=f"Time against max delay{names.simulated(sweep)}", xlabel=AXIS)
    curves.log_ticks(axes.xaxis, map(max_delay, points))
    axes.xaxis.set_major_formatter(lambda x, _: f"{x:,.0f}" + "\nlockstep" * bool(x == lockstep))
    curves.from_zero(axes, headroom=1.14)
    curves.time_ticks(axes.yaxis)


def _mark_gain(axes: Axes, curve: list[Sample], lockstep: int, ink: str, exact: bool) -> None:
    """Draws an arrow from the time at the smallest max delay down to that at the largest."""
    first, last = curve[0], curve[-1]
    gain = trends.factor(first, last, exact)
    against = "lockstep" if first.x == lockstep else f"max delay {first.x:,}"
    axes.plot([first.x, last.x], [first.median] * 2, color=ink, linestyle="dotted", linewidth=1)
    if gain and gain > VISIBLE_GAIN:
        arrow = {"arrowstyle": "-|>", "color": ink, "shrinkA": 0, "shrinkB": 4, "linewidth": 1.2}
        axes.annotate("", (last.x, last.median), (last.x, first.median), arrowprops=arrow)
    said = f"{gain:.2f} times as fast as" if gain else "no clear gain over"
    if not trends.comparable(first, last, exact):
        said = f"{trends.TOO_FEW} with"
    axes.annotate(
        f"{said} {against}",
        (last.x, max(max(sample.values) for sample in curve)),
        (0, 4),
        textcoords="offset points",
        color=ink,
        weight="bold",
        ha="right",
        va="bottom",
    )
