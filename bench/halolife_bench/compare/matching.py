"""Which point of A goes with which of B, and which of their runs are pairs."""

import collections
import itertools
from collections.abc import Hashable
from dataclasses import dataclass

from halolife_bench.compare import ratios
from halolife_bench.compare.ratios import Times
from halolife_bench.compare.sides import WORKLOAD, Point, Side, values_of
from halolife_bench.errors import BenchError
from halolife_bench.records import AnyRun


@dataclass(frozen=True)
class Match:
    name: str
    a: Point
    b: Point
    times: Times


@dataclass(frozen=True)
class Matching:
    matches: list[Match]
    only_a: list[str]
    only_b: list[str]


def match(a: Side, b: Side) -> Matching:
    found = Matching([], [], [])
    for study in dict.fromkeys(point.study for point in a.points + b.points):
        ours, theirs = ([p for p in side.points if p.study == study] for side in (a, b))
        # A setting with one value in A and another in B is what the user wants compared.
        telling = _varying(ours) | _varying(theirs) | (set(study.place_settings) - {a.chosen_by})
        left, right = _by_key(ours, telling), _by_key(theirs, telling)
        shown = _varying(ours + theirs) & (telling | WORKLOAD) | {study.workers_setting}
        for key, name in _names(left | right, shown - {a.chosen_by}).items():
            if key in left and key in right:
                times = _times(left[key], right[key])
                found.matches.append(Match(name, left[key], right[key], times))
            else:
                (found.only_a if key in left else found.only_b).append(name)
    if not found.matches:
        if {p.study.runs_command for p in a.points}.isdisjoint(
            p.study.runs_command for p in b.points
        ):
            raise BenchError("one side ran halolife's own study, and the other a --command")
        raise BenchError(
            f"no point is on both sides: A has {found.only_a[0]}, and B has {found.only_b[0]}"
        )
    return found


def some(names: list[str], total: int) -> str:
    """Counts these points for a sentence, and names the first."""
    return f"{len(names)} of {total} points ({names[0]}{'; ...' if names[1:] else ''})"


def _varying(points: list[Point]) -> set[str]:
    return {setting for setting, values in values_of(points).items() if len(values) > 1}


def _names(points: dict[Hashable, Point], shown: set[str]) -> dict[Hashable, str]:
    """Where two curves of a study cross, each has its own point, whose name says the curve."""
    names = {key: _name(point, shown) for key, point in points.items()}
    uses = collections.Counter(names.values())
    curves = {key: point.runs[0].point.varied.replace("_", " ") for key, point in points.items()}
    return {key: name + f" ({curves[key]} curve)" * (uses[name] > 1) for key, name in names.items()}


def _name(point: Point, shown: set[str]) -> str:
    settings = [f"{name} {value}" for name, value in point.settings.items() if name in shown]
    return f"{point.study.name}: {', '.join(settings)}" if settings else point.study.name


def _by_key(points: list[Point], telling: set[str]) -> dict[Hashable, Point]:
    found: dict[Hashable, Point] = {}
    for point in points:
        where = point.runs[0].point
        settings = [(name, point.settings.get(name)) for name in sorted(telling - WORKLOAD)]
        other = found.setdefault((where.varied, where.workload, *settings), point)
        if other is not point:
            raise BenchError(
                f"{other.table} and {point.table} have the same point: compare one table at a time"
            )
        if len({run.repeat for run in point.runs}) < len(point.runs):
            raise BenchError(f"{point.table}: a point has the same repeat twice")
        if len(point.runs) > ratios.MOST_REPEATS:
            raise BenchError(
                f"{point.table}: a point has more than the limit of {ratios.MOST_REPEATS} repeats"
            )
    return found


def _times(a: Point, b: Point) -> Times:
    a_exact, b_exact = _exact(a), _exact(b)
    if not (a_exact or b_exact) and (pairs := _pairs(a, b)):
        return Times([_seconds(x) for x, _ in pairs], [_seconds(y) for _, y in pairs], paired=True)
    return Times(
        [_seconds(run) for run in (a.good[:1] if a_exact else a.good)],
        [_seconds(run) for run in (b.good[:1] if b_exact else b.good)],
        a_exact=a_exact,
        b_exact=b_exact,
    )


def _exact(point: Point) -> bool:
    steady = point.modelled and not point.runs[0].point.jitter
    return steady and len(set(map(_seconds, point.good))) == 1


def _pairs(a: Point, b: Point) -> list[tuple[AnyRun, AnyRun]]:
    """Runs are pairs only if A and B took turns. A variant that was added later did not."""
    if not a.table.samefile(b.table) or a.settings == b.settings or not a.runs[0].series.launcher:
        return []
    theirs = {run.repeat: run for run in b.good}
    ours = sorted(a.good, key=lambda run: run.repeat)
    pairs = [(run, theirs[run.repeat]) for run in ours if run.repeat in theirs]
    starts = [sorted(run.started for run in pair) for pair in pairs]
    return pairs if all(x[1] <= y[0] for x, y in itertools.pairwise(starts)) else []


def _seconds(run: AnyRun) -> float:
    assert run.result
    return float(run.result.seconds)
