"""The plot of a co-simulation's recorded signals."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from halolife_bench import figures
from halolife_bench.report import names
from halolife_bench.report.content import Plot
from halolife_bench.report.signals import Signals

LARGEST_DRAWN = 1e300  # matplotlib's own sums overflow beyond it


def beside(lag: Plot, signals: Signals) -> Plot:
    def draw(left: Axes, right: Axes) -> None:
        _draw(signals, left)
        lag.draw(right)

    caption = "What was recorded, and how far each asset is behind the core."
    return replace(lag, caption=caption, draw=draw, panels=2)


def _draw(signals: Signals, axes: Axes) -> None:
    """A lane for each, on a scale of its own."""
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
