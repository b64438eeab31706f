"""The weak study: a board that has the same number of rows for each worker."""

from collections.abc import Iterable
from dataclasses import replace

from halolife_bench.life.options import ENGINE, GENERATIONS, NODES, SIZES, START, WORKERS
from halolife_bench.records import LifePoint
from halolife_bench.scaling.study import ScalingStudy
from halolife_bench.settings import Settings
from halolife_bench.study import Option
from halolife_bench.values import counts


class Weak(ScalingStudy):
    name = "weak"
    summary = "a board that grows with the workers"
    options = (
        Option("rows", counts, "LIST", "for each worker", "1000", "500"),
        Option("cols", counts, "LIST", "of the board", "24000", "4096"),
        *(SIZES, GENERATIONS, *START, WORKERS, *NODES, *ENGINE),
    )
    sets_size = True
    size_unit = "cells per worker"

    title = "Weak scaling"
    introduction = "The board grows with the workers. Ideally, the time stays the same."
    speed_up_axis = "scaled speed-up"
    overview = "efficiency", summary
    steady_time = True

    def ideal_factor(self, base: float, workers: float) -> float:
        return 1

    def curves(self, settings: Settings) -> Iterable[LifePoint]:
        return (replace(p, rows=p.rows * p.workers) for p in super().curves(settings))

    def as_given(self, point: LifePoint) -> LifePoint:
        return replace(point, rows=point.rows // point.workers)
