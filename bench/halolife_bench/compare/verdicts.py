"""What a comparison concludes: at each point, and for a CI job."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from halolife_bench import records
from halolife_bench.compare import differences, matching, ratios
from halolife_bench.compare.differences import Difference
from halolife_bench.compare.matching import Match, Matching
from halolife_bench.compare.ratios import Times
from halolife_bench.compare.sides import Side


class Verdict(Enum):
    SLOWER = "slower"
    FASTER = "faster"
    MAYBE_CHANCE = "may be chance"  # its interval leaves out 1, but it is one of many
    WITHIN_NOISE = "within noise"
    SAME = "same"  # exactly
    TOO_FEW = "too few repeats"
    FAILED = "failed"  # every run of a side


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
            failures.append(f"B is {slower} at {_some(slow, len(points))}")
        timed = [point for point in points if point.verdict is not Verdict.FAILED]
        if untimed := [match.name for match in found.matches if not match.a.good]:
            doubts.append(f"all of A's runs failed at {_some(untimed, len(points))}")
        if open_ := [point.match.name for point in timed if point.gate is Gate.UNDECIDED]:
            doubts.append(
                f"it takes more repeats to tell whether B is {slower} at "
                + _some(open_, len(points))
            )
        if found.only_a:
            doubts.append(f"B lacks {_some(found.only_a, len(points) + len(found.only_a))}")
    return Comparison(
        *(a, b, tolerance, points, found.only_a, found.only_b),
        *(differences.find(found.matches), list(_notes(a, found)), failures, doubts),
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
    """Passing takes evidence, as failing does.

    One point can fail a job, so failing allows for the number of points. All must pass for the
    job to pass, so there more points add no risk.
    """
    limit = 1 + tolerance + 1e-12  # a ratio of exactly 1 + tolerance passes, however it rounds
    slow = ratios.beyond_chance(points, lambda found: found.low > limit)
    within = {times for times in points if (found := times.interval()) and found.high <= limit}
    return [
        Gate.FAIL if times in slow else Gate.PASS if times in within else Gate.UNDECIDED
        for times in points
    ]


def _some(names: list[str], total: int) -> str:
    return f"{len(names)} of {total} points ({names[0]}{'; ...' if names[1:] else ''})"


def _wrong_results(a: Side, b: Side) -> Iterator[str]:
    life = [run for point in a.points + b.points if point.study != "sync" for run in point.runs]
    for workload in records.disagreements(life):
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


def _digests(side: Side, workload: records.Workload) -> set[str]:
    runs = [run for point in side.points if point.study != "sync" for run in point.runs]
    return {run.result.digest for run in runs if run.result and run.point.workload == workload}


def _faults(name: str, side: Side) -> Iterator[str]:
    runs = [run for point in side.points for run in point.runs]
    if failed := [run for run in runs if not run.result]:
        yield f"{len(failed)} of {name}'s {len(runs)} runs failed; the first: {failed[0].error}"
    if violations := sum(getattr(run.result, "violations", 0) for run in runs):
        yield f"{name} exceeded the max delay {violations} times"


def _notes(a: Side, found: Matching) -> Iterator[str]:
    yield from _faults("A", a)
    matches = [match for match in found.matches if match.times.ratio]
    times = [match.times for match in matches]
    tested = ratios.by_chance(times)
    one_exact = any(each.a_exact != each.b_exact for each in times)
    needed = ratios.repeats_needed(1, one_exact)
    inexact = sum(not each.exact for each in times)
    alone = ratios.repeats_needed(inexact or 1, one_exact)
    if len(tested) < inexact:
        lone = f", and {alone} to find a change at only one of {inexact} points" * (alone > needed)
        yield f"it takes {needed} repeats on each side to tell a difference from noise{lone}"
    elif not all(each.interval(ratios.RISK / len(tested)) for each in tested):
        yield f"it takes {alone} repeats to find a change at only one of {inexact} points"
    pairs = ratios.repeats_needed(by_signs=True)
    if any(each.paired and len(each.a) < pairs for each in tested):
        yield f"with {pairs} pairs or more, a drift in the machine's speed would widen no interval"

    measured = [m for m in matches if any(_measured(run) for run in m.a.good + m.b.good)]
    if len(measured) < len(matches):
        yield "modelled times follow each study's calibration, so a ratio includes any gap in that"
    if any(not match.times.paired for match in measured):
        yield "A and B didn't take turns in one sweep, so a change in the machine counts as B's"
    for flag, remark in (
        ("too_short", f"ran for under {records.WELL_TIMED_SECONDS} s, too short to time well"),
        ("oversubscribed", "had more workers than cores"),
    ):
        marked = [m.name for m in measured if any(getattr(r, flag) for r in m.a.good + m.b.good)]
        if marked:
            yield f"{_some(marked, len(found.matches))} {remark}"


def _measured(run: records.AnyRun) -> bool:
    return run.series.timing != "modelled"
