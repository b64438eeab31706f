"""Plots of traces: each asset's lag, core time against asset time, and recorded signals."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from halolife_bench import figures
from halolife_bench.content import Plot, Section, T, Table, counted
from halolife_bench.presentation import names
from halolife_bench.report.signals import Signals
from halolife_bench.report.traces import OUTLINE_SLICES, Trace, is_outside, lags

MOST_TRACES = 9  # only these are drawn, but all are checked and listed
MOST_LANES = 12
MOST_PHASE_LINES = 10
MOST_MAP_ROWS = 256
INSIDE = "#e3f1e6"
OUTSIDE = "#d7191c"

LARGEST_DRAWN = 1e300  # matplotlib's own sums overflow beyond it


def section(traces: Sequence[Trace]) -> Section:
    filled = [trace for trace in traces if trace.assets]
    plots: list[Plot] = []
    for trace in _some(filled, MOST_TRACES):
        name = "-".join(["trace", *re.findall(r"[\w.]+", trace.name, re.ASCII)])[:120]
        draw = _draw_lanes if len(trace.assets) <= MOST_LANES else _draw_map
        note = f"{trace.title}."
        caption = "How far each asset is behind the core."
        lag = Plot(f"{name}-lag", caption, partial(draw, trace), note)
        plots += [
            _beside_signals(lag, trace.signals) if trace.signals else lag,
            Plot(
                f"{name}-phase",
                "The first steps. On the diagonal, an asset is level with the core.",
                partial(_draw_phase, trace),
                note,
            ),
        ]
    introduction = "One row for each step of each asset. Every row is checked against the bound."
    if len(filled) > MOST_TRACES:
        introduction += (
            f" {MOST_TRACES} of the {len(filled):,} traces are drawn: for another, make a report "
            "of its own directory."
        )
    return Section("Traces", introduction, plots, [_table(traces)])


def _table(traces: Sequence[Trace]) -> Table:
    header = ["Trace", "Assets", "Rows", "Mean lag", "Spread", "Largest lag", "Max delay"]
    rows = [
        [
            _title(trace, trace.name),
            f"{len(trace.assets):,}",
            f"{trace.steps:,}",
            *map(trace.clock.text, (trace.mean_lag, trace.spread, trace.largest_lag)),
            "unknown" if trace.clock.max_delay is None else trace.clock.text(trace.clock.max_delay),
            f"{trace.outside:,}",
        ]
        for trace in traces
    ]
    return Table("Numbers", [*header, "Rows outside"], rows)


def _some(items: Sequence[T], most: int) -> list[T]:
    """Picks items evenly, from the first to the last."""
    count = min(most, len(items))
    return [items[round(place)] for place in np.linspace(0, len(items) - 1, count)]


def _bound_label(trace: Trace) -> str:
    return f"the bound: lag from 0 to {trace.clock.text(trace.clock.max_delay or 0)}"


def _start(trace: Trace) -> int:
    return min(int(asset.outline[:, 0].min()) for asset in trace.assets)


def _title(trace: Trace, text: str) -> str:
    return f"{text} (simulated)" if trace.simulated else text


def _mark_outside(axes: Axes, xs: ArrayLike, ys: ArrayLike) -> None:
    axes.plot(xs, ys, ".", color=OUTSIDE, label="outside the bound", rasterized=True)


def _draw_lanes(trace: Trace, axes: Axes) -> None:
    """A lane for each asset, all on one scale."""
    bound, start = trace.clock.max_delay, _start(trace)
    top = max(bound or 0, trace.largest_lag, 1)
    for lane, asset in enumerate(trace.assets):
        seconds, lag = (asset.outline[:, 0] - start) / 1e6, lags(asset.outline)
        heights = 0.7 * np.maximum(lag / top, -0.2) - lane
        if bound is not None:
            axes.axhspan(-lane, 0.7 * bound / top - lane, color=INSIDE, label=_bound_label(trace))
        axes.plot(
            seconds, heights, color=figures.COLOURS[0], linewidth=0.7, marker="." * (len(lag) < 50)
        )
        if (wrong := is_outside(lag, bound)).any():
            _mark_outside(axes, seconds[wrong], heights[wrong])
    lanes = -np.arange(len(trace.assets))
    axes.set_yticks(lanes + 0.35, [names.short(asset.name, 16) for asset in trace.assets])
    axes.tick_params(axis="y", length=0)
    axes.grid(False)
    scale = axes.secondary_yaxis("right")
    mark = bound or top
    scale.set_ticks(
        [*lanes, *(lanes + 0.7 * mark / top)],
        ["0"] * len(lanes) + [trace.clock.text(mark).split()[0]] * len(lanes),
        size=6.5,
    )
    scale.set_ylabel(f"lag, {trace.clock.unit}")
    title = _title(trace, "Each asset's lag over time")
    axes.set(title=title, xlabel="wall time, s", ylim=(lanes[-1] - 0.2, 0.85), xlim=(0, None))


def _draw_map(trace: Trace, axes: Axes) -> None:
    """A row of colours for each asset, or for a few neighbours, showing the largest lag."""
    bound, start, count = trace.clock.max_delay, _start(trace), len(trace.assets)
    span = max(int(asset.outline[:, 0].max()) for asset in trace.assets) - start + 1
    slices = min(OUTLINE_SLICES // 2, max(len(asset.outline) for asset in trace.assets))
    grid = np.full((min(count, MOST_MAP_ROWS), slices), np.nan)
    wrong = np.zeros(grid.shape, bool)
    for index, asset in enumerate(trace.assets):
        row, lag = index * len(grid) // count, lags(asset.outline)
        columns = ((asset.outline[:, 0] - start) / (span + 1) * slices).astype(int)
        np.fmax.at(grid[row], columns, trace.clock.shown(lag))
        wrong[row, columns[is_outside(lag, bound)]] = True
    top = float(trace.clock.shown(bound or trace.largest_lag or 1))
    extent = 0, span / 1e6, count - 0.5, -0.5
    image = axes.imshow(
        grid, "viridis", aspect="auto", interpolation="none", vmin=0, vmax=top, extent=extent
    )
    axes.figure.colorbar(image, label=f"largest lag, {trace.clock.unit}")
    rows, columns = np.nonzero(wrong)
    if len(rows):
        _mark_outside(
            axes, (columns + 0.5) * span / slices / 1e6, (rows + 0.5) * count / len(grid) - 0.5
        )
    axes.grid(False)
    axes.locator_params(axis="y", integer=True)
    title = _title(trace, f"The lag of {counted(count, 'asset')} over time")
    axes.set(title=title, xlabel="wall time, s (white: no step ended)", ylabel="asset")


def _draw_phase(trace: Trace, axes: Axes) -> None:
    assets, clock = _some(trace.assets, MOST_PHASE_LINES), trace.clock
    step = max(int(np.diff(asset.head[:, 2]).max(initial=1)) for asset in assets)
    # Long enough for a lag to build up, and short enough to tell the steps apart.
    length = max(5 * (clock.max_delay or trace.largest_lag), 12 * step)
    first = min(int(asset.head[0, 2]) for asset in assets)
    last = min(first + length, max(int(asset.head[-1, 2]) for asset in assets))
    ends = clock.shown(np.array([first, last]))
    if clock.max_delay is not None:
        upper = ends + clock.shown(clock.max_delay)
        axes.fill_between(ends, ends, upper, color=INSIDE, label=_bound_label(trace))
    axes.plot(ends, ends, color=figures.INK, linestyle="dotted", linewidth=1)
    for index, asset in enumerate(assets):
        rows = asset.head[asset.head[:, 2] <= last]
        xs, ys = clock.shown(rows[:, 2]), clock.shown(rows[:, 1])
        colour = matplotlib.colormaps["tab10"](index)
        axes.plot(xs, ys, ".-", color=colour, linewidth=0.8, alpha=0.8)
    which = f"{len(assets)} of " * (len(assets) < len(trace.assets))
    label = f"{which}{counted(len(trace.assets), 'asset')}, a dot for each step"
    axes.plot([], [], ".-", color=figures.GREY, linewidth=0.8, label=label)
    title = _title(trace, "Core time against asset time")
    axes.set(title=title, xlabel=f"asset time, {clock.unit}", ylabel=f"core time, {clock.unit}")


def _beside_signals(lag: Plot, signals: Signals) -> Plot:
    def draw(left: Axes, right: Axes) -> None:
        _draw_signals(signals, left)
        lag.draw(right)

    caption = "What was recorded, and how far each asset is behind the core."
    return replace(lag, caption=caption, draw=draw, panels=2)


def _draw_signals(signals: Signals, axes: Axes) -> None:
    """Each signal gets a lane with its own scale."""
    count, times = len(signals.names), signals.rows[:, 0]
    axes.set_axis_off()
    some = f": the first {count} of {signals.count:,}" * (count < signals.count)
    axes.set_title(f"The recorded signals{some}")
    for index, name in enumerate(signals.names):
        lane = axes.inset_axes((0, 1 - (index + 1) / count, 1, 1 / count - 0.05))
        values = signals.rows[:, index + 1]
        values = np.where(np.abs(values) <= LARGEST_DRAWN, values, np.nan)
        colour = figures.COLOURS[index % len(figures.COLOURS)]
        lane.plot(times, values, color=colour, linewidth=1, drawstyle="steps-post")
        lane.annotate(
            names.short(name, 60), (0, 1), (0, 2), "axes fraction", "offset points", size=7.5
        )
        lane.margins(x=0)
        lane.locator_params(axis="y", nbins=3 if count < 5 else 1)
        lane.yaxis.set_major_formatter("{x:.6g}")
        lane.tick_params(labelbottom=index == count - 1, labelsize=7.5)
    lane.set_xlabel("simulated time, s")
