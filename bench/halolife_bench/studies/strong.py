"""The strong study: one board on more and more workers."""

from halolife_bench.life.options import BOARD, ENGINE, GENERATIONS, NODES, START, WORKERS
from halolife_bench.scaling.study import ScalingStudy


class Strong(ScalingStudy):
    name = "strong"
    summary = "one board on more and more workers"
    options = (*BOARD, GENERATIONS, *START, WORKERS, *NODES, *ENGINE)

    title = "Strong scaling"
    introduction = (
        "More and more workers share one board. Ideally, twice as many take half the time."
    )
    speed_up_axis = "speed-up"
    overview = "speed-up", "one fixed board"

    def ideal_factor(self, base: float, workers: float) -> float:
        return base / workers
