"""Finds the points at which other programs took the cores, whose times decide nothing."""

import statistics
from collections.abc import Iterable, Sequence
from typing import Any

from halolife_bench.content import Outcome, Verdict, counted, grouped, listed
from halolife_bench.presentation import names
from halolife_bench.records import AnyRun, LifePoint, Result
from halolife_bench.study import AnySweep

BUSY = "other programs took the cores"
LEAST_SHARE = 0.9  # as in halolife's own summary


def cpu_share(repeats: Iterable[Result]) -> float | None:
    """It is the median, as the time is: one disturbed repeat spoils no point."""
    known = [result.cpu_share for result in repeats if result.cpu_share is not None]
    return statistics.median(known) if known else None


def points(runs: Iterable[AnyRun]) -> set[Any]:
    """Workers also lack a CPU where they are too many, or where a study holds them up itself."""
    quiet = [run for run in runs if not (isinstance(run.point, LifePoint) and run.point.noise)]
    telling = [run for run in quiet if run.repeat and not (run.oversubscribed or run.too_short)]
    shares = {
        point: cpu_share(run.result for run in repeats if run.result)
        for point, repeats in grouped(telling, lambda run: run.point).items()
    }
    return {point for point, share in shares.items() if share is not None and share < LEAST_SHARE}


def unless_busy(verdict: Verdict, sweeps: Sequence[AnySweep]) -> Verdict:
    """Makes a verdict on the times of these sweeps undecided, if some can't be trusted."""
    where = [
        f"{counted(len(found), 'point')} of {sweep.path.name}"
        for sweep in sweeps
        if (found := points(sweep.runs))
    ]
    if not where:
        return verdict
    evidence = f"{names.capital(BUSY)} at {listed(where)}. {verdict.evidence}"
    return Verdict(verdict.claim, Outcome.UNDECIDED, evidence)
