"""A run that is still to be made, and the words for its point."""

import dataclasses
from dataclasses import dataclass

from halolife_bench.errors import BenchError
from halolife_bench.records import LifePoint, SyncPoint
from halolife_bench.values import MAX_RUNS, show, show_time

Point = LifePoint | SyncPoint


@dataclass(frozen=True)
class Task:
    point: Point
    repeat: int  # 0 is a traced run


def check_count(runs: int) -> None:
    if runs > MAX_RUNS:
        raise BenchError(f"that makes {runs} runs or more, and the limit of a sweep is {MAX_RUNS}")


def identity(point: Point) -> Point:
    """Equal for points that differ only in naming a default, or in the name of their input."""
    if isinstance(point, SyncPoint):
        return point
    return dataclasses.replace(
        point,
        input="",
        asked_kernel=point.asked_kernel.replace("auto", ""),
        asked_balance=point.asked_balance.replace("on", ""),
    )


def describe(point: Point) -> str:
    """Its place on its curve, and which of a delay study's noises it has."""
    if isinstance(point, SyncPoint) or not point.noise or point.varied != "max_delay":
        return place(point)
    return f"{place(point)} ({point.jitter or show(point.noise)})"


def place(point: Point) -> str:
    if isinstance(point, SyncPoint):
        words = [
            f"assets {point.assets}",
            f"step {show_time(point.step_us)}",
            f"max delay {show_time(point.max_delay_us)}",
            point.work,
            f"cores {point.cpu_limit}" if point.cpu_limit else "",
        ]
    elif point.varied == "size":
        words = [f"{point.rows} x {point.cols}", f"{point.generations} generations"]
    else:
        words = [
            f"nodes {point.asked_nodes}" if point.asked_nodes else "",
            f"ranks {point.ranks}",
            f"threads {point.threads}",
            f"halo depth {point.asked_halo_depth}" if point.varied == "halo_depth" else "",
            f"max delay {point.asked_max_delay}" if point.varied == "max_delay" else "",
            "noisy" if point.noise else "",
        ]
    return ", ".join(filter(None, words))
