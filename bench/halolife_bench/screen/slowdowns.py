"""How much longer each core takes than its like, and how sure that is.

The measure is the mean time, since a median would miss a core that is held up now and then. Noise
lasts longer than a round, so consecutive rounds are averaged into BATCHES batches, whose ratios to
the baseline get Student's interval. The risk is divided among the cores and the stages.
"""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RISK = 0.01  # that any interval of a whole screen misses its core's true slowdown
BATCHES = 12


class Slowdown(NamedTuple):
    """0.1 is 10% more time than the baseline."""

    estimate: float
    low: float
    high: float

    def verdict(self, limit: float) -> str:
        """Half the limit separates a sound core from one at the limit, with a margin for both."""
        if self.low > limit / 2:
            return "slow"
        return "fine" if self.high < limit else "undecided"


def of_like_cores(seconds: Sequence[Sequence[float]], intervals: int) -> list[Slowdown]:
    """`seconds` has a row for each of two or more cores, with a multiple of BATCHES rounds.

    `intervals` is how many share the risk.
    """
    logs = np.log(np.reshape(seconds, (len(seconds), BATCHES, -1)).mean(axis=2))
    excess = logs - _baseline(logs)
    mean, error = excess.mean(axis=1), excess.std(axis=1, ddof=1) / math.sqrt(BATCHES)
    margin = student(RISK / intervals / 2, BATCHES - 1) * error
    found = np.expm1([mean, mean - margin, mean + margin])
    return [Slowdown(*row) for row in found.T.tolist()]


def _baseline(logs: NDArray[np.float64]) -> NDArray[np.float64]:
    """The median of the faster half, so that a slow socket or node doesn't set the standard.

    The other batches choose that half, or it would be the lucky one. Of two cores, each is the
    other's baseline.
    """
    if len(logs) == 2:
        return logs[::-1]
    faster = np.argsort(logs.sum(axis=1, keepdims=True) - logs, axis=0)[: math.ceil(len(logs) / 2)]
    return np.asarray(np.median(np.take_along_axis(logs, faster, axis=0), axis=0))


def student(tail: float, degrees: int) -> float:
    """The t that is exceeded with this chance, by Wallace's approximation."""
    z = -statistics.NormalDist().inv_cdf(tail) * (8 * degrees + 3) / (8 * degrees + 1)
    return math.sqrt(degrees * math.expm1(z * z / degrees))
