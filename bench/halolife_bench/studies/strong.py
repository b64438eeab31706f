"""The strong study: one problem on more and more workers."""

from typing import Any

from halolife_bench import values
from halolife_bench.apps.command import COMMAND, TIMING
from halolife_bench.life.options import BOARD, ENGINE, GENERATIONS, NODES, START, THREADS, WORKERS
from halolife_bench.scaling.command import CommandScaling
from halolife_bench.scaling.life import LifeScaling
from halolife_bench.scaling.study import ScalingStudy
from halolife_bench.settings import Settings
from halolife_bench.study import Option


class _Strong(ScalingStudy[Any, Any]):
    name = "strong"
    summary = "one board, or your own program's problem, on more and more workers"
    title = "Strong scaling"
    speed_up_axis = "speed-up"

    def ideal_factor(self, base: float, workers: float) -> float:
        return base / workers


class Strong(_Strong, LifeScaling):
    options = (*BOARD, GENERATIONS, *START, WORKERS, *NODES, *ENGINE)
    introduction = (
        "More and more workers share one board. Ideally, twice as many take half the time."
    )
    overview = "speed-up", "one fixed board"


class StrongCommand(_Strong, CommandScaling):
    options = (
        Option("sizes", values.texts, "LIST", "for {size}"),
        *(COMMAND, *TIMING, WORKERS, *NODES, THREADS),
    )
    introduction = (
        "More and more workers share one problem. Ideally, twice as many take half the time."
    )
    overview = "speed-up", "one fixed problem"

    def size(self, settings: Settings, asked: str, workers: int) -> str:
        return asked
