"""The weak study: a problem that has the same size for each worker."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from halolife_bench import values
from halolife_bench.apps.command import COMMAND, TIMING
from halolife_bench.life.options import ENGINE, GENERATIONS, NODES, SIZES, START, THREADS, WORKERS
from halolife_bench.records import CommandPoint, LifePoint
from halolife_bench.scaling.command import CommandScaling
from halolife_bench.scaling.life import LifeScaling
from halolife_bench.scaling.study import ScalingStudy
from halolife_bench.settings import Settings
from halolife_bench.study import Option
from halolife_bench.values import counts

NOTABLE_ROUNDING = 0.02  # of the work for each worker


class _Weak(ScalingStudy[Any, Any]):
    name = "weak"
    summary = "a board, or your own program's problem, that grows with the workers"
    title = "Weak scaling"
    speed_up_axis = "scaled speed-up"
    steady_time = True

    def ideal_factor(self, base: float, workers: float) -> float:
        return 1


class Weak(_Weak, LifeScaling):
    options = (
        Option("rows", counts, "LIST", "for each worker", "1000", "500"),
        Option("cols", counts, "LIST", "of the board", "24000", "4096"),
        *(SIZES, GENERATIONS, *START, WORKERS, *NODES, *ENGINE),
    )
    sets_size = True
    size_unit = "cells per worker"
    introduction = "The board grows with the workers. Ideally, the time stays the same."
    overview = "efficiency", "a board that grows with the workers"

    def curves(self, settings: Settings) -> Iterable[LifePoint]:
        return (replace(p, rows=p.rows * p.workers) for p in super().curves(settings))

    def as_given(self, point: LifePoint) -> LifePoint:
        return replace(point, rows=point.rows // point.workers)


class WeakCommand(_Weak, CommandScaling):
    options = (
        Option("sizes", values.several(lambda t: str(values.large_count(t))), "LIST", "for {size}"),
        *(COMMAND, *TIMING, WORKERS, *NODES, THREADS),
        Option(
            "dimensions", lambda text: values.whole(text, 1, 6), "D",
            "of a grid whose side is {size}, which is --sizes x workers^(1/D)", "1",
        ),
    )  # fmt: skip
    size_unit = " on one worker"
    introduction = "The problem grows with the workers. Ideally, the time stays the same."
    overview = "efficiency", "a problem that grows with the workers"

    def refusal(self, given: dict[str, Any]) -> str:
        lone = "dimensions" in given and "sizes" not in given
        return super().refusal(given) or "--dimensions is for --sizes" * lone

    def size(self, settings: Settings, asked: str, workers: int) -> str:
        growth = workers if settings.dimensions == 1 else workers ** (1 / settings.dimensions)
        return str(round(int(asked) * growth))

    def cautions(self, settings: Settings, points: Sequence[CommandPoint]) -> Iterable[str]:
        yield from super().cautions(settings, points)
        errors = {
            point: (int(point.size) / int(point.asked_size)) ** settings.dimensions / point.workers
            - 1
            for point in points
            if point.size
        }
        worst = max(errors, key=lambda point: abs(errors[point]), default=None)
        if worst and abs(errors[worst]) > NOTABLE_ROUNDING:
            yield (
                f"{{size}} is rounded to {worst.size} on {worst.workers} workers, which changes "
                f"the work of each by {errors[worst]:+.0%}, and the efficiency with it"
            )
