"""The sentence that names a curve's largest loss, and what to try."""

import statistics
from collections.abc import Callable

from halolife_bench.content import counted
from halolife_bench.presentation import busy
from halolife_bench.records import LifePoint, LifeResult
from halolife_bench.scaling import factors
from halolife_bench.scaling.efficiency import UNFIT, Curve

NO_LOSS = 0.98  # an efficiency that needs no explanation
SLOW_WORKER = 0.85  # of the median worker's speed
DEEPEST_HALO = 1024  # that halolife takes
THIN = 0.15  # a strip whose edges take this share of its computing
GROWING = 1.5  # a serial fraction that has grown by this factor is overhead


def sentence(curve: Curve) -> str:
    """It is about the largest point that can be trusted."""
    beyond = curve.beyond_baseline()
    if not beyond:
        return f"No cause can be named: {busy.BUSY if curve.busy() else UNFIT}."
    index = beyond[-1]
    efficiency = curve.efficiencies()[index].median
    largest = " the largest point that can be judged," * (index < len(curve.points) - 1)
    where = f"On {curve.size(curve.times[index].x)},{largest} the efficiency is {efficiency:.0%}"
    if efficiency >= NO_LOSS:
        return f"{where}, so there is next to nothing to gain."
    if not isinstance(point := curve.points[index], LifePoint):
        return f"{where}{_by_serial_fraction(curve, beyond)}."
    if not (of_points := factors.of_curve(curve)):
        return f"{where}, but the cause is unknown, as some runs lack POP's factors."
    share, name = min(zip(of_points[index], factors.Factors._fields, strict=True))
    advice = _ADVICE[name](point, factors.middle(curve.sweep.timed()[point])[-1])
    if point.rows < point.workers:
        advice = "some workers have no rows, so try fewer workers or a taller board"
    return f"{where}, and the largest loss is {heading(curve, name)}, at {share:.0%}: {advice}."


def heading(curve: Curve, factor: str) -> str:
    return factor.replace("_", " ").replace("core", curve.unit)


def _by_serial_fraction(curve: Curve, beyond: list[int]) -> str:
    """Karp and Flatt's reading, which needs nothing but times."""
    of_points = factors.serial_fractions(curve)
    *earlier, last = (of_points[index] for index in beyond)
    overhead = "look for what grows with the workers, such as communication or imbalance"
    if last is None:
        return f", which no serial part can explain: {overhead}"
    if not earlier:
        return f", as if {last:.1%} of the work were serial: run more points to tell the cause"
    usual = statistics.median(fraction or 0 for fraction in earlier[: (len(earlier) + 1) // 2])
    if last > GROWING * usual:
        return f", and the serial fraction grows from {usual:.1%} to {last:.1%}: {overhead}"
    return (
        f", and the serial fraction, {last:.1%}, doesn't grow: "
        "look for work that one worker does alone or that all repeat, such as start-up and output"
    )


def _rows(point: LifePoint) -> str:
    return counted(max(point.rows // point.workers, 1), "row")


def _slow_rank(point: LifePoint, run: LifeResult) -> str:
    if not run.slowest_speed or run.slowest_speed >= SLOW_WORKER:
        return ""
    look = "check its GPU" if point.on_gpus else "look for slow cores with halolife-bench screen"
    speed = f"{run.slowest_speed:.0%} of the others' speed"
    return f"rank {run.slowest_rank} computed at {speed}, so {look}"


def _load_balance(point: LifePoint, run: LifeResult) -> str:
    if point.asked_balance == "off":
        remedy = "--balance on"
    else:
        remedy = "a longer run, which gives the balance time to move rows"
    if slow := _slow_rank(point, run):
        return f"{slow}, or try {remedy}"
    return f"the workers had unequal work, so try {remedy}"


def _communication(point: LifePoint, run: LifeResult) -> str:
    lost = (1 - (run.communication or 1)) * run.evolve_s
    if (run.balance_s or 0) > lost / 2:
        return "the time went into moving rows, so try a longer run, or --balance off"
    if run.clock_wait_s > run.halo_wait_s:
        return f"the workers waited for the clock, so try a --max-delay above {run.max_delay}"
    can_deepen = run.halo_depth < min(point.rows // point.workers, DEEPEST_HALO)
    deeper = f"a --halo-depth above {run.halo_depth}, " * can_deepen
    return f"the workers waited for halos, so try {deeper}a larger board or a faster network"


def _useful_work(point: LifePoint, run: LifeResult) -> str:
    if (run.computed_share or 1) < 1 or run.halo_depth == 1:
        smaller = "a smaller --halo-depth" if run.halo_depth > 1 else "a larger board"
        return f"more was computed twice or less was skipped, so try {smaller}"
    return (
        f"a worker with {_rows(point)} also computes halos of depth {run.halo_depth}, "
        "so try a smaller --halo-depth or a larger board"
    )


def _core_speed(point: LifePoint, run: LifeResult) -> str:
    if slow := _slow_rank(point, run):
        balance = ", or try --balance on" * (point.asked_balance == "off")
        return f"{slow}{balance}"
    if run.edges_s > THIN * (run.interior_s + run.edges_s):
        return (
            f"a worker with {_rows(point)} spends much of its time on edges, so try a larger board"
        )
    return (
        "the workers computed more slowly, as when they share memory, caches or power, "
        "so try fewer on each node, or look with halolife-bench profile"
    )


_ADVICE: dict[str, Callable[[LifePoint, LifeResult], str]] = {
    "load_balance": _load_balance,
    "communication": _communication,
    "useful_work": _useful_work,
    "core_speed": _core_speed,
}
