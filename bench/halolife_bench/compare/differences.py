"""What else sets the sides apart: the machine, the build, the environment and what really ran."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from halolife_bench.compare.matching import Match
from halolife_bench.compare.sides import WORKLOAD, Point
from halolife_bench.records import AnyRun, LifeResult

UNKNOWN = "not recorded"


class Difference(NamedTuple):
    what: str
    a: list[str]
    b: list[str]


def find(matches: list[Match]) -> list[Difference]:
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
        for what, value in _of_run(run):
            facts.setdefault(what, set()).add(" ".join(str(value or UNKNOWN).split()))
    return facts | {what: {value} for what, value in point.settings.items() if what not in WORKLOAD}


def _of_run(run: AnyRun) -> Iterator[tuple[str, object]]:
    yield "hardware", "simulated" if run.series.simulated else "real"
    for what, value in vars(run.machine).items():
        if what != "environment":
            yield "program checksum" if what == "build" else what, value
    for word in _words(run.machine.environment):
        name, _, value = word.partition("=")
        yield f"${name}", value or "empty"
    yield "usable cores", run.cores
    if isinstance(run.result, LifeResult):
        for what in ("kernel", "halo_depth", "max_delay", "nodes"):
            yield f"{what.replace('_', ' ')} used", getattr(run.result, what)
        if run.result.devices:
            yield "device", run.result.device
            yield "devices used", run.result.devices


def _words(environment: str) -> list[str]:
    try:
        return shlex.split(environment)
    except ValueError:  # an editor has lost a quote
        return environment.split()
