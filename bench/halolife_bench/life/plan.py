"""Turns a sweep's settings into the points of Life."""

import heapq
import itertools
import math
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from halolife_bench import records
from halolife_bench.apps import layouts
from halolife_bench.errors import BenchError
from halolife_bench.records import DEVICE_KERNEL, Board, LifePoint
from halolife_bench.settings import Settings
from halolife_bench.values import MAX_COUNT, check_count

# The lists in Settings whose every value makes a variant, and the field of a point that each fills.
VARIANTS = {
    "halo_depth": "asked_halo_depth",
    "max_delay": "asked_max_delay",
    "balance": "asked_balance",
    "kernel": "asked_kernel",
    "jitter": "jitter",
    "slow_ranks": "slow_ranks",
    "programs": "program",
}


def with_variants(
    settings: Settings, curves: Iterable[LifePoint], plotted: Sequence[str]
) -> list[LifePoint]:
    """Multiplies the curves' points by each list of VARIANTS that isn't `plotted` already.

    The variants of a point run one after another, so that they find the machine in one state.
    """
    lists = {
        field: values
        for name, field in VARIANTS.items()
        if (values := getattr(settings, name)) and name not in plotted
    }
    variants = math.prod(map(len, lists.values()))
    found: dict[LifePoint, LifePoint] = {}
    for point in curves:
        check_count(len(found) + variants)
        for values in itertools.product(*lists.values()):
            asked: dict[str, Any] = {f: v for f, v in zip(lists, values, strict=True) if v}
            variant = _checked(replace(point, **asked))
            if (asked.get("asked_kernel") == DEVICE_KERNEL) == point.on_gpus:
                found.setdefault(variant.identity(), variant)
    return list(found.values())


def _checked(point: LifePoint) -> LifePoint:
    depth, delay = point.asked_halo_depth, point.asked_max_delay
    if depth and delay and delay < depth:
        raise BenchError(f"--max-delay {delay} is less than the halo depth, {depth}")
    if point.rows > MAX_COUNT:
        raise BenchError(f"that makes a board of {point.rows} rows, and the limit is {MAX_COUNT}")
    return point


def make(
    settings: Settings, board: Board, varied: str, workers: int, nodes: int | None, threads: int = 1
) -> LifePoint:
    fields = {name: getattr(board, name) for name in records.WORKLOAD}
    fields |= {"input": Path(board.input).name, "options": shlex.join(settings.options)}
    return LifePoint(varied, ranks=workers // threads, threads=threads, asked_nodes=nodes, **fields)


def on_workers(settings: Settings, varied: str) -> Iterable[LifePoint]:
    """Each board on each number of cores and of GPUs, from the fewest."""
    return heapq.merge(
        [] if settings.only_gpus else _on_cores(settings, varied),
        _on_gpus(settings, varied) if settings.uses_gpus else [],
        key=lambda point: point.asked_nodes or point.workers,
    )


def _on_gpus(settings: Settings, varied: str) -> Iterator[LifePoint]:
    steps: list[tuple[int, int | None]] = [(gpus, None) for gpus in settings.gpus]
    steps += [(nodes * settings.gpus_per_node, nodes) for nodes in settings.nodes]
    for (gpus, nodes), board in itertools.product(steps, settings.boards):
        yield replace(make(settings, board, varied, gpus, nodes), asked_kernel=DEVICE_KERNEL)


def _on_cores(settings: Settings, varied: str) -> Iterator[LifePoint]:
    for board, layout in layouts.on_cores(settings, settings.boards):
        point = make(settings, board, varied, 1, None)
        yield replace(point, **layout._asdict())
