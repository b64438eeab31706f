"""The sections on strong and weak scaling: which curves share a plot, and what is said of them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from matplotlib.axes import Axes

from halolife_bench.records import LifeSweep
from halolife_bench.report import curves, names, proposal, published, scaling_plots, split, tables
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
    ("efficiency", "Speed-up, as a share of the ideal.", scaling_plots.efficiency),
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
    strong, weak = _with_one_legend([studies[study][0] for study in STUDIES], brief=True)

    def draw(left: Axes, right: Axes) -> None:
        scaling_plots.speed_up(strong, left)
        scaling_plots.efficiency(weak, right)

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
    charts = [alone for chart in charts for alone in _with_one_legend([chart])]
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
    """The most that all of a sweep's several variants ran on, on cores if possible; or 0."""
    mine = [curve for curve in every if curve.sweep is sweep]
    if len(mine) < 2:
        return 0
    common = set.intersection(*({point.workers for point in curve.points} for curve in mine))
    crowded = {point.workers for point in curves.oversubscribed(sweep)}
    return max(common - crowded or common, default=0)


def _machine(curve: Curve) -> tuple[str, str]:
    """What keeps its colour from study to study."""
    return curve.sweep.path.stem.partition("-")[2], curve.variant


def _chart(ours: list[Curve], looks: list[tuple[str, str]], with_published: bool) -> Chart:
    study, by_nodes = ours[0].study, ours[0].by_nodes
    lines = [Line(curve, looks.index(_machine(curve))) for curve in ours]
    alike = [curve for curve in ours if published.is_life_workload(study, curve.points[0])]
    # The publication doesn't say how many of its machines each point used.
    if with_published and alike and not by_nodes:
        times = [Sample(row["ranks"], [row["seconds"]]) for row in published.life(study)]
        base = next((time for time in times if time.x == alike[0].base.x), times[0])
        lines.append(Line(Scaling(study, times, base), label=published.LIFE_LABEL))
    return Chart(study, by_nodes, lines)


def _with_one_legend(charts: Sequence[Chart], brief: bool = False) -> list[Chart]:
    """Labels the lines of one picture by what tells them apart."""
    ours = [curve for chart in charts for curve in chart.ours]
    program = "halolife" * _has_published(charts)
    measured = not all(curve.sweep.series.simulated for curve in ours)
    machines = grouped(ours, lambda curve: curve.name)

    def labelled(line: Line) -> Line:
        if not isinstance(curve := line.scaling, Curve):
            return line
        label = curve.variant if _only_variants(ours) else curve.name
        if len(set(map(_machine, machines[curve.name]))) > 1:  # as for a copy of a table
            label += f" [{names.short(curve.sweep.path.stem)}]"
        dashed = measured and curve.sweep.series.simulated
        return replace(line, label=names.joined(program, label), dashed=dashed)

    return [replace(c, lines=list(map(labelled, c.lines)), brief=brief) for c in charts]


def _only_variants(ours: Sequence[Curve]) -> bool:
    """Then the legend names just those, and the small print says where they ran."""
    return len(ours) > 1 and len(_sweeps(ours)) == 1


def _has_published(charts: Sequence[Chart]) -> bool:
    return any(len(chart.lines) > len(chart.ours) for chart in charts)


def _facts(chart: Chart) -> str:
    """The workload and the baseline of the first line, and of each that differs from it."""
    works, bases = {}, {}
    for line in chart.lines:
        if isinstance(of := line.scaling, Curve):
            points = [p for c in chart.ours if c.sweep is of.sweep for p in c.points]
            works[line.label] = names.workload(of.study, points)
            bases[line.label] = of.size(of.base.x)
        else:
            works["published"] = names.workload(of.study, [published.life_point(of.study)])
            if of.base.x != chart.ours[0].base.x:
                bases["published"] = counted(of.base.x, "core")
    work = names.capital(_with_exceptions(works))
    return f"{work}. " * bool(work) + f"Baseline: {_with_exceptions(bases)}."


def _with_exceptions(facts: dict[str, str]) -> str:
    usual = next(iter(facts.values()))
    others = [f"{label}: {fact}" for label, fact in facts.items() if fact != usual]
    return f"{usual} ({'; '.join(others)})".lstrip() if others else usual


def _credits(*charts: Chart) -> str:
    ours = [curve for chart in charts for curve in chart.ours]
    where = (
        names.origin(ours[0].sweep) if _only_variants(ours) else names.provenance(*_sweeps(ours))
    )
    return where + f"\n{published.LIFE_CREDIT}" * _has_published(charts)
