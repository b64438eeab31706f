"""The ratio of two sets of times, and how sure it is.

Times are few, skewed and have outliers, so nothing here assumes a distribution. An interval is
the range of the sorted ratios after trimming both ends, and a rank test says how many to trim.
"""

import functools
import itertools
import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

RISK = 0.05  # that an interval misses the true ratio, and that equal sides are called different
MOST_REPEATS = 1000  # of a point: each time of B is divided by each of A
MOST_COUNTED = 30  # with more repeats on both sides, the normal approximation is used


class Interval(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Times:
    """The repeats of one point. Ratios are B over A."""

    a: Sequence[float]
    b: Sequence[float]
    paired: bool = False  # a[i] and b[i] ran in the same pass of one sweep
    a_exact: bool = False  # then it has one time, which any repeat would give again
    b_exact: bool = False

    @property
    def exact(self) -> bool:
        return self.a_exact and self.b_exact

    @functools.cached_property
    def ratio(self) -> float | None:
        """The median ratio. Swapping the sides inverts it, with an even count too."""
        if not (ratios := self._ratios):
            return None
        low, high = statistics.median_low(ratios), statistics.median_high(ratios)
        return low * math.sqrt(high / low)

    @property
    def extremes(self) -> Interval | None:
        return _trimmed(self._ratios, 0) if self._ratios else None

    def interval(self, risk: float = RISK) -> Interval | None:
        """The confidence interval, or None if the repeats are too few for so small a risk."""
        if self.ratio is None:
            return None
        if self.exact:
            return Interval(self.ratio, self.ratio)
        if self.a_exact or self.b_exact:
            return _trimmed(self._of_all, _sign_trim(len(self._of_all), risk))
        if self.paired and (found := _trimmed(self._ratios, _sign_trim(len(self.a), risk))):
            return found
        # The rank-sum test needs fewer repeats. On paired runs, its interval is only too wide.
        found = _trimmed(self._of_all, _rank_sum_trim(len(self.a), len(self.b), risk))
        return found and Interval(min(found.low, self.ratio), max(found.high, self.ratio))

    @functools.cached_property
    def _ratios(self) -> list[float]:
        if not self.paired:
            return self._of_all
        return sorted(b / a for a, b in zip(self.a, self.b, strict=True))

    @functools.cached_property
    def _of_all(self) -> list[float]:
        return sorted(b / a for a in self.a for b in self.b)


def beyond_chance(points: Iterable[Times], shows: Callable[[Interval], bool]) -> set[Times]:
    """The points whose intervals satisfy `shows`, allowing for how many points were tested.

    This is Benjamini and Hochberg's rule: if k of m points are to count, each must show it at k/m
    of the risk. So where nothing has changed, the risk that any point counts is still RISK.
    """

    def showing(candidates: Iterable[Times], risk: float) -> set[Times]:
        return {times for times in candidates if (found := times.interval(risk)) and shows(found)}

    points = list(points)
    tested = by_chance(points)
    left, count = showing(tested, RISK), len(tested)
    while 0 < len(left) < count:
        count = len(left)
        left = showing(left, RISK * count / len(tested))
    return left | showing((times for times in points if times.exact), RISK)


def by_chance(points: Iterable[Times]) -> list[Times]:
    """The points that could raise a false alarm."""
    return [times for times in points if not times.exact and times.interval()]


def repeats_needed(points: int = 1, by_signs: bool = False) -> int:
    """The fewest repeats with which a change at one of this many points can be significant.

    The sign test, for pairs or against an exact time, takes more.
    """
    risk = RISK / points
    trims = (
        (n, _sign_trim(n, risk) if by_signs else _rank_sum_trim(n, n, risk))
        for n in itertools.count(1)
    )
    return next(n for n, trim in trims if trim >= 0)


def _trimmed(ratios: list[float], trim: int) -> Interval | None:
    return Interval(ratios[trim], ratios[-1 - trim]) if trim >= 0 else None


@functools.cache
def _sign_trim(n: int, risk: float) -> int:
    """The sign test: each of n ratios is as likely above the true median as below."""
    return _tail([math.comb(n, k) for k in range(n + 1)], risk)


@functools.cache
def _rank_sum_trim(n: int, m: int, risk: float) -> int:
    """Mann and Whitney's test: at the true ratio, all orders of the n + m times are as likely."""
    n, m = sorted((n, m))
    if n > MOST_COUNTED:
        count = statistics.NormalDist(n * m / 2, math.sqrt(n * m * (n + m + 1) / 12))
        return math.floor(count.inv_cdf(risk / 2) - 0.5)
    return _tail(_orders(n, m), risk)


@functools.cache
def _orders(n: int, m: int) -> list[int]:
    """How many orders put k of the n m ratios below the true one.

    They are the coefficients of the product of (1 - x^(m+i)) / (1 - x^i), for i from 1 to n.
    """
    ways = [1] + [0] * (n * m)
    for i in range(1, n + 1):
        for k in range(n * m, m + i - 1, -1):
            ways[k] -= ways[k - m - i]
        for k in range(i, n * m + 1):
            ways[k] += ways[k - i]
    return ways


def _tail(ways: list[int], risk: float) -> int:
    """The largest k for which "k or fewer" has at most half the risk, or -1."""
    total = sum(ways)
    return sum(so_far / total <= risk / 2 for so_far in itertools.accumulate(ways)) - 1
