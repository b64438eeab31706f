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
    # The baseline is the median of the faster half, so that a slow socket or node doesn't set it.
    faster = logs[np.argsort(logs.mean(axis=1))[: math.ceil(len(logs) / 2)]]
    excess = logs - (logs[::-1] if len(logs) == 2 else np.median(faster, axis=0))
    mean, error = excess.mean(axis=1), excess.std(axis=1, ddof=1) / math.sqrt(BATCHES)
    margin = student(RISK / intervals / 2, BATCHES - 1) * error
    found = np.expm1([mean, mean - margin, mean + margin])
    return [Slowdown(*row) for row in found.T.tolist()]


def student(tail: float, degrees: int) -> float:
    """The t that is exceeded with this chance, by Wallace's approximation."""
    z = -statistics.NormalDist().inv_cdf(tail) * (8 * degrees + 3) / (8 * degrees + 1)
    return math.sqrt(degrees * math.expm1(z * z / degrees))
