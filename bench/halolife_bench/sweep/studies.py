"""The points of each study, and the order in which they are run."""

import dataclasses
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from halolife_bench.errors import BenchError
from halolife_bench.records import LifePoint, SyncPoint
from halolife_bench.sweep.settings import Settings
from halolife_bench.values import MAX_COUNT, MAX_RUNS, show_time

Point = LifePoint | SyncPoint

# Traces are for looking at, and are kept with the results, so they are few and short.
TRACED_STEPS = 300
TRACED_ASSETS = 4


@dataclass(frozen=True)
class Task:
    """A run that is still to be made."""

    point: Point
    repeat: int  # 0 is a traced run

    def __str__(self) -> str:
        return describe(self.point) + (f", repeat {self.repeat}" if self.repeat else ", traced")


def describe(point: Point) -> str:
    if isinstance(point, SyncPoint):
        words = [
            f"assets {point.assets}",
            f"step {show_time(point.step_us)}",
            f"max delay {show_time(point.max_delay_us)}",
            point.work,
            f"cores {point.cpu_limit}" if point.cpu_limit else "",
        ]
    else:
        words = [
            f"ranks {point.ranks}",
            f"threads {point.threads}",
            f"halo depth {point.asked_halo_depth}" if point.asked_halo_depth else "",
            f"max delay {point.asked_max_delay}" if point.asked_max_delay else "",
            "noisy" if point.noise else "",
        ]
    return ", ".join(filter(None, words))


def plan(settings: Settings) -> list[Task]:
    """Each repeat visits every point, so a slow minute widens the spread and bends no curve."""
    points = _POINTS[settings.study](settings)
    _check_size(len(points) * settings.repeats)
    timed = [Task(point, repeat + 1) for repeat in range(settings.repeats) for point in points]
    return timed + [Task(point, 0) for point in _traced(settings)]


def _check_size(runs: int) -> None:
    if runs > MAX_RUNS:
        raise BenchError(f"that makes {runs} runs or more, and the limit of a sweep is {MAX_RUNS}")


def _life(settings: Settings, varied: str, ranks: int, threads: int = 1) -> LifePoint:
    rows = settings.rows * (ranks * threads if settings.study == "weak" else 1)
    if rows > MAX_COUNT:
        raise BenchError(f"that makes a board of {rows} rows, and the limit is {MAX_COUNT}")
    return LifePoint(varied, rows, settings.cols, settings.generations, ranks, threads)


def _at(point: LifePoint, depth: int | None, delay: int | None, noise: float = 0.0) -> LifePoint:
    if depth and delay and delay < depth:
        raise BenchError(f"--max-delay {delay} is less than the halo depth, {depth}")
    return dataclasses.replace(point, asked_halo_depth=depth, asked_max_delay=delay, noise=noise)


def _scaling(settings: Settings) -> list[Point]:
    depth, delay = min(settings.halo_depth, default=None), min(settings.max_delay, default=None)
    points: list[Point] = []
    for workers in settings.workers:
        threads = min(workers, settings.threads)
        if workers % threads:
            raise BenchError(f"{workers} workers don't make whole ranks of {threads} threads")
        points.append(_at(_life(settings, "workers", workers // threads, threads), depth, delay))
    return points


def _hybrid(settings: Settings) -> list[Point]:
    cores = settings.cores
    most_threads = 1 if settings.launcher == "smpi" else min(cores, 1024)
    splits = [(cores // t, t) for t in range(1, most_threads + 1) if cores % t == 0]
    all_ranks = _life(settings, "halo_depth", cores)
    return [
        *(_life(settings, "split", ranks, threads) for ranks, threads in splits),
        *(_at(all_ranks, depth, None) for depth in settings.halo_depth),
    ]


def _delay_points(settings: Settings, delays: Iterable[int], noises: list[float]) -> list[Point]:
    point = _life(settings, "max_delay", settings.cores)
    return [_at(point, settings.halo_depth[0], g, noise) for g in delays for noise in noises]


def _delay(settings: Settings) -> list[Point]:
    return _delay_points(settings, settings.max_delay, [0.0, settings.noise])


def _sync(settings: Settings) -> list[Point]:
    step, duration, delays = settings.step, settings.duration, sorted(settings.max_delay)
    if delays[0] < step:
        raise BenchError(
            f"--max-delay {show_time(delays[0])} is less than the step, {show_time(step)}"
        )
    if duration < step:
        raise BenchError(f"--duration is less than the step, {show_time(step)}")
    _check_size(len(settings.work) * len(settings.assets) * len(delays))
    grid = [
        SyncPoint("max_delay", assets, step, delay, duration, work)
        for work in settings.work
        for assets in settings.assets
        for delay in delays
    ]
    work = settings.work[0]
    steps = [
        SyncPoint("step", 1, other, max(other, delays[-1]), max(other, duration), work)
        for other in settings.steps
    ]
    limits = {min(2**power, settings.cores) for power in range(settings.cores.bit_length() + 1)}
    cores = [
        SyncPoint("cores", max(settings.assets), step, delay, duration, work, limit)
        for delay in sorted({delays[0], delays[-1]})
        for limit in sorted(limits)
    ]
    return [*grid, *steps, *cores]


def _traced(settings: Settings) -> list[Point]:
    if settings.study not in ("sync", "delay"):
        return []
    every = sorted(settings.max_delay)
    delays = sorted({every[0], every[len(every) // 2], every[-1]})
    if settings.study == "delay":
        generations = min(settings.generations, TRACED_STEPS * settings.halo_depth[0])
        short = dataclasses.replace(settings, generations=generations)
        return _delay_points(short, delays, [settings.noise])
    assets = min(settings.assets, key=lambda n: (n == 1, abs(n - TRACED_ASSETS)))
    duration = min(settings.duration, TRACED_STEPS * settings.step)
    return [
        SyncPoint("max_delay", assets, settings.step, delay, duration, work)
        for work in settings.work
        for delay in delays
    ]


_POINTS: dict[str, Callable[[Settings], list[Point]]] = {
    "strong": _scaling,
    "weak": _scaling,
    "hybrid": _hybrid,
    "sync": _sync,
    "delay": _delay,
}
