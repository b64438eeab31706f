"""Finds the points at which other programs took the cores, whose times decide nothing."""

import statistics
from collections.abc import Iterable, Sequence
from typing import Any

from halolife_bench.content import Outcome, Verdict, counted, grouped, listed
from halolife_bench.records import AnyRun, LifePoint, Result
from halolife_bench.study import AnySweep

BUSY = "other programs took the cores"
LEAST_SHARE = 0.9  # as in halolife's own summary


def cpu_share(repeats: Iterable[Result]) -> float | None:
    """It is the median, as the time is: one disturbed repeat spoils no point."""
    known = [result.cpu_share for result in repeats if result.cpu_share is not None]
    return statistics.median(known) if known else None


def points(runs: Iterable[AnyRun]) -> set[Any]:
    timed = (run for run in runs if run.repeat and run.result)
    return {point for point, its in grouped(timed, lambda run: run.point).items() if _is_busy(its)}


def _is_busy(repeats: Sequence[AnyRun]) -> bool:
    """Workers also lack a CPU where they are too many, or where a study holds them up itself."""
    point = repeats[0].point
    if (isinstance(point, LifePoint) and point.noise) or any(r.oversubscribed for r in repeats):
        return False
    share = cpu_share(run.result for run in repeats if run.result)
    mostly_short = 2 * sum(run.too_short for run in repeats) > len(repeats)
    return share is not None and share < LEAST_SHARE and not mostly_short


def of(sweep: AnySweep) -> set[Any]:
    """Points that ran alike share their repeats, and so are judged together."""
    return sweep.with_alike(points(sweep.pooled_runs))


def unless_busy(verdict: Verdict, sweeps: Sequence[AnySweep]) -> Verdict:
    """Makes a verdict on the times of these sweeps undecided, if some can't be trusted."""
    where = [
        f"{counted(len(found), 'point')} of {sweep.path.name}"
        for sweep in sweeps
        if (found := of(sweep))
    ]
    if not where:
        return verdict
    evidence = f"{BUSY.capitalize()} at {listed(where)}. {verdict.evidence}"
    return Verdict(verdict.claim, Outcome.UNDECIDED, evidence)
