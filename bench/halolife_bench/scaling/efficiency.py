"""The curves of the scaling studies, each with its baseline.

Plots, tables and verdicts all take speed-up and efficiency from here.
"""

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass

from halolife_bench import values
from halolife_bench.content import Outcome, Verdict, counted, grouped, listed
from halolife_bench.errors import BenchError, notify
from halolife_bench.presentation import busy, curves, names
from halolife_bench.presentation.curves import Sample
from halolife_bench.records import ParallelPoint
from halolife_bench.scaling.study import AnyScaling, ScalingStudy
from halolife_bench.study import AnySweep

GOOD_EFFICIENCY = 0.7
UNFIT = "it takes a baseline and a larger point, neither too short nor oversubscribed"


@dataclass(frozen=True)
class Baseline:
    """The point that speed-up and efficiency are measured from."""

    count: int
    unit: str  # core, GPU or node

    def __str__(self) -> str:
        return counted(self.count, self.unit)

    def among(self, sweep: AnySweep, points: Sequence[ParallelPoint]) -> ParallelPoint | None:
        """Finds the point. Of several on that many nodes, it is the one that fills them best."""
        if self.unit != "node":
            found = [p for p in points if (p.workers, p.unit) == (self.count, self.unit)]
        else:
            timed = sweep.timed()
            found = [point for point in points if names.nodes_of(timed[point]) == {self.count}]
        oversubscribed = curves.oversubscribed(sweep)
        return max(
            found, key=lambda point: (point not in oversubscribed, point.workers), default=None
        )


def parse_baseline(text: str) -> Baseline:
    """Parses --baseline."""
    match = re.fullmatch(rf"({values.WHOLE}) ?(?:(core|gpu|node)s?)?", text.strip().lower())
    if not match:
        raise argparse.ArgumentTypeError(
            f"{text!r} is neither cores like 48, GPUs like 4gpus nor nodes like 2nodes"
        )
    return Baseline(values.count(match[1]), (match[2] or "core").replace("gpu", "GPU"))


@dataclass(frozen=True)
class Scaling:
    study: AnyScaling
    times: list[Sample]  # against workers, in their order
    base: Sample  # one of the times, which has a speed-up of 1 and is 100% efficient

    def ideal_time(self, workers: float) -> float:
        return self.base.median * self.study.ideal_factor(self.base.x, workers)

    def efficiencies(self) -> list[Sample]:
        return [time.under(self.ideal_time(time.x)) for time in self.times]

    def speed_ups(self) -> list[Sample]:
        return [time.under(self.ideal_time(time.x) * time.x / self.base.x) for time in self.times]


@dataclass(frozen=True)
class Curve(Scaling):
    """One variant of one sweep."""

    sweep: AnySweep
    variant: str
    stem: str  # of its files; it has no hyphen, so that none is taken for a sweep or a trace
    points: list[ParallelPoint]  # one for each of the times
    nodes: list[set[int]]  # for each point, the counts that its repeats ran on; empty if unknown

    @property
    def by_nodes(self) -> bool:
        return all(ran == {p.asked_nodes} for p, ran in zip(self.points, self.nodes, strict=True))

    @property
    def on_gpus(self) -> bool:
        return self.points[0].on_gpus

    @property
    def unit(self) -> str:
        """What a worker has to itself."""
        return self.points[0].unit

    @property
    def name(self) -> str:
        return names.joined(names.series(self.sweep, self.points), self.variant)

    def size(self, workers: float) -> str:
        """Describes one of its points, as in "48 cores on 2 nodes"."""
        index = [time.x for time in self.times].index(workers)
        if self.times[index].oversubscribed:
            return counted(workers, "oversubscribed worker")
        nodes = set() if self.unit == "node" else self.nodes[index]
        on = f" on {counted(min(nodes), 'node')}" if len(nodes) == 1 and workers > 1 else ""
        return counted(workers, self.unit) + on

    def beyond_baseline(self) -> list[int]:
        """The indices of the larger points that can be judged. There are none if it can't be."""
        unfit = names.too_short(self.sweep) | curves.oversubscribed(self.sweep) | set(self.busy())
        first = self.times.index(self.base)
        fit = [index for index, point in enumerate(self.points) if point not in unfit]
        return [index for index in fit if index > first] if first in fit else []

    def busy(self) -> list[ParallelPoint]:
        """The points from the baseline on at which other programs took the cores."""
        found = busy.of(self.sweep)
        return [point for point in self.points if point in found and point.workers >= self.base.x]


def curves_of(sweeps: Sequence[AnySweep], baseline: Baseline | None = None) -> list[Curve]:
    """Measured curves come first. A curve that lacks the baseline starts at its smallest point."""
    found: list[Curve] = []
    lacking = []
    for sweep in sorted(sweeps, key=lambda sweep: sweep.series.simulated):
        if not isinstance(study := sweep.study, ScalingStudy):
            continue
        timed = sweep.timed()
        for variant, points in _variants(sweep).items():
            times = curves.samples(sweep, points, lambda p: p.workers)
            chosen = baseline and baseline.among(sweep, points)
            base = times[points.index(chosen) if chosen else 0]
            nodes = [names.nodes_of(timed[point]) for point in points]
            stem = names.slug(sweep.path.stem, variant, between="_")
            stem = names.unused(stem, [curve.stem for curve in found], "_")
            found.append(Curve(study, times, base, sweep, variant, stem, points, nodes))
            if baseline and not chosen:
                lacking.append(found[-1])
    if baseline and len(lacking) == len(found):
        raise BenchError(f"--baseline: no strong or weak curve has {baseline}{_on_offer(found)}")
    for curve in lacking:
        notify(
            f"{names.joined(curve.sweep.path.name, curve.variant)}: no good run on {baseline}, so "
            f"its baseline is {curve.size(curve.base.x)}"
        )
    return found


def _variants(sweep: AnySweep) -> dict[str, list[ParallelPoint]]:
    """Each variant's good points, from the smallest."""
    found = {}
    for variant, points in names.by_variant(sweep, sweep.timed()).items():
        points.sort(key=lambda point: point.workers)
        if len({point.workers for point in points}) == len(points):
            found[variant] = points
            continue
        # The same workers were asked for by their number, and again by their nodes.
        for by_nodes, part in grouped(points, lambda point: bool(point.asked_nodes)).items():
            found[names.joined(variant, "by nodes" if by_nodes else "by cores")] = part
    return found


def _on_offer(found: Sequence[Curve]) -> str:
    def some(counts: set[int]) -> str:
        return ", ".join([*map(str, sorted(counts)[:24]), *["..."] * (len(counts) > 24)])

    workers = [
        f"{unit}s {some({point.workers for curve in alike for point in curve.points})}"
        + " (as in 2gpus)" * (unit == "GPU")
        for unit, alike in grouped(found, lambda curve: curve.unit).items()
        if unit != "node"
    ]
    nodes = some({min(ran) for curve in found for ran in curve.nodes if len(ran) == 1})
    on_nodes = f"nodes {nodes} (as in 2nodes)" if nodes else "the tables don't give their nodes"
    return (
        f"; the good runs have {', '.join([*workers, 'and ' * bool(workers) + on_nodes])}"
        if found
        else ""
    )


def verdict(study: AnyScaling, scalings: Sequence[Curve]) -> Verdict:
    """A point that can be judged may fail the claim. It holds only if no point was disturbed."""
    claim = f"{study.title} stays at least {GOOD_EFFICIENCY:.0%} efficient"
    good: list[str] = []
    poor: list[str] = []
    disturbed: list[str] = []
    for curve in (curve for curve in scalings if curve.study.name == study.name):
        if (taken := curve.busy()) and len(curve.points) > 1:
            share = busy.cpu_share(curve.sweep.timed()[taken[0]])
            disturbed.append(
                f"{curve.name}: a CPU share of {share:.0%} on {curve.size(taken[0].workers)}"
            )
        efficiencies = curve.efficiencies()
        if beyond := [efficiencies[index] for index in curve.beyond_baseline()]:
            low = [sample for sample in beyond if round(sample.median, 3) < GOOD_EFFICIENCY]
            shown = low[0] if low else beyond[-1]
            (poor if low else good).append(
                f"{curve.name}: {shown.median:.1%} on {curve.size(shown.x)}, against "
                f"{curve.size(curve.base.x)}"
            )
    if disturbed and not poor:
        evidence = f"{names.capital(busy.BUSY)}. {names.capital(listed(disturbed))}."
        return Verdict(claim, Outcome.UNDECIDED, evidence)
    if not good and not poor:
        return Verdict(claim, Outcome.UNDECIDED, f"{names.capital(UNFIT)}.")
    outcome = Outcome.FAILS if poor else Outcome.HOLDS
    return Verdict(claim, outcome, f"{names.capital(listed(poor or good))}.")
