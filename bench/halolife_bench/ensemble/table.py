"""The table of an ensemble's means, each to the digits that its error supports."""

import math

from halolife_bench.content import Table
from halolife_bench.ensemble.results import QUANTITIES, Records, Results
from halolife_bench.figures import rounded

MOST_ROWS = 1000
BIAS = "A hollow point leaves out soups that didn't settle, so its mean lifetime is biased."
HEADER = ("Rule", "Boundary", "Size", "Density", "Soups", "Unsettled")
HEADER_OF_MEANS = ("Lifetime", "Period", "Final density")


def of(title: str, results: Results, means: Records) -> Table:
    shown = means[:MOST_ROWS]
    rows = [
        [
            *(point.rule, point.boundary, point.words()[2], f"{point.density:.10g}"),
            *("-" if math.isnan(row[n]) else f"{row[n]:,.0f}" for n in ("soups", "unsettled")),
            *(with_error(row[name], row[f"{name}_se"]) for name in QUANTITIES),
        ]
        for point, row in zip(results.index.points(shown["key"]), shown, strict=True)
    ]
    caption = "Means ± one standard error. Lifetime and period are of the soups that settled."
    caption += f" These are the first {MOST_ROWS:,} of {len(means):,}." * (len(means) > MOST_ROWS)
    return Table(title, HEADER + HEADER_OF_MEANS, rows, folded=len(rows) > 12, caption=caption)


def with_error(mean: float, error: float) -> str:
    if math.isnan(mean):
        return "-"
    if not error > 1e-12 * mean:  # unknown, or what rounding leaves of 0
        return rounded(mean, 6)
    decimals = max(0, 1 - math.floor(math.log10(error)))
    return f"{mean:,.{decimals}f} ± {error:,.{decimals}f}"
