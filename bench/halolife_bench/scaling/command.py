"""The scaling studies of a user's command."""

import math
from typing import Any

from halolife_bench.apps import layouts
from halolife_bench.apps.command import CommandStudy
from halolife_bench.life.study import PUBLISHED_CORES
from halolife_bench.presentation import names
from halolife_bench.records import CommandPoint, CommandResult
from halolife_bench.scaling.study import ScalingStudy
from halolife_bench.settings import Settings
from halolife_bench.study import Sweep


class CommandScaling(ScalingStudy[CommandPoint, CommandResult], CommandStudy):
    def defaults(self, asked: Settings, quick: bool, cores_here: int) -> dict[str, Any]:
        """The workers double up to the cores, as far as they make whole ranks."""
        elsewhere = 4 if quick else PUBLISHED_CORES
        whole = math.lcm(*asked.threads)
        most = max(whole, cores_here if asked.launcher == "local" else elsewhere)
        doubling = {first << power for first in (1, whole) for power in range(most.bit_length())}
        every = {n for n in (*doubling, most // whole * whole) if n <= most}
        return {"workers": layouts.in_whole_ranks(every, asked.threads)}

    def timed_part(self, sweep: Sweep[CommandPoint, CommandResult]) -> str:
        result = next(run.result for run in sweep.runs if run.result)
        if result.matches is None:
            return f"Times are from {names.short(sweep.path.name, 80)}."
        if result.time_pattern:
            return "Times are those that the program printed."
        return "Times are wall times, which include the start of MPI."
