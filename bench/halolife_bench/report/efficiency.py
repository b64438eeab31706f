"""The curves of the strong and weak studies, each with its baseline.

Plots, tables and verdicts all take speed-up and efficiency from here.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from halolife_bench.errors import BenchError, notify
from halolife_bench.records import LifePoint, LifeSweep
from halolife_bench.report import curves, names
from halolife_bench.report.baseline import Baseline
from halolife_bench.report.content import counted, grouped
from halolife_bench.report.curves import Sample

STUDIES = ("strong", "weak")


@dataclass(frozen=True)
class Scaling:
    study: str
    times: list[Sample]  # against workers, in their order
    base: Sample  # one of the times, which has a speed-up of 1 and is 100% efficient

    def ideal_time(self, workers: float) -> float:
        return self.base.median * (self.base.x / workers if self.study == "strong" else 1)

    def efficiencies(self) -> list[Sample]:
        return [time.under(self.ideal_time(time.x)) for time in self.times]

    def speed_ups(self) -> list[Sample]:
        return [time.under(self.ideal_time(time.x) * time.x / self.base.x) for time in self.times]


@dataclass(frozen=True)
class Curve(Scaling):
    """One variant of one sweep."""

    sweep: LifeSweep
    variant: str
    stem: str  # of its files; with no hyphen, it is neither a sweep's name nor a trace's
    points: list[LifePoint]  # one for each of the times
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
        return "GPU" if self.on_gpus else "core"

    @property
    def name(self) -> str:
        return names.joined(names.series(self.sweep, self.points), self.variant)

    def size(self, workers: float) -> str:
        """Of one of its points, such as "48 cores on 2 nodes"."""
        index = [time.x for time in self.times].index(workers)
        if self.times[index].oversubscribed:
            return counted(workers, "oversubscribed worker")
        nodes = self.nodes[index]
        on = f" on {counted(min(nodes), 'node')}" if len(nodes) == 1 and workers > 1 else ""
        return counted(workers, self.unit) + on


def curves_of(sweeps: Sequence[LifeSweep], baseline: Baseline | None = None) -> list[Curve]:
    """The measured ones first. One that lacks the baseline starts from its smallest point."""
    found: list[Curve] = []
    lacking = []
    for sweep in sorted(sweeps, key=lambda sweep: sweep.series.simulated):
        timed = sweep.timed()
        for variant, points in _variants(sweep).items():
            times = curves.samples(sweep, points, lambda p: p.workers, lambda r: r.evolve_s)
            chosen = baseline and baseline.among(sweep, points)
            base = times[points.index(chosen) if chosen else 0]
            nodes = [names.nodes_of(timed[point]) for point in points]
            stem = names.slug(sweep.path.stem, variant, between="_")
            stem = names.unused(stem, [curve.stem for curve in found], "_")
            study = sweep.series.study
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


def _variants(sweep: LifeSweep) -> dict[str, list[LifePoint]]:
    """Each one's good points, from the smallest."""
    found = {}
    good = sweep.timed() if sweep.series.study in STUDIES else {}
    for variant, points in names.by_variant(sweep, good).items():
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
    ]
    nodes = some({min(ran) for curve in found for ran in curve.nodes if len(ran) == 1})
    on_nodes = f"nodes {nodes} (as in 2nodes)" if nodes else "the tables don't give their nodes"
    return f"; the good runs have {', '.join(workers)}, and {on_nodes}" if found else ""
