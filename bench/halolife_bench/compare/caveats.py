"""What a reader should know before trusting a comparison: weak data, and what else differs."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from halolife_bench.compare import ratios
from halolife_bench.compare.matching import Match, some
from halolife_bench.compare.ratios import Times
from halolife_bench.compare.sides import WORKLOAD, Point
from halolife_bench.presentation import busy
from halolife_bench.records import WELL_TIMED_SECONDS, AnyRun
from halolife_bench.study import AnyStudy

FLAGS = {
    "too_short": f"ran for under {WELL_TIMED_SECONDS} s, too short to time well",
    "oversubscribed": "had more workers than cores or GPUs",
}

UNKNOWN = "not recorded"


def notes(matches: list[Match], chosen_by: str) -> Iterator[str]:
    timed = [match for match in matches if match.times.ratio]
    yield from _of_repeats([match.times for match in timed if not match.times.exact])
    builds = {run.machine.build for match in timed for run in match.a.good + match.b.good}
    if chosen_by == "build" and len(builds) == 1 and all(builds):
        yield "both builds have one checksum, so a program is compared with itself"
    if any(match.a.modelled or match.b.modelled for match in timed):
        yield "modelled times rest on a calibration, whose own error is in no interval"
    measured = [match for match in timed if not (match.a.modelled and match.b.modelled)]
    if not all(match.times.paired for match in measured):
        yield "A and B didn't take turns in one sweep, so a change in the machine counts as B's"
    for flag, remark in FLAGS.items():
        marked = [m.name for m in measured if any(getattr(r, flag) for r in m.a.good + m.b.good)]
        if marked:
            yield f"{some(marked, len(matches))} {remark}"
    if marked := [m.name for m in measured if busy.points(m.a.good) or busy.points(m.b.good)]:
        yield f"{busy.BUSY} at {some(marked, len(matches))}"


def _of_repeats(points: list[Times]) -> Iterator[str]:
    if not points:
        return
    tested = ratios.by_chance(points)
    by_signs = any(times.a_exact or times.b_exact for times in points)
    needed, alone = (ratios.repeats_needed(count, by_signs) for count in (1, len(points)))
    lone_change = f"to find a change at only one of {len(points)} points"
    if len(tested) < len(points):
        more = f", and {alone} {lone_change}" if alone > needed else ""
        yield f"it takes {needed} repeats on each side to tell a difference from noise{more}"
    elif not all(times.interval(ratios.RISK / len(points)) for times in points):
        yield f"it takes {alone} repeats {lone_change}"
    pairs = ratios.repeats_needed(by_signs=True)
    if any(times.paired and len(times.a) < pairs for times in tested):
        yield f"with {pairs} pairs or more, a drift in the machine's speed would widen no interval"


class Difference(NamedTuple):
    what: str
    a: list[str]
    b: list[str]


def differences(matches: list[Match]) -> list[Difference]:
    """Each fact that differs at some point, with its values at those points."""
    found: dict[str, tuple[set[str], set[str]]] = {}
    for match in matches:
        if not (match.a.good and match.b.good):
            continue
        a, b = _facts(match.a), _facts(match.b)
        for what in a | b:
            ours, theirs = a.get(what, _absent(what, a)), b.get(what, _absent(what, b))
            if ours != theirs:
                both = found.setdefault(what, (set(), set()))
                both[0].update(ours)
                both[1].update(theirs)
    return [Difference(what, sorted(a), sorted(b)) for what, (a, b) in found.items()]


def _absent(what: str, facts: dict[str, set[str]]) -> set[str]:
    if not what.startswith("$"):
        return {"none"}
    # The tables that have no checksum have no environment either.
    return {UNKNOWN if facts["program checksum"] == {UNKNOWN} else "not set"}


def _facts(point: Point) -> dict[str, set[str]]:
    facts: dict[str, set[str]] = {}
    for run in point.good:
        for what, value in _of_run(point.study, run):
            facts.setdefault(what, set()).add(" ".join(str(value or UNKNOWN).split()))
    return facts | {what: {value} for what, value in point.settings.items() if what not in WORKLOAD}


def _of_run(study: AnyStudy, run: AnyRun) -> Iterator[tuple[str, object]]:
    yield "hardware", "simulated" if run.series.simulated else "real"
    for what, value in vars(run.machine).items():
        if what != "environment":
            yield "program checksum" if what == "build" else what, value
    for word in _words(run.machine.environment):
        name, _, value = word.partition("=")
        yield f"${name}", value or "empty"
    yield "usable cores", run.cores
    yield from study.choices(run.result).items()


def _words(environment: str) -> list[str]:
    try:
        return shlex.split(environment)
    except ValueError:  # an editor has lost a quote
        return environment.split()
