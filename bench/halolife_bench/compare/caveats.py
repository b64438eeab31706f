"""What a reader should know before trusting a comparison's figures."""

from collections.abc import Iterator

from halolife_bench.compare import ratios
from halolife_bench.compare.matching import Match, some
from halolife_bench.compare.ratios import Times
from halolife_bench.records import WELL_TIMED_SECONDS

FLAGS = {
    "too_short": f"ran for under {WELL_TIMED_SECONDS} s, too short to time well",
    "oversubscribed": "had more workers than cores or GPUs",
}


def find(matches: list[Match], chosen_by: str) -> Iterator[str]:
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
