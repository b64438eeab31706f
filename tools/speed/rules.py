"""The rows on compiled rules, for each vector kernel that the CPU has."""

import base64
import functools
import random
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from halolife_bench import program
from halolife_bench.profile import roofs
from speed import golly, plane
from speed.meters import HEADLINE, RATE, Meters
from speed.outcome import Case, Row, Unit, Worst

# The operations for a vector that each ceiling counts, whatever circuit runs, and the target share.
CEILINGS = {"avx2": (17, 0.78), "avx512": (8, 0.85)}
RANDOM_RULES = 50
ALTERNATING = "B013468/S023"  # with B0, so it needs two circuits
COMPILED = Unit("rules/s", 1)
TORUS = ("--boundary", "torus")  # which rules with B0 need

Run = dict[str, Any]  # halolife's result
Screen = Callable[[], list[Run]]  # one run of each rule of a family


def random_rules(count: int) -> list[str]:
    """Life-like, without B0, and the same every time."""
    pick = random.Random(1)

    def digits(first: int) -> str:
        return "".join(str(n) for n in range(first, 9) if pick.random() < 0.5)

    return [f"B{digits(1)}/S{digits(0)}" for _ in range(count)]


def hardest_rule() -> str:
    """A random table with B0, which needs two circuits for rows and two for tiles."""
    table = random.Random(1).getrandbits(512) & ~1 | 1 << 511
    return "MAP" + base64.b64encode(table.to_bytes(64, "big")).decode().rstrip("=")


def _most(m: Meters) -> int | None:
    """The rules that are taken of each family, or None for all."""
    return 2 if m.quick else None


def _accepted(m: Meters, rules: list[str]) -> list[str]:
    """Those that halolife takes, in its own spelling, and each only once."""
    names: set[str] = set()
    for rule in rules:
        if len(names) == _most(m):
            break
        try:
            names.add(m.run((1, 1, 1), "--rule", rule, *TORUS, "--dry-run")["rule"])
        except program.CommandError as error:
            if not str(error).startswith("exit 2:"):
                raise
    if not names:
        raise program.CommandError("no pattern has a rule that halolife takes")
    return sorted(names)


def _screen(m: Meters, kernel: str, rules: Callable[[], list[str]]) -> Screen:
    return functools.cache(
        lambda: [m.run(HEADLINE, "--kernel", kernel, "--rule", rule, *TORUS) for rule in rules()]
    )


def _suspects(m: Meters, screen: Screen, cost: Callable[[Run], float]) -> list[str]:
    """The rules that cost most in their one run. As that is noisy, also the largest circuits."""
    orders = [cost, lambda run: run["circuit"]["operations"]]
    worst = [run for key in orders for run in sorted(screen(), key=key)[-2:]]
    return sorted({run["rule"] for run in worst})[: 1 if m.quick else None]


def _slowest(m: Meters, screen: Screen) -> list[str]:
    return _suspects(m, screen, lambda run: -run[RATE])


def _life_like(m: Meters, kernel: str, screen: Screen) -> Worst:
    def case(rule: str) -> Case:
        meter, conway = (
            m.life(HEADLINE, "--kernel", kernel, "--rule", r) for r in (rule, "B3/S23")
        )
        return Case(rule, meter, "Conway", conway, 0.65)

    name = f"{kernel}, the slowest of {RANDOM_RULES} random Life-like rules"
    return Worst(name, lambda: [*map(case, _slowest(m, screen))])


def _beside_quicklife(m: Meters, kernel: str, name: str, rule: str, target: float) -> Case:
    """QuickLife skips what has settled, so halolife does too."""
    ours = m.life(HEADLINE, "--kernel", kernel, "--rule", rule, *TORUS, "--skip", "on")
    return Case(name, ours, "QuickLife", golly.quicklife(m, rule), target)


def _of_golly(m: Meters, kernel: str, screen: Screen) -> Worst:
    return Worst(
        f"{kernel}, the slowest rule of Golly's patterns",
        lambda: [_beside_quicklife(m, kernel, rule, rule, 2) for rule in _slowest(m, screen)],
    )


def _compiling(
    m: Meters, kernel: str, family: str, screen: Screen, extra: str, limit: float
) -> Worst:
    def seconds(run: Run) -> float:
        return float(run["seconds"]["compile"])

    def case(rule: str) -> Case:
        def meter() -> float:
            return 1 / seconds(m.run(HEADLINE, "--kernel", kernel, "--rule", rule, *TORUS))

        return Case(rule, meter, f"one in {limit * 1000:g} ms", lambda: 1 / limit, 1, COMPILED)

    name = f"{kernel}, the slowest to compile of {family}"
    return Worst(name, lambda: [*map(case, [*_suspects(m, screen, seconds), extra])])


def _conway(m: Meters, kernel: str) -> Case:
    operations, target = CEILINGS[kernel]
    ceiling = functools.partial(roofs.ceiling, kernel, operations)
    meter = m.life(HEADLINE, "--kernel", kernel)
    return Case(f"{kernel}, Conway", meter, "ceiling", ceiling, target)


def cases(m: Meters, collection: Path, plane_peers: list[str]) -> list[Row]:
    in_collection = functools.cache(lambda: _accepted(m, golly.rules_in(collection)))
    rows: list[Row] = []
    for kernel in sorted(set(m.kernels) - {"portable", "reference"}) or ["portable"]:
        life_like = _screen(m, kernel, lambda: random_rules(RANDOM_RULES)[: _most(m)])
        of_golly = _screen(m, kernel, in_collection)
        if kernel in CEILINGS:
            rows.append(_conway(m, kernel))
        rows.append(_life_like(m, kernel, life_like))
        if shutil.which("bgolly"):
            for rule in ("B3/S2-i34q", "B2-a/S12"):
                rows.append(_beside_quicklife(m, kernel, f"{kernel}, {rule}", rule, 5))
            if collection.is_dir():
                rows.append(_of_golly(m, kernel, of_golly))
        rows += plane.cases(m, kernel, plane_peers)
        rows.append(_compiling(m, kernel, "the Life-like rules", life_like, ALTERNATING, 0.03))
        if collection.is_dir():
            rows.append(_compiling(m, kernel, "all rules", of_golly, hardest_rule(), 0.5))
    return rows
