"""Draws an ensemble's means, its lifetimes' distribution, and its density over time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from halolife_bench.ensemble.points import Point
from halolife_bench.ensemble.results import EDGES, Records
from halolife_bench.figures import COLOURS, Axes, Axis, log_scale, percent_scale

LIFETIME = "Mean lifetime (generations)"
FINAL = "Live cells per cell"
TITLES = {
    "lifetime": ("Lifetime", LIFETIME),
    "final": ("Final density", FINAL),
    "unsettled": ("Soups that didn't settle", "Share of the soups"),
}
SOUPS_FOR_FINE_BINS = 3000
COARSE_EDGES = np.append(EDGES[:4], EDGES[4::3])
CLEAR_EXCESS = 2  # standard errors


@dataclass(frozen=True)
class Curve:
    label: str
    points: list[Point]
    means: Records


def value_and_error(means: Records, quantity: str) -> tuple[Any, Any]:
    if quantity == "unsettled":
        return _share(means["unsettled"], means["soups"])
    return means[quantity], means[f"{quantity}_se"]


def _share(count: Any, soups: Any) -> tuple[Any, Any]:
    share = count / soups
    return share, np.sqrt(share * (1 - share) / soups)


def against(curves: Sequence[Curve], along: str, quantities: Sequence[str], *panels: Axes) -> None:
    """Each quantity in a panel, against the points' board or density."""
    for axes, quantity in zip(panels, quantities, strict=True):
        for curve, colour in zip(curves, COLOURS, strict=False):
            _draw_curve(axes, curve, along, quantity, colour)
        axes.set_title(TITLES[quantity][0])
        axes.set_ylabel(TITLES[quantity][1])
        if along == "density":
            axes.set_xlabel("Initial density")
        else:
            _side_scale(axes, [point for curve in curves for point in curve.points])
        if quantity == "lifetime":
            log_if_wide(axes.yaxis, np.concatenate([curve.means[quantity] for curve in curves]))
        if quantity == "unsettled":
            axes.set_ylim(-0.03 * axes.dataLim.y1, 1.03 * min(axes.dataLim.y1, 1))
            percent_scale(axes.yaxis)


def _draw_curve(axes: Axes, curve: Curve, along: str, quantity: str, colour: str) -> None:
    x = np.array([point.density if along == "density" else point.side for point in curve.points])
    y, error = value_and_error(curve.means, quantity)
    biased = (curve.means["unsettled"] > 0) & (quantity == "lifetime")
    joined = np.array([along == "density" or point.is_square for point in curve.points])
    label = curve.label
    for at, style in (joined, "o-"), (~joined, "D"):
        if at.any():
            axes.errorbar(x[at], y[at], error[at], fmt=style, color=colour, label=label, capsize=2)
            axes.plot(x[at & biased], y[at & biased], style[0], color=colour, mfc="white", zorder=3)
            label = ""


def _side_scale(axes: Axes, points: Sequence[Point]) -> None:
    squares = all(point.is_square for point in points)
    axes.set_xlabel("Side (cells)" if squares else "Side of a square of as many cells")
    sides = sorted({point.side for point in points})
    if sides[-1] >= 2 * sides[0]:
        ticks, least_step = sides[:1], (sides[-1] / sides[0]) ** (1 / 12)
        for side in sides:
            ticks += [side] * (side > least_step * ticks[-1])
        log_scale(axes.xaxis, ticks)


def log_if_wide(axis: Axis, values: Any) -> None:
    """A narrow range would have no ticks, and a mean of 0 no place."""
    known = values[~np.isnan(values)]
    if len(known) and 0 < 5 * known.min() <= known.max():
        log_scale(axis)


def ranking(labels: Sequence[str], means: Records, quantity: str, axes: Axes) -> None:
    """A row for each point."""
    places, (x, error) = np.arange(len(means)), value_and_error(means, quantity)
    axes.errorbar(x, places, xerr=error, fmt="o", color=COLOURS[0], capsize=2)
    biased = (means["unsettled"] > 0) & (quantity == "lifetime")
    axes.plot(x[biased], places[biased], "o", color=COLOURS[0], mfc="white", zorder=3)
    notes = [" (none settled)" * bool(np.isnan(value)) for value in x]
    axes.set_yticks(places, list(map("".join, zip(labels, notes, strict=True))), fontsize=7.5)
    axes.set_ylim(len(means) - 0.5, -0.5)
    axes.locator_params(axis="x", nbins=5)
    axes.set_title(TITLES[quantity][0])
    axes.set_xlabel(TITLES[quantity][1])


def distribution(curves: Sequence[tuple[str, Records, float]], left: Axes, right: Axes) -> None:
    """Each curve is a label, the counts in its bins, and all its soups, settled or not."""
    fine = min(soups for _, _, soups in curves) >= SOUPS_FOR_FINE_BINS
    every, start = EDGES if fine else COARSE_EDGES, np.inf
    for (label, counts, soups), colour in zip(curves, COLOURS, strict=False):
        bins = np.searchsorted(every, EDGES[counts["bin"]], "right") - 1
        found, start = np.bincount(bins, counts["soups"]), min(start, every[bins[0]])
        edges = every[: len(found) + 1]
        low, width = edges[:-1], np.diff(edges)
        share, error = _share(np.where(found, found, np.nan), soups)
        style: dict[str, Any] = {"fmt": ".-", "color": colour, "lw": 1, "elinewidth": 0.8}
        left.errorbar(low + (width - 1) / 2, share / width, error / width, label=label, **style)
        right.errorbar(low, *_share(soups - np.cumsum(found) + found, soups), **style)
    left.set_title("Distribution of lifetimes")
    left.set(xlabel="Lifetime (generations)", ylabel="Share of the soups per generation")
    _time_scale(left, start, 1)
    right.set_title("Survival")
    right.set(xlabel="Generation", ylabel="Share that lives at least this long")
    for axes in left, right:
        _log_y(axes)


def over_time(curves: Sequence[tuple[str, Records]], left: Axes, right: Axes) -> None:
    step = min(np.diff(samples["generation"][:2]).min(initial=10**15) for _, samples in curves)
    for (label, samples), colour in zip(curves, COLOURS, strict=False):
        time, mean, error = samples["generation"], samples["mean"], samples["se"]
        left.plot(time, mean, "-" if len(time) > 1 else "o", color=colour, label=label)
        left.fill_between(time, mean - error, mean + error, color=colour, alpha=0.25, linewidth=0)
        excess = np.abs(mean - mean[-1])
        end = _end_of_decay(excess, error)
        time, excess, error = time[:end], excess[:end], error[:end]
        right.plot(time, excess, "-" if len(time) > 1 else "o", color=colour)
        right.fill_between(time, excess - error, excess + error, color=colour, alpha=0.25, lw=0)
    left.set_title("Density over time")
    left.set(xlabel="Generation", ylabel=FINAL)
    _time_scale(left, 0, step)
    log_if_wide(left.yaxis, np.concatenate([samples["mean"] for _, samples in curves]))
    right.set_title("Approach to the last density")
    right.set(xlabel="Generation", ylabel="Distance from the last density")
    _log_y(right)


def _end_of_decay(excess: Any, error: Any) -> int:
    """The first of three samples in a row that are within the noise. One might be a crossing."""
    noise = np.append(excess <= CLEAR_EXCESS * np.nan_to_num(error), [True, True])
    return int(np.argmax(noise[:-2] & noise[1:-1] & noise[2:]))


def _time_scale(axes: Axes, start: float, step: float) -> None:
    """Logarithmic from the first step on, with a place for generation 0."""
    end, linear = axes.dataLim.x1, 10 ** np.floor(np.log10(max(step, 1)))
    if end > 20 * max(start, step):
        axes.set_xscale("symlog", linthresh=linear, linscale=0.4)
        axes.set_xlim(0.8 * start or -0.2 * linear, 1.2 * end)
        axes.xaxis.set_major_formatter("{x:,.0f}")


def _log_y(axes: Axes) -> None:
    """The points set the range, since an error bar may reach down to 0."""
    values = np.concatenate([np.asarray(line.get_ydata(), float) for line in axes.lines])
    if len(shown := values[values > 0]):
        axes.set_ylim(min(shown.min() / 2, shown.max() / 10), shown.max() * 1.5)
        log_scale(axes.yaxis)
        axes.yaxis.set_major_formatter("{x:g}")
