"""The points of each study, and the order in which they are run."""

import heapq
import itertools
import math
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from halolife_bench.errors import BenchError
from halolife_bench.launch import upsets
from halolife_bench.launch.request import Request, place
from halolife_bench.records import DEVICE_KERNEL, LifePoint
from halolife_bench.sweep import sync_study
from halolife_bench.sweep.settings import Board, Settings
from halolife_bench.sweep.tasks import Point, Task, check_count, identity
from halolife_bench.values import MAX_COUNT, MAX_THREADS

# The lists of Settings whose every value makes a variant, and the field of a point that each fills.
VARIANTS = {
    "halo_depth": "asked_halo_depth",
    "max_delay": "asked_max_delay",
    "balance": "asked_balance",
    "kernel": "asked_kernel",
    "jitter": "jitter",
    "slow_ranks": "slow_ranks",
    "programs": "program",
}
# Those among them that a study makes its own curves of instead.
ALONG = {"hybrid": ["halo_depth"], "delay": ["max_delay", "jitter"]}

# Traces are for looking at, and are kept with the results, so they are few and short.
TRACED_STEPS = 300


def plan(settings: Settings) -> list[Task]:
    """Each repeat visits every point, so a slow minute widens the spread and bends no curve."""
    points: Sequence[Point]
    traced: Sequence[Point] = []
    if settings.study == "sync":
        points = sync_study.points(settings)
        traced = sync_study.traced(settings, _traced_delays(settings), TRACED_STEPS)
    else:
        points = _life_points(settings)
        if settings.study == "delay":
            traced = _traced(settings, points)
    check_count(len(points) * settings.repeats)
    timed = [Task(point, repeat + 1) for repeat in range(settings.repeats) for point in points]
    return timed + [Task(point, 0) for point in traced]


def _life_points(settings: Settings) -> list[LifePoint]:
    """The variants of a point follow each other, so that they meet the same machine."""
    lists = {
        field: values
        for name, field in VARIANTS.items()
        if (values := getattr(settings, name)) and name not in ALONG.get(settings.study, [])
    }
    variants = math.prod(map(len, lists.values()))
    found: dict[Point, LifePoint] = {}
    for point in _CURVES[settings.study](settings):
        check_count(len(found) + variants)
        for values in itertools.product(*lists.values()):
            asked: dict[str, Any] = {f: v for f, v in zip(lists, values, strict=True) if v}
            variant = _checked(replace(point, **asked))
            if (asked.get("asked_kernel") == DEVICE_KERNEL) == point.on_gpus:
                found.setdefault(identity(variant), variant)
    return list(found.values())


def _checked(point: LifePoint) -> LifePoint:
    depth, delay = point.asked_halo_depth, point.asked_max_delay
    if depth and delay and delay < depth:
        raise BenchError(f"--max-delay {delay} is less than the halo depth, {depth}")
    if point.rows > MAX_COUNT:
        raise BenchError(f"that makes a board of {point.rows} rows, and the limit is {MAX_COUNT}")
    return point


def _scales(settings: Settings) -> list[tuple[int, int | None]]:
    """The workers of each step, and the nodes if those were asked for."""
    if settings.nodes:
        return [(nodes * settings.cores_per_node, nodes) for nodes in settings.nodes]
    return [(workers, None) for workers in settings.workers or settings.cores]


def _point(
    settings: Settings, board: Board, varied: str, workers: int, nodes: int | None, threads: int = 1
) -> LifePoint:
    rows = board.rows * (workers if settings.study == "weak" else 1)
    return LifePoint(
        *(varied, rows, board.cols, board.generations, workers // threads, threads),
        rule=board.rule,
        boundary=board.boundary,
        seed=board.seed,
        density=board.density,
        input=Path(board.input).name,
        input_sha256=board.input_sha256,
        options=shlex.join(settings.options),
        asked_nodes=nodes,
    )


def _scaling(settings: Settings) -> Iterator[LifePoint]:
    varied = "size" if settings.study == "size" else "workers"
    yield from heapq.merge(
        [] if settings.only_gpus else _on_cores(settings, varied),
        _on_gpus(settings, varied) if settings.uses_gpus else [],
        key=lambda point: point.asked_nodes or point.workers,
    )


def _on_gpus(settings: Settings, varied: str) -> Iterator[LifePoint]:
    scales: list[tuple[int, int | None]] = [(gpus, None) for gpus in settings.gpus]
    scales += [(nodes * settings.gpus_per_node, nodes) for nodes in settings.nodes]
    for (gpus, nodes), board in itertools.product(scales, settings.boards):
        yield replace(_point(settings, board, varied, gpus, nodes), asked_kernel=DEVICE_KERNEL)


def _on_cores(settings: Settings, varied: str) -> Iterator[LifePoint]:
    node = settings.cores_per_node
    steps = itertools.product(_scales(settings), settings.boards, settings.threads)
    for (workers, nodes), board, asked in steps:
        threads = min(workers, asked)
        if nodes and node % asked:
            raise BenchError(f"a node's {node} cores don't make whole ranks of {asked} threads")
        if workers % threads:
            raise BenchError(f"{workers} workers don't make whole ranks of {threads} threads")
        if 0 < node < threads:
            raise BenchError(f"a rank of {threads} threads doesn't fit a node of {node} cores")
        point = _point(settings, board, varied, workers, nodes, threads)
        yield replace(point, asked_threads=asked if asked > 1 else None)


def _hybrid(settings: Settings) -> Iterator[LifePoint]:
    for cores, nodes in _scales(settings):
        for threads, board in itertools.product(_splits(settings, cores), settings.boards):
            yield _point(settings, board, "split", cores, nodes, threads)
        for depth, board in itertools.product(settings.halo_depth, settings.boards):
            point = _point(settings, board, "halo_depth", cores, nodes)
            yield replace(point, asked_halo_depth=depth)


def _splits(settings: Settings, cores: int) -> list[int]:
    """The threads of a rank. A split that needed more nodes would have more memory bandwidth."""
    node = settings.cores_per_node or cores
    most = 1 if settings.series.simulated else min(node, cores, MAX_THREADS)
    return [
        threads
        for threads in range(1, most + 1)
        if cores % threads == 0
        and place(Request(cores // threads, threads), node).nodes == math.ceil(cores / node)
    ]


def _delay(settings: Settings) -> Iterator[LifePoint]:
    noises = [(0.0, ""), *_noises(settings)]
    steps = itertools.product(_scales(settings), settings.max_delay, noises, settings.boards)
    for (cores, nodes), delay, (noise, jitter), board in steps:
        point = _point(settings, board, "max_delay", cores, nodes)
        yield replace(point, asked_max_delay=delay, noise=noise, jitter=jitter)


def _noises(settings: Settings) -> list[tuple[float, str]]:
    """The share of the time that is lost, and in a simulation the jitter that loses it."""
    jitters = [(upsets.lost_share(jitter), jitter) for jitter in settings.jitter if jitter]
    return jitters or [(noise, "") for noise in settings.noise] or [(0.0, "")]


def _traced_delays(settings: Settings) -> list[int]:
    every = sorted(settings.max_delay)
    return sorted({every[0], every[len(every) // 2], every[-1]})


def _traced(settings: Settings, points: list[LifePoint]) -> list[LifePoint]:
    """Of the first variant. An input's own size may hang on the generations, so those stay."""
    first = points[0]
    generations = min(first.generations, TRACED_STEPS * settings.halo_depth[0])
    if not settings.boards[0].own_size:
        first = replace(first, generations=generations)
    delays = _traced_delays(settings)
    noise, jitter = _noises(settings)[0]
    return [replace(first, asked_max_delay=delay, noise=noise, jitter=jitter) for delay in delays]


_CURVES: dict[str, Callable[[Settings], Iterator[LifePoint]]] = {
    "strong": _scaling,
    "weak": _scaling,
    "size": _scaling,
    "hybrid": _hybrid,
    "delay": _delay,
}
