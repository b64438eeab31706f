"""The plots that the studies of Life share, which show where the time went."""

import operator
import statistics
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from halolife_bench import figures
from halolife_bench.content import Plot, counted
from halolife_bench.figures import Axes
from halolife_bench.presentation import busy, curves, names, trends
from halolife_bench.presentation.curves import Sample
from halolife_bench.records import LifePoint, LifeResult
from halolife_bench.study import LifeSweep

SURPLUS = "computing: halos and margins"
PARTS: list[tuple[str, str, Callable[[LifeResult], float]]] = [
    ("computing: interior", "#0072b2", lambda result: result.interior_s * _useful(result)),
    ("computing: edges", "#7fc1e8", lambda result: result.edges_s * _useful(result)),
    (
        SURPLUS,
        "#cc79a7",
        lambda result: (result.interior_s + result.edges_s) * (1 - _useful(result)),
    ),
    ("waiting: halos", "#d55e00", lambda result: result.halo_wait_s),
    ("waiting: clock", "#f0b860", lambda result: result.clock_wait_s),
]
MOST_LABELS = 16
ROOMY_BARS = 6
TITLE_CHARACTERS = 52


def _useful(result: LifeResult) -> float:
    """An older table doesn't tell it."""
    return result.useful_work or 1


def rate(repeats: Sequence[LifeResult]) -> Sample:
    """Each repeat's billions of cell updates per second."""
    updates = repeats[0].cell_updates_per_second * repeats[0].evolve_s
    return Sample(0, [result.evolve_s for result in repeats]).under(updates / 1e9)


def shares(repeats: Sequence[LifeResult]) -> list[float]:
    """Each part's share of the evolution time, over all repeats."""
    whole = statistics.fmean(result.evolve_s for result in repeats)
    return [statistics.fmean(map(part, repeats)) / whole for _, _, part in PARTS]


def plot(
    sweep: LifeSweep,
    name: str,
    caption: str,
    draw: Callable[..., None],
    points: Collection[LifePoint],
) -> Plot:
    """Calls `draw` with the sweep, the points and the axes. The note says what ran, and where."""
    work = names.capital(sweep.study.workload(points))
    note = f"{work}. " * bool(work) + names.origin(sweep, points)
    return Plot(f"{sweep.path.stem}-{name}", caption, partial(draw, sweep, points), note)


def split(
    sweep: LifeSweep, name: str, bars: dict[LifePoint, str], xlabel: str, variant: str
) -> Plot:
    """Shows where the time went, with a bar for each of these points under its name."""
    caption = names.joined("A worker's time, as shares of the whole evolution", variant) + "."
    return plot(sweep, names.slug(name, variant), caption, partial(_draw, xlabel, variant), bars)


def side_by_side(sweep: LifeSweep, bars: dict[LifePoint, str]) -> Plot:
    """Shows a bar of seconds for each of these variants, which have the same workers."""
    caption = "The variants side by side. A factor is against the slowest."
    return plot(sweep, "variants", caption, _draw_variants, bars)


def _parts(
    sweep: LifeSweep, points: Iterable[LifePoint], wholes: Sequence[float]
) -> Iterator[tuple[list[float], list[float], dict[str, Any]]]:
    """For each part of the stacked bars: its size and its start in every bar, and its look."""
    timed = sweep.timed()
    bars = [[*parts, max(1 - sum(parts), 0)] for parts in (shares(timed[p]) for p in points)]
    looks = [*((label, colour) for label, colour, _ in PARTS), ("the rest", "#d4d4d4")]
    starts = [0.0] * len(bars)
    for (label, colour), part in zip(looks, zip(*bars, strict=True), strict=True):
        if label == SURPLUS and not any(part):
            continue
        sizes = list(map(operator.mul, part, wholes))
        yield sizes, starts, {"color": colour, "label": label}
        starts = list(map(operator.add, starts, sizes))


def _draw_variants(sweep: LifeSweep, bars: dict[LifePoint, str], axes: Axes) -> None:
    places = range(len(bars))
    times = curves.samples(sweep, bars, list(bars).index)
    medians = [time.median for time in times]
    for sizes, starts, look in _parts(sweep, bars, medians):
        axes.barh(places, sizes, 0.5, starts, **look)
    lows, highs = [min(t.values) for t in times], [max(t.values) for t in times]
    axes.hlines(places, lows, highs, figures.INK, linewidth=1)
    equal_work = len({(point.rows * point.cols, point.generations) for point in bars}) == 1
    slowest = max(times, key=lambda time: time.median)
    taken = busy.of(sweep)
    disturbed = [point in taken for point in bars]
    for place, time, high in zip(places, times, highs, strict=True):
        lines = [names.duration(time.median) + ", oversubscribed" * time.oversubscribed]
        if disturbed[place]:
            lines.append("on a busy machine")
        elif equal_work and time is not slowest and not disturbed[times.index(slowest)]:
            lines.append(_against(slowest, time, names.modelled(sweep)))
        text = ("\n" if len(bars) <= ROOMY_BARS else ", ").join(lines)
        axes.annotate(text, (high, place), (5, 0), textcoords="offset points", va="center")
    labels = [textwrap.fill(names.short(label, 60), 24) for label in bars.values()]
    axes.set_yticks(places, labels, size=8.5 if len(bars) <= ROOMY_BARS else 6)
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")
    title = f"Time on {counted(next(iter(bars)).workers, 'worker')}{names.simulated(sweep)}"
    axes.set(title=title, xlim=(0, 1.45 * max(highs)), ylim=(len(bars) - 0.4, -0.6))
    curves.time_ticks(axes.xaxis)


def _against(slowest: Sample, time: Sample, exact: bool) -> str:
    if factor := trends.factor(slowest, time, exact):
        return f"{factor:.2f} times as fast"
    return "no clear difference" if trends.comparable(slowest, time, exact) else trends.TOO_FEW


def _draw(
    xlabel: str, variant: str, sweep: LifeSweep, bars: dict[LifePoint, str], axes: Axes
) -> None:
    oversubscribed, places = curves.oversubscribed(sweep), range(len(bars))
    for sizes, starts, look in _parts(sweep, bars, [1] * len(bars)):
        axes.bar(places, sizes, bottom=starts, **look)
    if marked := [place for place, point in enumerate(bars) if point in oversubscribed]:
        curves.mark_oversubscribed(axes, marked, [1.04] * len(marked))
    every = -(-len(bars) // MOST_LABELS)
    axes.set_xticks(places[::every], list(bars.values())[::every], size=8)
    figures.percent_scale(axes.yaxis)
    axes.grid(False, axis="x")
    title = f"{sweep.study.name.title()} study: computing and waiting{names.simulated(sweep)}"
    which = names.joined(names.short(sweep.path.stem), names.short(variant, 80))
    against = f"by {xlabel.partition('(')[0].strip()}"
    title += "\n" + textwrap.fill(names.joined(which, against), TITLE_CHARACTERS)
    axes.set(title=title, xlabel=xlabel, ylabel="share of the time", ylim=(0, 1.08))
