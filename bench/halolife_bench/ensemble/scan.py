"""The overview of a scan of rules, which has too many for a curve each."""

from functools import partial

import numpy as np
from matplotlib.colors import LogNorm

from halolife_bench.content import Plot, Table, counted, spread
from halolife_bench.ensemble import plots, table
from halolife_bench.ensemble.points import labels, setting_of
from halolife_bench.ensemble.results import Records, Results
from halolife_bench.figures import Axes, log_scale, number, percent_scale

MOST_SETTINGS = 4
RANKED_RULES = 20


def overview(results: Results) -> tuple[list[Plot], list[Table]]:
    figures, tables = [], []
    settings = range(len(results.index.settings))
    for setting in spread(settings, MOST_SETTINGS):
        means = results.means[setting_of(results.means["key"]) == setting]
        _, shared = labels(results.index.points(means["key"][:1]), "rule")
        note = f"{counted(len(means), 'rule')}: {shared}."
        if len(settings) > MOST_SETTINGS:
            note += f" {MOST_SETTINGS} of {len(settings):,} sizes and densities have plots."
        if np.isnan(means["lifetime"]).all():
            note += " No soup settled." * results.has_lifetimes
            caption = "The rules by their mean density in the last generation."
            figures.append(Plot("rules", caption, partial(_finals, means), note))
            continue
        none, every = np.sum(means["unsettled"] == means["soups"]), np.sum(means["unsettled"] == 0)
        counts = f"All soups settled under {counted(every, 'rule')}, and none under {none:,}."
        bias = "The right panel omits rules under which none settled, and its means are of those "
        bias += "soups that did. A mean below 1 is drawn at 1."
        caption = "How many rules settle, how soon, and at what density."
        draw = partial(_rules, means)
        figures.append(Plot("rules", caption, draw, f"{note} {counts}\n{bias}", panels=2))
        # A mean over only some of the soups would be biased.
        ranks = np.lexsort((-means["lifetime"], means["unsettled"] > 0))
        best = means[ranks[:RANKED_RULES]]
        points = results.index.points(best["key"])
        caption = "The longest-lived rules. Those under which all soups settled come first."
        note += " Bars are one standard error. Chance favours the top of a long list, so run these "
        note += "rules again with other seeds."
        note += f" {table.BIAS}" * bool(best["unsettled"].any())
        draw = partial(plots.ranking, [point.words()[0] for point in points], best, "lifetime")
        figures.append(Plot("longest-lived", caption, draw, note))
        tables.append(table.of(f"The longest-lived rules: {shared}", results, best))
    return figures, tables


def _finals(means: Records, axes: Axes) -> None:
    axes.hist(means["final"], bins=50, range=(0, 1))
    axes.set_title("Final density")
    axes.set(xlabel=plots.FINAL, ylabel="Rules")


def _rules(means: Records, left: Axes, right: Axes) -> None:
    left.hist(means["unsettled"] / means["soups"], np.linspace(-0.025, 1.025, 22).tolist())
    left.set_title("Rules by their soups that didn't settle")
    left.set(xlabel="Share of the soups that didn't settle", ylabel="Rules")
    percent_scale(left.xaxis)
    left.set_ylim(0.5, max(10, 2 * len(means)))
    log_scale(left.yaxis)
    right.set_title("Rules by lifetime and final density")
    right.set(xlabel=f"Final density ({plots.FINAL.lower()})", ylabel=plots.LIFETIME)
    known = means[means["unsettled"] < means["soups"]]
    lifetimes = np.maximum(known["lifetime"], 1)
    edges = np.linspace(0, 1, 51), np.geomspace(1, 1.01 * lifetimes.max(initial=10), 41)
    rules, *_ = np.histogram2d(known["final"], lifetimes, edges)
    norm = LogNorm(1, max(10, rules.max()))
    mesh = right.pcolormesh(*edges, np.ma.masked_less(rules.T, 1), norm=norm, rasterized=True)
    log_scale(right.yaxis)
    bar = right.figure.colorbar(mesh, ax=right, label="Rules")
    bar.ax.yaxis.set_major_formatter(lambda value, _: number(value))
    bar.minorticks_off()
