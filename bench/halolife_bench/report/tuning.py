"""The studies of Life's settings: ranks x threads, halo depth and max delay."""

from collections.abc import Callable, Sequence
from functools import partial

from matplotlib.axes import Axes

from halolife_bench.figures import number
from halolife_bench.records import LifePoint, LifeSweep
from halolife_bench.report import curves, names, split, tables
from halolife_bench.report.content import Plot, Section, counted, grouped

SPLIT = "ranks x threads"
DEPTH = "halo depth, generations"
DELAY = "max delay, generations"


def hybrid_section(sweeps: Sequence[LifeSweep]) -> Section:
    plots = []
    for sweep in sweeps:
        if splits := sorted(curves.points(sweep, "split"), key=lambda point: point.ranks):
            caption = "The same number of workers, as threads of few ranks or as many ranks."
            plots.append(
                _plot(sweep, "ranks-threads", caption, partial(_draw_split, sweep, splits))
            )
            bars = {point: _layout(point) for point in splits}
            plots.append(split.plot(sweep, "ranks-threads-split", bars, SPLIT))
        if depths := sorted(curves.points(sweep, "halo_depth"), key=depth):
            caption = "A deeper halo means fewer messages, and more rows that are computed twice."
            draw = partial(_draw_times, sweep, grouped(depths, _layout), depth, DEPTH)
            plots.append(_plot(sweep, "halo-depth", caption, draw))
            bars = {point: str(depth(point)) for point in depths}
            plots.append(split.plot(sweep, "halo-depth-split", bars, DEPTH))
    introduction = "How to divide the cores among ranks and threads, and how deep a halo to use."
    return Section("Ranks, threads and halos", introduction, plots, list(map(tables.life, sweeps)))


def delay_section(sweeps: Sequence[LifeSweep]) -> Section:
    plots = []
    for sweep in sweeps:
        if points := sorted(curves.points(sweep, "max_delay"), key=delay):
            caption = "With a larger max delay, the other strips can go on while one is held up."
            draw = partial(_draw_times, sweep, grouped(points, noise), delay, DELAY)
            plots.append(_plot(sweep, "time", caption, draw))
            loudest = max(point.noise for point in points)
            bars = {point: str(delay(point)) for point in points if point.noise == loudest}
            plots.append(split.plot(sweep, "split", bars, f"{DELAY} ({noise(next(iter(bars)))})"))
    introduction = "What the bound between the strips costs Life when a worker is held up at times."
    return Section("Life under the clock", introduction, plots, list(map(tables.life, sweeps)))


def depth(point: LifePoint) -> int:
    return point.asked_halo_depth or 0


def delay(point: LifePoint) -> int:
    return point.asked_max_delay or 0


def noise(point: LifePoint) -> str:
    return f"a worker held up {number(100 * point.noise)}% of the time" if point.noise else "quiet"


def _layout(point: LifePoint) -> str:
    return f"{point.ranks}x{point.threads}"


def _plot(sweep: LifeSweep, name: str, caption: str, draw: Callable[[Axes], None]) -> Plot:
    point = sweep.runs[0].point
    board = names.board(point.rows, point.cols, point.generations)
    note = f"{board}, {counted(point.workers, 'worker')}. {names.origin(sweep)}"
    return Plot(f"{sweep.path.stem}-{name}", caption, draw, note)


def _draw_split(sweep: LifeSweep, points: list[LifePoint], axes: Axes) -> None:
    curve = curves.samples(sweep, points, points.index, lambda result: result.evolve_s)
    axes.bar(range(len(curve)), [sample.median for sample in curve], 0.5, color="#cfe4f2")
    curves.draw(axes, curve, "", line="none")
    axes.set_xticks(range(len(points)), list(map(_layout, points)))
    title = f"Time against {SPLIT}{names.simulated(sweep)}"
    axes.set(title=title, xlabel=SPLIT, ylabel="seconds", xlim=(-0.5, len(points) - 0.5))
    curves.from_zero(axes)


def _draw_times(
    sweep: LifeSweep,
    lines: dict[str, list[LifePoint]],
    x: Callable[[LifePoint], int],
    xlabel: str,
    axes: Axes,
) -> None:
    for index, (label, points) in enumerate(sorted(lines.items(), reverse=True)):
        curve = curves.samples(sweep, points, x, lambda result: result.evolve_s)
        curves.draw(axes, curve, label if len(lines) > 1 else "", index)
    title = f"Time against {xlabel.partition(',')[0]}{names.simulated(sweep)}"
    axes.set(title=title, xlabel=xlabel, ylabel="seconds")
    curves.log_ticks(axes.xaxis, [x(point) for points in lines.values() for point in points])
    curves.from_zero(axes)
