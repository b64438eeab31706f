"""The report's section on each ensemble: which curves share a plot, and what is said of them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from halolife_bench.content import Plot, Section, counted, grouped, spread
from halolife_bench.ensemble import plots, scan, table
from halolife_bench.ensemble.points import Point, labels
from halolife_bench.ensemble.results import Results
from halolife_bench.figures import COLOURS
from halolife_bench.presentation import names

MOST_CURVES = len(COLOURS)
BARS = "Bars are one standard error."


def section(results: Results, root: Path) -> Section:
    files = [str(path.relative_to(root)) for path in results.files.values()]
    if results.is_scan:
        figures, tables = scan.overview(results)
    else:
        figures, tables = _of_means(results), [table.of("Means", results, results.means)]
    figures += [*_distributions(results), *_over_time(results)]
    stem = "-".join(re.findall(r"\w+", files[0].removesuffix(".csv"), re.ASCII))[-80:] or "ensemble"
    figures = [replace(figure, name=f"{stem}-{figure.name}") for figure in figures]
    return Section(f"Ensemble: {files[0]}", _introduction(results, files), figures, tables)


def _introduction(results: Results, files: list[str]) -> str:
    points, rules = counted(len(results.means), "point"), counted(len(results.index.rules), "rule")
    text = f"{points} of {rules}, from {', '.join(files)}."
    if not results.has_lifetimes:
        return f"{text} The final density is that of the last generation in the file."
    soups, unsettled = results.means["soups"].sum(), results.means["unsettled"].sum()
    if not unsettled:
        return f"{text} Of {counted(soups, 'soup')}, all settled."
    return (
        f"{text} Of {counted(soups, 'soup')}, {unsettled:,.0f} didn't settle. The mean lifetimes "
        "leave those out, and so are biased, usually too low: run more --generations. The final "
        "densities include them, as they were in the last generation."
    )


def _of_means(results: Results) -> list[Plot]:
    points = results.index.points(results.means["key"])
    places = {point: place for place, point in enumerate(points)}
    quantities = ["lifetime"] * bool(np.any(results.means["lifetime"] >= 0)) + ["final"]
    figures: list[Plot] = []
    for along in "density", "board":
        if len({getattr(point, along) for point in points}) > 1:
            for lines in _lines(points, along):
                figures += _against(results, places, lines, along, quantities)
    if not figures and len(points) > 1:
        each, shared = labels(points)
        note = _sentence(shared) + BARS
        note += f" {table.BIAS}" * bool(np.any(results.means["unsettled"] > 0))
        draw = partial(plots.ranking, each, results.means, quantities[0])
        figures.append(Plot("rules", "The rules side by side.", draw, note))
    return figures


def _lines(points: list[Point], along: str) -> Iterator[list[list[Point]]]:
    """The lines of each plot. If they are many, each rule and boundary has its own plot."""

    ordered = sorted(points, key=lambda point: (point.side, point.density))
    other = "board" if along == "density" else "density"
    lines = list(grouped(ordered, lambda point: (*point[:2], getattr(point, other))).values())
    yield from grouped(lines, lambda line: len(lines) > MOST_CURVES and line[0][:2]).values()


def _against(
    results: Results,
    places: dict[Point, int],
    every: list[list[Point]],
    along: str,
    quantities: list[str],
) -> Iterator[Plot]:
    lines = spread(every, MOST_CURVES)
    each, shared = labels([line[0] for line in lines], along)
    curves = [
        plots.Curve(label, line, results.means[[places[point] for point in line]])
        for label, line in zip(each, lines, strict=True)
    ]
    note = _sentence(shared) + BARS
    if along == "board" and not all(point.is_square for line in lines for point in line):
        note += " A diamond is a board that isn't square."
    note += f" {len(lines)} of {len(every):,} curves are drawn." * (len(lines) < len(every))
    unsettled = any(np.any(curve.means["unsettled"] > 0) for curve in curves)
    name, words = (
        ("by-density", "initial density") if along == "density" else ("by-size", "board size")
    )
    draw = partial(plots.against, curves, along, quantities)
    bias = f" {table.BIAS}" * (unsettled and "lifetime" in quantities)
    yield Plot(name, f"The means against the {words}.", draw, note + bias, len(quantities))
    if unsettled:
        caption = "The soups that showed no cycle within the run's generations."
        draw = partial(plots.against, curves, along, ["unsettled"])
        yield Plot(f"unsettled-{name}", caption, draw, note)


def _choices(points: Collection[Point]) -> list[list[Point]]:
    """The points of each plot. If they are many, each plot varies one thing around one point."""
    ordered = sorted(points, key=lambda point: (point.side, point.density))
    if len(ordered) <= MOST_CURVES:
        return [ordered] if ordered else []
    largest = [point for point in ordered if point.board == ordered[-1].board]
    of_one_rule = [point for point in largest if point[:2] == largest[0][:2]]
    centre = of_one_rule[(len(of_one_rule) - 1) // 2]
    lines = [
        [point for point in ordered if all(point[at] == centre[at] for at in fixed)]
        for fixed in [(2, 3), (0, 1, 3), (0, 1, 2)]  # all but the rule, the size or the density
    ]
    return [spread(line, MOST_CURVES) for line in lines if len(line) > 1] or [[centre]]


def _sentence(words: str) -> str:
    return f"{names.capital(words)}. " if words else ""


def _note(results: Results, points: list[Point]) -> str:
    note = _sentence(labels(points)[1])
    some = len(points) < len(results.means)
    return note + f"{len(points)} of {len(results.means):,} points are drawn. " * some


def _distributions(results: Results) -> Iterator[Plot]:
    sampled = results.means[results.index.sampled(results.means["key"])]
    means = dict(zip(results.index.points(sampled["key"]), sampled, strict=True))
    for points in _choices(results.lifetimes):
        curves = [
            (label, results.lifetimes[point], means[point]["soups"])
            for label, point in zip(labels(points)[0], points, strict=True)
        ]
        note = _note(results, points) + BARS
        if unsettled := sum(means[point]["unsettled"] for point in points):
            note += f" The {counted(unsettled, 'soup')} that didn't settle count as still alive."
            note += " The end of the run may cut the last bin short."
        caption = "The lifetimes, in bins of growing width. An exponential tail is straight on "
        caption += "the right."
        yield Plot("lifetimes", caption, partial(plots.distribution, curves), note, panels=2)


def _over_time(results: Results) -> Iterator[Plot]:
    for points in _choices(results.densities):
        curves = list(
            zip(labels(points)[0], map(results.densities.__getitem__, points), strict=True)
        )
        note = _note(results, points) + "Bands are one standard error of the density."
        caption = "The mean density of all soups. An exponential decay is straight on the right, "
        caption += "if the run was long enough to reach the limit."
        yield Plot("over-time", caption, partial(plots.over_time, curves), note, panels=2)
