"""The delay study: what a large max delay gains over lockstep when workers are held up."""

from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes

from halolife_bench.records import LifePoint, LifeSweep
from halolife_bench.report import curves, names, split, tables
from halolife_bench.report.content import Plot, Section, grouped
from halolife_bench.report.curves import Sample

AXIS = "max delay, generations"
# Below this, the factor is written without an arrow, which would have no room.
VISIBLE_GAIN = 1.15


def section(sweeps: Sequence[LifeSweep]) -> Section:
    plots = []
    caption = "With a larger max delay, the other strips can go on while one is held up."
    for sweep in sweeps:
        for variant, points in _variants(sweep).items():
            note = names.small_print(sweep, points)
            name = f"{sweep.path.stem}-{names.slug('time', variant)}"
            plots.append(Plot(name, caption, partial(_draw, sweep, points), note))
            loudest = max(points, key=lambda point: (point.noise, point.jitter))
            shown = grouped(points, names.disturbance)[names.disturbance(loudest)]
            bars = {point: str(max_delay(point)) for point in shown}
            axis = f"{AXIS}\n({names.disturbance(loudest)})"
            plots.append(split.plot(sweep, "split", bars, axis, variant))
    introduction = "What the bound between the strips costs Life when a worker is held up at times."
    return Section("Life under the clock", introduction, plots, list(map(tables.life, sweeps)))


def max_delay(point: LifePoint) -> int:
    return point.asked_max_delay or 0


def disturbed(sweep: LifeSweep) -> dict[str, list[Sample]]:
    """The time against the max delay, for each variant and each kind of noise."""
    return {
        names.joined(variant, label): _times(sweep, line)
        for variant, points in _variants(sweep).items()
        for label, line in grouped(points, names.disturbance).items()
        if _is_disturbed(line[0])
    }


def _is_disturbed(point: LifePoint) -> bool:
    return bool(point.noise or point.jitter)


def _variants(sweep: LifeSweep) -> dict[str, list[LifePoint]]:
    return names.by_variant(sweep, sorted(curves.points(sweep, "max_delay"), key=max_delay))


def _times(sweep: LifeSweep, points: list[LifePoint]) -> list[Sample]:
    return curves.samples(sweep, points, max_delay, lambda result: result.evolve_s)


def _draw(sweep: LifeSweep, points: list[LifePoint], axes: Axes) -> None:
    lockstep = sweep.timed()[points[0]][0].halo_depth
    lines = grouped(sorted(points, key=_is_disturbed), names.disturbance)
    for index, (label, line) in enumerate(lines.items()):
        curve = _times(sweep, line)
        curves.draw(axes, curve, label, index)
        if _is_disturbed(line[0]) and len(curve) > 1:
            _mark_gain(axes, curve, lockstep, curves.colour(index))
    axes.set(title=f"Time against max delay{names.simulated(sweep)}", xlabel=AXIS)
    curves.log_ticks(axes.xaxis, map(max_delay, points))
    axes.xaxis.set_major_formatter(lambda x, _: f"{x:,.0f}" + "\nlockstep" * bool(x == lockstep))
    curves.from_zero(axes, headroom=1.14)
    curves.time_ticks(axes.yaxis)


def _mark_gain(axes: Axes, curve: list[Sample], lockstep: int, ink: str) -> None:
    """From the time at the smallest max delay down to that at the largest."""
    first, last = curve[0], curve[-1]
    gain = first.median / last.median
    against = "lockstep" if first.x == lockstep else f"max delay {first.x:,}"
    axes.plot([first.x, last.x], [first.median] * 2, color=ink, linestyle="dotted", linewidth=1)
    if gain > VISIBLE_GAIN:
        arrow = {"arrowstyle": "-|>", "color": ink, "shrinkA": 0, "shrinkB": 4, "linewidth": 1.2}
        axes.annotate("", (last.x, last.median), (last.x, first.median), arrowprops=arrow)
    axes.annotate(
        f"{gain:.2f} times as fast as {against}",
        (last.x, max(max(sample.values) for sample in curve)),
        (0, 4),
        textcoords="offset points",
        color=ink,
        weight="bold",
        ha="right",
        va="bottom",
    )
