"""POP's factors of efficiency at each point of a curve, and the serial fraction."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from halolife_bench.records import LifePoint, LifeResult
from halolife_bench.scaling.efficiency import Curve, Scaling


class Factors(NamedTuple):
    load_balance: float
    communication: float
    useful_work: float
    core_speed: float

    @property
    def product(self) -> float:
        return math.prod(self)

    def over(self, base: "Factors") -> "Factors":
        return Factors(*(ours / theirs for ours, theirs in zip(self, base, strict=True)))


def middle(repeats: Sequence[LifeResult]) -> list[LifeResult]:
    """The one or two runs that make the median time. Medians of each factor wouldn't multiply."""
    ordered = sorted(repeats, key=lambda result: result.seconds)
    return ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1]


def of_point(point: LifePoint, repeats: Sequence[LifeResult]) -> Factors | None:
    """Their product is the rate of a worker. So useful work exceeds 1 where cells were skipped."""
    needed = point.rows * point.cols * point.generations
    runs = []
    for run in middle(repeats):
        if not (run.load_balance and run.communication and run.useful_work and run.computed_share):
            return None
        longest = run.communication * run.evolve_s
        computed = needed * run.computed_share / run.useful_work
        runs.append((run.load_balance * longest, longest, run.evolve_s, computed))
    mean, longest, elapsed, computed = map(statistics.fmean, zip(*runs, strict=True))
    speed = computed / point.workers / mean
    return Factors(mean / longest, longest / elapsed, needed / computed, speed)


def of_curve(curve: Curve) -> list[Factors]:
    """For each point, as shares of the baseline's. It is empty unless all points have them."""
    timed = curve.sweep.timed()
    found = [of_point(p, timed[p]) if isinstance(p, LifePoint) else None for p in curve.points]
    known = [factors for factors in found if factors]
    if len(known) < len(found):
        return []
    return [factors.over(known[curve.times.index(curve.base)]) for factors in known]


def serial_fractions(curve: Scaling) -> list[float | None]:
    """The share of the work that Amdahl's law needs to be serial, to give each point's speed-up.

    From a baseline of one worker, this is Karp and Flatt's metric. It is None up to the baseline,
    and where no share from 0 to 1 would do.
    """
    base = curve.base.x
    found: list[float | None] = []
    for point in curve.speed_ups():
        lost = 1 / base - point.median / point.x
        at_most = point.median * (1 - 1 / point.x) - (1 - 1 / base)
        fits = point.x > base and -1e-9 < lost <= at_most
        found.append(max(lost, 0) / at_most if fits else None)
    return found
