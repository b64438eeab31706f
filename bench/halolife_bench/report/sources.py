"""Finding the traces in a directory, and the max delay of each."""

import argparse
import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from halolife_bench.records import Sweep, SyncPoint
from halolife_bench.report import legend, names, signals, traces
from halolife_bench.report.traces import Clock, Trace
from halolife_bench.values import WHOLE, whole

MICROSECONDS = {"us": 1, "ms": 1000, "s": 1_000_000}

# Hakoniwa's scripts name a run's directory for its assets and its max delay in milliseconds.
HAKONIWA_RUN = re.compile(r"result-m\d+-d(\d{1,9})")


def clock(text: str) -> Clock:
    """The value of --max-delay, whose unit is also that of the traces."""
    if re.fullmatch(WHOLE, text):
        return Clock("generations", whole(text, 0, 10**18))
    if time := re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?(us|ms|s)", text):
        return Clock("ms", int(Decimal(time[1]) * MICROSECONDS[time[2]]))
    raise argparse.ArgumentTypeError(f"{text!r} is neither a time like 100ms nor generations")


def traces_of(sweep: Sweep[Any, Any]) -> list[Trace]:
    found = []
    for run, path in sweep.traces():
        assert run.result
        if isinstance(run.point, SyncPoint):
            bound = Clock("ms", run.point.max_delay_us)
        else:
            bound = Clock("generations", run.result.max_delay)
        program = "halolife sync" if isinstance(run.point, SyncPoint) else "Life's strips"
        crowded = ", oversubscribed" * run.oversubscribed
        title = f"{program}, {names.series(sweep)}{crowded}: {names.point(run.point)}"
        title += f", {names.timing(sweep)}" * names.modelled(sweep)
        name = f"{sweep.path.stem}/{path.name}"
        assets = traces.read(path, bound.max_delay)
        found.append(Trace(name, title, run.series.simulated, bound, assets))
    return found


def other_traces(root: Path, known: Sequence[Sweep[Any, Any]], given: Clock | None) -> list[Trace]:
    """Those outside the sweeps' own directories."""
    owned = {sweep.path.with_suffix("") for sweep in known}
    found = []
    for directory in traces.directories(root):
        if owned.isdisjoint(directory.parents):
            name = root.resolve().name if directory == root else str(directory.relative_to(root))
            found.append(_other_trace(directory, name, given))
    return found


def _other_trace(directory: Path, name: str, given: Clock | None) -> Trace:
    hakoniwa = HAKONIWA_RUN.fullmatch(directory.resolve().name)
    known = Clock("ms", 1000 * int(hakoniwa[1])) if hakoniwa else Clock()
    cosim = legend.read(directory)
    bound = given or (Clock("ms", cosim.max_delay_us) if cosim else known)
    assets = traces.read(directory, bound.max_delay)
    for asset in assets:
        asset.name = cosim.names.get(asset.name, asset.name) if cosim else asset.name
    recorded = signals.read(cosim.output) if cosim and cosim.output else None
    return Trace(name, f"Trace: {names.short(name, 80)}", False, bound, assets, recorded)
