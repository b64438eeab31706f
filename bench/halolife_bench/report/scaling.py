"""The sections on strong and weak scaling: which curves share a plot, and what is said of them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from matplotlib.axes import Axes

from halolife_bench.records import LifeSweep
from halolife_bench.report import names, proposal, published, scaling_plots, split, tables
from halolife_bench.report.content import Plot, Section, counted, grouped
from halolife_bench.report.curves import Sample
from halolife_bench.report.efficiency import STUDIES, Curve, Scaling
from halolife_bench.report.scaling_plots import Chart, Line

INTRODUCTIONS = {
    "strong": "More and more workers share one board. Ideally, twice as many take half the time.",
    "weak": "The board grows with the workers. Ideally, the time stays the same.",
}
VIEWS = [
    ("time", "Time of the evolution alone, without start-up and output.", scaling_plots.time),
    ("speed-up", "The rate, as a multiple of the baseline's.", scaling_plots.speed_up),
    (
        "efficiency",
        "Speed-up, as a share of the ideal.",
        scaling_plots.efficiency,
    ),
]


def sections(every: Sequence[Curve], with_published: bool) -> list[Section]:
    # Variants at a single point make no line. They have a plot of their own.
    lined = [c for c in every if len(c.points) > 1 or not _common_workers(c.sweep, every)]
    looks = list(dict.fromkeys(map(_machine, lined)))
    charts = [
        _chart(group, looks, with_published)
        for group in grouped(lined, lambda curve: (curve.study, curve.by_nodes)).values()
    ]
    found = _overview(charts)
    for study in STUDIES:
        if ours := [curve for curve in every if curve.study == study]:
            found.append(_section(ours, [chart for chart in charts if chart.study == study]))
    return found


def _overview(charts: Sequence[Chart]) -> list[Section]:
    """Both studies in one picture, if both were run."""
    studies = grouped(sorted(charts, key=lambda chart: not chart.by_nodes), lambda c: c.study)
    if len(studies) < len(STUDIES):
        return []
    strong, weak = studies["strong"][0], studies["weak"][0]

    def draw(left: Axes, right: Axes) -> None:
        scaling_plots.speed_up(replace(strong, brief=True), left)
        scaling_plots.efficiency(replace(weak, brief=True), right)

    crowded = any(time.oversubscribed for c in (*strong.ours, *weak.ours) for time in c.times)
    omitted = " Oversubscribed points are left out." * crowded
    note = f"Strong: {_facts(strong)} Weak: {_facts(weak)}{omitted}\n{_credits(strong, weak)}"
    plot = Plot("scaling", "Each curve is relative to its own baseline.", draw, note, panels=2)
    introduction = (
        "Speed-up on one fixed board, and efficiency on a board that grows with the workers."
    )
    return [Section("Scaling at a glance", introduction, [plot])]


def _section(ours: Sequence[Curve], charts: Sequence[Chart]) -> Section:
    study, sweeps = ours[0].study, _sweeps(ours)
    plots = [
        Plot(
            f"{study}{'-nodes' * chart.by_nodes}-{name}",
            caption,
            partial(draw, chart),
            f"{_facts(chart)} {_credits(chart)}",
        )
        for chart in charts
        for name, caption, draw in VIEWS
    ]
    for sweep in sweeps:
        if workers := _common_workers(sweep, ours):
            mine = [curve for curve in ours if curve.sweep is sweep]
            bars = {p: c.variant for c in mine for p in c.points if p.workers == workers}
            plots.append(split.variants_plot(sweep, bars))
    for chart in charts:
        for curve in chart.ours:
            bars = {p: f"{p.asked_nodes if chart.by_nodes else p.workers}" for p in curve.points}
            plots.append(split.plot(curve.sweep, "split", bars, chart.axis, curve.variant))
    numbers = [*map(proposal.table, ours), *map(tables.life, sweeps)]
    return Section(f"{study.title()} scaling", INTRODUCTIONS[study], plots, numbers)


def _sweeps(ours: Sequence[Curve]) -> list[LifeSweep]:
    return list({curve.sweep.path: curve.sweep for curve in ours}.values())


def _common_workers(sweep: LifeSweep, every: Sequence[Curve]) -> int:
    """The most that all of a sweep's several variants ran on, or 0."""
    ran = [{point.workers for point in curve.points} for curve in every if curve.sweep is sweep]
    return max(set.intersection(*ran), default=0) if len(ran) > 1 else 0


def _machine(curve: Curve) -> tuple[str, str]:
    """What keeps its colour from study to study."""
    return curve.sweep.path.stem.partition("-")[2], curve.variant


def _chart(ours: list[Curve], looks: list[tuple[str, str]], with_published: bool) -> Chart:
    study, by_nodes = ours[0].study, ours[0].by_nodes
    labels = [curve.name for curve in ours]
    if len(set(labels)) < len(labels):  # as for a copy of a table
        labels = [f"{curve.name} [{names.short(curve.sweep.path.stem)}]" for curve in ours]
    if len(ours) > 1 and len(_sweeps(ours)) == 1:
        labels = [curve.variant for curve in ours]
    lines = [
        Line(label, curve, looks.index(_machine(curve)))
        for label, curve in zip(labels, ours, strict=True)
    ]
    alike = [curve for curve in ours if published.is_life_workload(study, curve.points[0])]
    # The publication doesn't say how many of its machines each point used.
    if with_published and alike and not by_nodes:
        times = [Sample(row["ranks"], [row["seconds"]]) for row in published.life(study)]
        base = next((time for time in times if time.x == alike[0].base.x), times[0])
        lines = [replace(line, label=f"halolife, {line.label}") for line in lines]
        lines.append(Line(published.LIFE_LABEL, Scaling(study, times, base)))
    return Chart(study, by_nodes, lines)


def _facts(chart: Chart) -> str:
    """The workload and the baseline of the first line, and of each that differs from it."""
    facts = []
    for line in chart.lines:
        of = line.scaling
        if isinstance(of, Curve):
            points = [p for c in chart.ours if c.sweep is of.sweep for p in c.points]
            facts.append((line.label, names.workload(of.study, points), of.size(of.base.x)))
        else:
            work = names.workload(of.study, [published.life_point(of.study)])
            facts.append(("published", work, counted(of.base.x, "core")))
    parts = []
    for column in 1, 2:
        usual = facts[0][column]
        others = [f"{fact[0]}: {fact[column]}" for fact in facts if fact[column] != usual]
        parts.append(usual + (f" ({'; '.join(others)})" if others else ""))
    return f"{names.capital(parts[0])}. Baseline: {parts[1]}.".removeprefix(". ")


def _credits(*charts: Chart) -> str:
    ours = [curve for chart in charts for curve in chart.ours]
    sweeps = _sweeps(ours)
    # Where the legend has only the variants, this says where they ran.
    alone = [c.ours[0].sweep for c in charts if len(c.ours) > len(_sweeps(c.ours)) == 1]
    where = "".join(dict.fromkeys(f"{names.capital(names.series(sweep))}. " for sweep in alone))
    borrowed = sum(len(chart.lines) for chart in charts) > len(ours)
    return where + names.provenance(*sweeps) + f"\n{published.LIFE_CREDIT}" * borrowed
