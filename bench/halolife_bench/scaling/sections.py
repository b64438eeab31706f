"""The report's sections on scaling: which curves share a plot, and what is said of them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from halolife_bench.content import Plot, Section, counted, grouped
from halolife_bench.figures import Axes
from halolife_bench.presentation import curves, names, tables
from halolife_bench.presentation.curves import Sample
from halolife_bench.records import LifePoint
from halolife_bench.scaling import factor_table, plots, proposal
from halolife_bench.scaling.efficiency import Curve, Scaling
from halolife_bench.scaling.life import LifeScaling
from halolife_bench.scaling.plots import Chart, Line
from halolife_bench.scaling.study import PUBLISHED_CREDIT, PUBLISHED_LABEL, AnyScaling
from halolife_bench.study import AnySweep

VIEWS = {
    "time": ("", plots.time),
    "speed-up": ("The rate, as a multiple of the baseline's.", plots.speed_up),
    "efficiency": ("Speed-up, as a share of the ideal.", plots.efficiency),
}


def sections(
    studies: Sequence[AnyScaling], every: Sequence[Curve], with_published: bool
) -> list[Section]:
    """`studies` has one form of each. Its section has the curves of all programs."""
    # Variants at a single point make no line. They have a plot of their own.
    lined = [
        c
        for c in every
        if len(c.points) > 1 or not (c.study.plots_variants and _common_workers(c.sweep, every))
    ]
    looks = list(dict.fromkeys(map(_machine, lined)))
    charts = [
        _chart(group, looks, with_published)
        for group in grouped(lined, lambda c: (c.study.name, c.by_nodes)).values()
    ]
    own = {
        study: [chart for chart in charts if chart.study.name == study.name] for study in studies
    }
    found = _overview([max(its, key=lambda chart: chart.by_nodes) for its in own.values() if its])
    for study in studies:
        if ours := [curve for curve in every if curve.study.name == study.name]:
            found.append(_section(ours, own[study]))
    return found


def _overview(charts: Sequence[Chart]) -> list[Section]:
    """One chart of each study in one picture, if several studies were run."""
    if len(charts) < 2:
        return []
    charts = _with_one_legend(charts, compact=True)

    def draw(*panels: Axes) -> None:
        for chart, axes in zip(charts, panels, strict=True):
            VIEWS[chart.study.overview[0]][1](chart, axes)

    note = " ".join(f"{chart.study.name.title()}: {_facts(chart)}" for chart in charts)
    if any(time.oversubscribed for chart in charts for c in chart.ours for time in c.times):
        note += " Oversubscribed points are left out."
    caption = "Each curve is relative to its own baseline."
    plot = Plot("scaling", caption, draw, f"{note}\n{_credits(*charts)}", len(charts))
    shown = ", and ".join(" on ".join(chart.study.overview) for chart in charts)
    return [Section("Scaling at a glance", f"{names.capital(shown)}.", [plot])]


def _section(ours: Sequence[Curve], charts: Sequence[Chart]) -> Section:
    study, sweeps = ours[0].study, _sweeps(ours)
    charts = [alone for chart in charts for alone in _with_one_legend([chart])]
    drawn = [
        Plot(
            f"{study.name}{'-nodes' * chart.by_nodes}-{name}",
            caption or _timed_parts(chart),
            partial(draw, chart),
            f"{_facts(chart)} {_credits(chart)}",
        )
        for chart in charts
        for name, (caption, draw) in VIEWS.items()
    ]
    for sweep in sweeps:
        if workers := _common_workers(sweep, ours):
            mine = [curve for curve in ours if curve.sweep is sweep]
            points = [p for curve in mine for p in curve.points if p.workers == workers]
            bars = names.as_run(sweep, points, always_layout=False)
            drawn += mine[0].study.variant_plots(sweep, bars)
    for chart in charts:
        for curve in chart.ours:
            bars = {p: f"{p.asked_nodes if chart.by_nodes else p.workers}" for p in curve.points}
            drawn += curve.study.curve_plots(curve.sweep, bars, chart.axis, curve.variant)
    causes = [factor_table.export(curve).table for curve in ours if len(curve.points) > 1]
    numbers = [*causes, *map(proposal.table, ours), *map(tables.numbers, sweeps)]
    return Section(study.title, study.introduction, drawn, numbers)


def _timed_parts(chart: Chart) -> str:
    parts = grouped(chart.ours, lambda curve: curve.study.timed_part(curve.sweep))
    if len(parts) == 1:
        return next(iter(parts))
    return " ".join(f"{names.capital(its[0].name)}: {part}" for part, its in parts.items())


def _sweeps(ours: Sequence[Curve]) -> list[AnySweep]:
    return list({curve.sweep.path: curve.sweep for curve in ours}.values())


def _common_workers(sweep: AnySweep, every: Sequence[Curve]) -> int:
    """The most workers that all variants ran on, if possible not oversubscribed. 0 if none."""
    mine = [curve for curve in every if curve.sweep is sweep]
    if len(mine) < 2:
        return 0
    common = set.intersection(*({point.workers for point in curve.points} for curve in mine))
    oversubscribed = {point.workers for point in curves.oversubscribed(sweep)}
    return max(common - oversubscribed or common, default=0)


def _machine(curve: Curve) -> tuple[str, str]:
    """Curves that are equal in this have one colour in all studies."""
    return curve.sweep.path.stem.lower().replace(curve.study.name, "", 1), curve.variant


def _chart(ours: list[Curve], looks: list[tuple[str, str]], with_published: bool) -> Chart:
    study, by_nodes = ours[0].study, ours[0].by_nodes
    lines = [Line(curve, looks.index(_machine(curve))) for curve in ours]
    alike = [(c.study, c) for c in ours if isinstance(c.study, LifeScaling)]
    alike = [(life, c) for life, c in alike if life.is_published(cast(LifePoint, c.points[0]))]
    # The publication doesn't say how many of its machines each point used.
    if with_published and alike and not by_nodes:
        life, first = alike[0]
        times = [Sample(float(row["ranks"]), [float(row["seconds"])]) for row in life.published()]
        base = next((time for time in times if time.x == first.base.x), times[0])
        lines.append(Line(Scaling(life, times, base), label=PUBLISHED_LABEL))
    return Chart(study, by_nodes, lines)


def _with_one_legend(charts: Sequence[Chart], compact: bool = False) -> list[Chart]:
    """Labels the lines of one picture by what tells them apart."""
    ours = [curve for chart in charts for curve in chart.ours]
    beside_others = _has_published(charts) or any(curve.study.runs_command for curve in ours)
    measured = not all(curve.sweep.series.simulated for curve in ours)
    machines = grouped(ours, lambda curve: curve.name)

    def labelled(line: Line) -> Line:
        if not isinstance(curve := line.scaling, Curve):
            return line
        label = curve.variant if _only_variants(ours) else curve.name
        if len(set(map(_machine, machines[curve.name]))) > 1:  # as for a copy of a table
            label += f" [{names.short(curve.sweep.path.stem)}]"
        dashed = measured and curve.sweep.series.simulated
        program = "halolife" * (beside_others and not curve.study.runs_command)
        return replace(line, label=names.joined(program, label), dashed=dashed)

    return [replace(c, lines=list(map(labelled, c.lines)), compact=compact) for c in charts]


def _only_variants(ours: Sequence[Curve]) -> bool:
    """Whether all are of one sweep. The small print, not the legend, then says where it ran."""
    return len(ours) > 1 and len(_sweeps(ours)) == 1


def _has_published(charts: Sequence[Chart]) -> bool:
    return any(len(chart.lines) > len(chart.ours) for chart in charts)


def _facts(chart: Chart) -> str:
    """The workload and the baseline of the first line, and of each that differs from it."""
    works, bases = {}, {}
    for line in chart.lines:
        if isinstance(of := line.scaling, Curve):
            points = [p for c in chart.ours if c.sweep is of.sweep for p in c.points]
            works[line.label] = of.study.workload(points)
            bases[line.label] = of.size(of.base.x)
        elif isinstance(of.study, LifeScaling):
            works["published"] = of.study.workload([of.study.published_point()])
            if of.base.x != chart.ours[0].base.x:
                bases["published"] = counted(of.base.x, "core")
    work = names.capital(_with_exceptions(works))
    return f"{work}. " * bool(work) + f"Baseline: {_with_exceptions(bases)}."


def _with_exceptions(facts: dict[str, str]) -> str:
    usual = next(iter(facts.values()))
    others = [f"{label}: {fact}" for label, fact in facts.items() if fact not in (usual, "")]
    return f"{usual} ({'; '.join(others)})".lstrip() if others else usual


def _credits(*charts: Chart) -> str:
    ours = [curve for chart in charts for curve in chart.ours]
    where = (
        names.origin(ours[0].sweep) if _only_variants(ours) else names.provenance(*_sweeps(ours))
    )
    return where + f"\n{PUBLISHED_CREDIT}" * _has_published(charts)
