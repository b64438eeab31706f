"""What a comparison concludes: at each point, and for a CI job."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from halolife_bench import records
from halolife_bench.compare import caveats, matching, ratios
from halolife_bench.compare.caveats import Difference
from halolife_bench.compare.matching import Match, some
from halolife_bench.compare.ratios import Times
from halolife_bench.compare.sides import Side


class Verdict(Enum):
    SLOWER = "slower"
    FASTER = "faster"
    MAYBE_CHANCE = "may be chance"  # its interval leaves out 1, but it is one of many
    WITHIN_NOISE = "within noise"
    SAME = "same"  # both times are exact, and equal
    TOO_FEW = "too few repeats"
    FAILED = "failed"  # every run of one side failed


class Gate(Enum):
    PASS = "pass"
    FAIL = "fail"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Judged:
    match: Match
    verdict: Verdict
    gate: Gate | None  # None without a tolerance


@dataclass(frozen=True)
class Comparison:
    a: Side
    b: Side
    tolerance: float | None  # as a share of A's time
    points: list[Judged]
    only_a: list[str]
    only_b: list[str]
    differences: list[Difference]
    notes: list[str]
    failures: list[str]
    doubts: list[str]  # why a gate can't pass

    @property
    def mean_ratio(self) -> float | None:
        found = [ratio for point in self.points if (ratio := point.match.times.ratio)]
        return statistics.geometric_mean(found) if found else None

    @property
    def outcome(self) -> Gate:
        return Gate.FAIL if self.failures else Gate.UNDECIDED if self.doubts else Gate.PASS


def compare(a: Side, b: Side, tolerance: float | None) -> Comparison:
    found = matching.match(a, b)
    times = [match.times for match in found.matches]
    gates = [None] * len(times) if tolerance is None else gate(times, tolerance)
    points = [Judged(*each) for each in zip(found.matches, judge(times), gates, strict=True)]
    failures, doubts = list(_wrong_results(a, b)), []
    if tolerance is not None:
        slower = f"more than {100 * tolerance:g}% slower"
        if slow := [point.match.name for point in points if point.gate is Gate.FAIL]:
            failures.append(f"B is {slower} at {some(slow, len(points))}")
        timed = [point for point in points if point.verdict is not Verdict.FAILED]
        if untimed := [match.name for match in found.matches if not match.a.good]:
            doubts.append(f"all of A's runs failed at {some(untimed, len(points))}")
        if open_ := [point.match.name for point in timed if point.gate is Gate.UNDECIDED]:
            doubts.append(
                f"it takes more repeats to tell whether B is {slower} at "
                + some(open_, len(points))
            )
        if found.only_a:
            doubts.append(f"B lacks {some(found.only_a, len(points) + len(found.only_a))}")
    others = [each for each in caveats.differences(found.matches) if each.what != a.chosen_by]
    notes = [*_faults("A", a), *caveats.notes(found.matches, a.chosen_by)]
    return Comparison(
        a, b, tolerance, points, found.only_a, found.only_b, others, notes, failures, doubts
    )


def judge(points: list[Times]) -> list[Verdict]:
    real = ratios.beyond_chance(points, lambda found: found.low > 1 or found.high < 1)

    def verdict(times: Times) -> Verdict:
        if times.ratio is None:
            return Verdict.FAILED
        if times in real:
            return Verdict.SLOWER if times.ratio > 1 else Verdict.FASTER
        if not (found := times.interval()):
            return Verdict.TOO_FEW
        if times.exact:
            return Verdict.SAME
        return Verdict.WITHIN_NOISE if found.low <= 1 <= found.high else Verdict.MAYBE_CHANCE

    return [verdict(times) for times in points]


def gate(points: list[Times], tolerance: float) -> list[Gate]:
    """A point needs evidence both to pass and to fail, and is otherwise undecided.

    One point can fail a job, so the test for failing allows for the number of points. The test for
    passing needn't, since the job passes only if all points do.
    """
    limit = 1 + tolerance + 1e-12  # a ratio of exactly 1 + tolerance passes, however it rounds
    slow = ratios.beyond_chance(points, lambda found: found.low > limit)
    within = {times for times in points if (found := times.interval()) and found.high <= limit}
    return [
        Gate.FAIL if times in slow else Gate.PASS if times in within else Gate.UNDECIDED
        for times in points
    ]


def _wrong_results(a: Side, b: Side) -> Iterator[str]:
    for workload in records.disagreements(a.runs + b.runs):
        digests = [
            f"{name} has {' and '.join(sorted(found))}"
            for name, side in (("A", a), ("B", b))
            if (found := _digests(side, workload))
        ]
        yield (
            f"the runs of {workload.rows} x {workload.cols} for {workload.generations} "
            f"generations disagree on the digest: {', '.join(digests)}"
        )
    yield from _faults("B", b)


def _digests(side: Side, workload: records.Board) -> set[str]:
    return {r.result.digest for r in side.runs if r.result and r.point.workload == workload}


def _faults(name: str, side: Side) -> Iterator[str]:
    runs = side.runs
    if failed := [run for run in runs if not run.result]:
        yield f"{len(failed)} of {name}'s {len(runs)} runs failed; the first: {failed[0].error}"
    if violations := sum(records.violations(runs)):
        yield f"{name} exceeded the max delay {violations} times"
