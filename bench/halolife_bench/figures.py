"""The colours, numbers and axes that all plots share.

A study's module also draws its plots, and a sweep must start without matplotlib, which takes a
second to import. So code that draws takes its types from here, and only canvas.py makes figures.
"""

from collections.abc import Iterable
from decimal import Decimal
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
    from matplotlib.axis import Axis as Axis
else:
    Axes = Axis = Any

# Okabe and Ito's colours, which the colour-blind can tell apart, without their pale yellow.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d3a9b")
INK = "#222222"
GREY = "#777777"


def printable(text: str) -> str:
    """Replaces the control characters, which an SVG file may not hold."""
    return "".join(character if character.isprintable() else " " for character in text)


def rounded(value: float, digits: int) -> str:
    """To this many significant digits, with no exponent."""
    return f"{Decimal(f'{value:.{digits}g}'):f}"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 999.5 else rounded(value, 3)


def percent_scale(axis: Axis) -> None:
    from matplotlib import ticker

    axis.set_major_formatter(ticker.PercentFormatter(1))


def log_scale(axis: Axis, ticks: Iterable[float] | None = None) -> None:
    """Makes an axis logarithmic, with plain numbers. Call it after drawing."""
    from matplotlib import ticker

    axes: Any = axis.axes
    (axes.set_xscale if axis is axes.xaxis else axes.set_yscale)("log")
    low, high = axis.get_view_interval()
    if ticks is not None:
        axis.set_major_locator(ticker.FixedLocator(list(ticks)))
    elif high < 300 * low:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(lambda value, _: number(value))
