"""Estimates how long a run of Life takes, for --dry-run."""

import functools
from typing import NamedTuple

from halolife_bench import program
from halolife_bench.records import DEVICE_KERNEL, LifePoint, LifeRun
from halolife_bench.settings import Settings

PROBE_SIDE, PROBE_GENERATIONS = 4096, 64
# A login node has no GPU to try, and a short run would mostly time its start.
GPU_UPDATES_PER_SECOND = 2e12


class Pace(NamedTuple):
    """The seconds that one worker takes."""

    update: float  # for each cell update
    cell: float  # for each cell outside the generations, such as for filling the board
    basis: str


def estimate(settings: Settings, runs: list[LifeRun], point: LifePoint) -> tuple[float, str]:
    halolife, simulated = settings.builds[point.program].path, settings.series.simulated
    pace = _in_table(runs, point) or _probe(halolife, point.asked_kernel, point.rule, simulated)
    work = point.rows * point.cols * (pace.cell + pace.update * point.generations)
    return work / (1 if simulated else point.workers) / (1 - point.noise), pace.basis


def _in_table(runs: list[LifeRun], point: LifePoint) -> Pace | None:
    """Uses the similar run with the most workers, since it shows the most parallel overhead."""
    similar = [
        (run.point, run.result)
        for run in runs
        if run.result
        and not (run.oversubscribed or run.series.simulated or run.too_short)
        and (run.point.program, run.point.rule) == (point.program, point.rule)
        and run.point.asked_kernel == point.asked_kernel
    ]
    if not similar:
        return None
    other, result = max(similar, key=lambda pair: pair[0].workers)
    cells = other.rows * other.cols / other.workers
    rest = max(0, result.total_s - result.evolve_s)
    basis = "the rate of a worker in the table's largest run, with perfect scaling"
    return Pace(result.evolve_s / cells / other.generations, rest / cells, basis)


@functools.cache
def _probe(halolife: str, kernel: str, rule: str, simulated: bool) -> Pace:
    words = [halolife, "run", *map(str, [PROBE_SIDE, PROBE_SIDE, PROBE_GENERATIONS])]
    words += [
        "--rule",
        rule,
        "--boundary=torus",
        "--threads=1",
        "--json",
    ]  # which any rule can have
    on_cpu = "auto" if kernel in ("", DEVICE_KERNEL) else kernel
    try:
        seconds = program.result([*words, f"--kernel={on_cpu}"])["seconds"]
    except program.CommandError:  # a login node may lack the kernel
        seconds = program.result(words)["seconds"]
    cell = (seconds["start"] + seconds["digest"]) / PROBE_SIDE**2
    if kernel == DEVICE_KERNEL:
        guess = f"a guess of {GPU_UPDATES_PER_SECOND / 1e9:,.0f} Gcell/s for each GPU"
        return Pace(1 / GPU_UPDATES_PER_SECOND, cell, f"{guess}, with perfect scaling")
    basis = "the rate of one core here in a short run" + ", with perfect scaling" * (not simulated)
    return Pace(seconds["evolve"] / PROBE_SIDE**2 / PROBE_GENERATIONS, cell, basis)
