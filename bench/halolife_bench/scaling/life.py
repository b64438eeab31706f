"""The scaling studies of Life, which add their own plots and the published curves."""

import csv
import math
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from halolife_bench.apps import layouts
from halolife_bench.content import Plot
from halolife_bench.launch import platforms
from halolife_bench.life import plan, views
from halolife_bench.life.study import PUBLISHED_CORES, LifeStudy
from halolife_bench.records import LifePoint, LifeResult
from halolife_bench.scaling.study import ScalingStudy
from halolife_bench.settings import Settings
from halolife_bench.study import LifeSweep

MOST_DEFAULT_WORKERS = 1024  # in a simulation


class LifeScaling(ScalingStudy[LifePoint, LifeResult], LifeStudy):
    along: ClassVar = {"workers": {"workers"}}
    plots_variants = True

    def defaults(self, asked: Settings, quick: bool, cores_here: int) -> dict[str, Any]:
        """The workers are the published study's, unless a larger cluster is simulated."""
        whole = math.lcm(*asked.threads)
        if asked.cluster not in ("", "ethernet"):
            most = min(platforms.load(asked.cluster).cores, MOST_DEFAULT_WORKERS)
            steps = [1, 4, 64] if quick else [2**power for power in range(most.bit_length() + 1)]
            workers = {min(step, most) for step in steps}
        elif quick:
            workers = {1, 2 * whole, 4 * whole}
        else:
            every = {*range(1, max(PUBLISHED_CORES, *asked.threads) + 1), whole}
            workers = set(layouts.in_whole_ranks(every, asked.threads))
        return {"workers": sorted(workers)}

    def curves(self, settings: Settings) -> Iterable[LifePoint]:
        return plan.on_workers(settings, "workers")

    def compared(self, points: Collection[LifePoint]) -> dict[LifePoint, dict[str, str]]:
        """The threads are those of a full rank, which in an older table is its fullest."""
        full = max((point.threads for point in points if not point.asked_threads), default=1)
        found = super().compared(points)
        return {p: found[p] | {"threads": str(p.asked_threads or full)} for p in points}

    def published(self) -> list[dict[str, str]]:
        """Another project's rows of ranks, rows, cols, generations and seconds."""
        with Path(__file__).with_name("published-life-scaling.csv").open() as file:
            return [row for row in csv.DictReader(file) if row["study"] == self.name]

    def published_point(self) -> LifePoint:
        """The published study ran Conway's rule on a soup, with dead cells around the board."""
        rows, cols, generations = (
            int(self.published()[0][k]) for k in ("rows", "cols", "generations")
        )
        return LifePoint("workers", rows, cols, generations, 1, 1)

    def is_published(self, point: LifePoint) -> bool:
        """Whether the point runs the published workload, with any seed, on undisturbed CPUs."""
        theirs = replace(self.published_point().workload, seed=point.seed)
        same = self.as_given(point).workload == theirs
        return same and not (point.jitter or point.slow_ranks or point.on_gpus)

    def timed_part(self, sweep: LifeSweep) -> str:
        return "Times leave out start-up and output."

    def curve_plots(
        self, sweep: LifeSweep, bars: dict[LifePoint, str], axis: str, variant: str
    ) -> list[Plot]:
        return [views.split(sweep, "split", bars, axis, variant)]

    def variant_plots(self, sweep: LifeSweep, bars: dict[LifePoint, str]) -> list[Plot]:
        return [views.side_by_side(sweep, bars)]
