"""A screen: stage after stage on all nodes, until every core has a verdict or the time is up."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from halolife_bench.content import counted, grouped
from halolife_bench.errors import BenchError, notify
from halolife_bench.screen import slowdowns
from halolife_bench.screen.node import Core
from halolife_bench.screen.slowdowns import Slowdown

MOST_STAGES = 8
STAGES_FOR_SLOW = 2  # so that a few seconds of a daemon's work don't condemn a node

# Measures the nodes for so many seconds. Returns the cores, and the cause for each silent node.
Stage = Callable[[float], tuple[list[Core], dict[str, str]]]


@dataclass(frozen=True)
class Finding:
    core: Core
    verdict: str  # fine, slow, undecided, alone if it has no like, or the core's fault
    slowdown: Slowdown | None = None

    @property
    def bad(self) -> bool:
        return self.verdict == "slow" or bool(self.core.fault)


@dataclass(frozen=True)
class Screen:
    findings: list[Finding]
    silent: dict[str, str]  # the nodes that gave no answer, and why
    limit: float
    seconds: float

    @property
    def excluded(self) -> list[str]:
        return sorted({*self.silent, *(each.core.node for each in self.findings if each.bad)})


def run(stage: Stage, limit: float, most_seconds: float) -> Screen:
    began, longest = time.monotonic(), 0.0
    cores: dict[tuple[str, int], Core] = {}
    silent: dict[str, str] = {}
    for number in range(1, MOST_STAGES + 1):
        before = time.monotonic()
        try:
            measured, lost = stage(most_seconds / MOST_STAGES)
        except BenchError as error:
            if not cores:
                raise
            notify(f"the screen ends early: {error}")
            break
        if not cores:
            _check_program(measured)
            cores = {(core.node, core.cpu): core for core in measured}
        else:
            _extend(cores, measured)
        silent |= lost
        cores = {place: core for place, core in sorted(cores.items()) if core.node not in silent}
        findings = judge(list(cores.values()), limit)
        wanted = ["undecided", "slow"] if number < STAGES_FOR_SLOW else ["undecided"]
        unsure = sum(finding.verdict in wanted for finding in findings)
        now = time.monotonic()
        longest = max(longest, now - before)
        if not unsure or now - began + longest > most_seconds:
            break
        notify(f"after {now - began:.0f} s, not yet sure of {counted(unsure, 'core')}")
    return Screen(findings, silent, limit, time.monotonic() - began)


def _check_program(cores: list[Core]) -> None:
    """A broken installation fails on every core, and a wrong program with one digest."""
    digests = {core.detail for core in cores if core.fault == "wrong"}
    if not any(core.seconds for core in cores) and len(digests) < 2:
        cause = f"{cores[0].fault}: {cores[0].detail}"
        raise BenchError(f"no core ran the board right, so suspect halolife itself ({cause})")


def _extend(cores: dict[tuple[str, int], Core], measured: list[Core]) -> None:
    """A core keeps its first fault."""
    latest = {(core.node, core.cpu): core for core in measured}
    for place, core in cores.items():
        if core.fault:
            continue
        if new := latest.get(place):
            core.seconds += new.seconds
            core.fault, core.detail = new.fault, new.detail
        else:
            core.fault, core.detail = "hung", "it was missing from a later stage"


def judge(cores: list[Core], limit: float) -> list[Finding]:
    """Compares each core with its like on all nodes, so that a whole slow node shows too."""
    found = {}
    for like in grouped((core for core in cores if not core.fault), lambda c: c.kind).values():
        if len(like) > 1:
            each = slowdowns.of_like_cores([c.seconds for c in like], len(cores) * MOST_STAGES)
            for core, slowdown in zip(like, each, strict=True):
                found[core.node, core.cpu] = Finding(core, slowdown.verdict(limit), slowdown)
    return [found.get((c.node, c.cpu)) or Finding(c, c.fault or "alone") for c in cores]
