"""The ranks, threads and nodes that a sweep's workers come to."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from halolife_bench.errors import BenchError
from halolife_bench.settings import Settings

T = TypeVar("T")


class Layout(NamedTuple):
    ranks: int
    threads: int
    asked_nodes: int | None
    asked_threads: int | None


def scales(settings: Settings) -> list[tuple[int, int | None]]:
    """The workers of each step on CPUs, and its nodes if the sweep is by nodes."""
    if settings.nodes:
        return [(nodes * settings.cores_per_node, nodes) for nodes in settings.nodes]
    return [(workers, None) for workers in settings.workers or settings.cores]


def in_whole_ranks(workers: Iterable[int], threads: list[int]) -> list[int]:
    """Those counts of workers that on_cores takes with each of these --threads, in order."""
    return sorted(n for n in workers if all(n < t or n % t == 0 for t in threads))


def on_cores(settings: Settings, workloads: Iterable[T]) -> Iterator[tuple[T, Layout]]:
    """Each workload at each step and with each of --threads, from the fewest workers."""
    node = settings.cores_per_node
    steps = itertools.product(scales(settings), workloads, settings.threads)
    for (workers, nodes), workload, asked in steps:
        threads = min(workers, asked)
        if nodes and node % asked:
            raise BenchError(f"a node's {node} cores don't make whole ranks of {asked} threads")
        if workers % threads:
            raise BenchError(f"{workers} workers don't make whole ranks of {threads} threads")
        if 0 < node < threads:
            raise BenchError(f"a rank of {threads} threads doesn't fit a node of {node} cores")
        yield workload, Layout(workers // threads, threads, nodes, asked if asked > 1 else None)
