"""The base class of the studies that add workers, and judge how well the time follows."""

from abc import abstractmethod
from typing import Any

from halolife_bench.content import Plot
from halolife_bench.records import P, R
from halolife_bench.study import Study, Sweep

PUBLISHED_LABEL = "published MPI program, other hardware"
PUBLISHED_CREDIT = (
    "Published: Giuseppe Cardaropoli, github.com/peppe-99/Distribuited-GameOfLife, on six 4-vCPU "
    "machines, built without optimisation, set-up included. Only the shapes compare."
)


class ScalingStudy(Study[P, R]):
    """Its part of a report is made in sections.py, since these studies share colours and a plot."""

    speed_up_axis: str
    overview: tuple[str, str]  # the view that the overview shows, and the problem that it is of
    steady_time = False  # whether the ideal time is the same at all points
    plots_variants = False  # side by side, so that those at a single point need no line

    @abstractmethod
    def ideal_factor(self, base: float, workers: float) -> float:
        """The ideal time on these workers, as a multiple of the time on `base` workers."""

    @abstractmethod
    def timed_part(self, sweep: Sweep[P, R]) -> str:
        """A sentence on what the times include."""

    # A program that tells more than its time adds these plots. `bars` names each point.

    def curve_plots(
        self, sweep: Sweep[P, R], bars: dict[P, str], axis: str, variant: str
    ) -> list[Plot]:
        return []

    def variant_plots(self, sweep: Sweep[P, R], bars: dict[P, str]) -> list[Plot]:
        return []


AnyScaling = ScalingStudy[Any, Any]
