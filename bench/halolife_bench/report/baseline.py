"""The point that speed-up and efficiency are measured from."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass

from halolife_bench import values
from halolife_bench.records import LifePoint, LifeSweep
from halolife_bench.report import curves, names
from halolife_bench.report.content import counted


@dataclass(frozen=True)
class Baseline:
    count: int
    unit: str  # core, GPU or node

    def __str__(self) -> str:
        return counted(self.count, self.unit)

    def among(self, sweep: LifeSweep, points: Sequence[LifePoint]) -> LifePoint | None:
        """Of several points on that many nodes, the one that fills them best."""
        if self.unit != "node":
            on_gpus = self.unit == "GPU"
            found = [p for p in points if p.workers == self.count and p.on_gpus == on_gpus]
        else:
            timed = sweep.timed()
            found = [point for point in points if names.nodes_of(timed[point]) == {self.count}]
        crowded = curves.oversubscribed(sweep)
        return max(found, key=lambda point: (point not in crowded, point.workers), default=None)


def parse(text: str) -> Baseline:
    """The value of --baseline."""
    match = re.fullmatch(rf"({values.WHOLE}) ?(?:(core|gpu|node)s?)?", text.strip().lower())
    if not match:
        raise argparse.ArgumentTypeError(
            f"{text!r} is neither cores like 48, GPUs like 4gpus nor nodes like 2nodes"
        )
    return Baseline(values.count(match[1]), (match[2] or "core").replace("gpu", "GPU"))
