"""Finds the traces in a directory, with the max delay and the assets' names of each."""

import argparse
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from halolife_bench.errors import BenchError, notify
from halolife_bench.presentation import names
from halolife_bench.report import signals, traces
from halolife_bench.report.traces import Clock, Trace
from halolife_bench.study import AnySweep
from halolife_bench.values import MICROSECONDS, WHOLE, whole

# Hakoniwa's scripts name a run's directory for its assets and its max delay in milliseconds.
HAKONIWA_RUN = re.compile(r"result-m\d+-d(\d{1,9})")

LEGEND = "halolife-cosim.json"


def clock(text: str) -> Clock:
    """Parses --max-delay, whose unit is also that of the traces."""
    if re.fullmatch(WHOLE, text):
        return Clock("generations", whole(text, 0, 10**18))
    if time := re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?(us|ms|s)", text):
        return Clock("ms", int(Decimal(time[1]) * MICROSECONDS[time[2]]))
    raise argparse.ArgumentTypeError(f"{text!r} is neither a time like 100ms nor generations")


def traces_of(sweep: AnySweep) -> list[Trace]:
    if not (tracing := sweep.study.tracing):
        return []
    found = []
    for run, path in sweep.traces():
        bound = Clock(tracing.unit, tracing.max_delay(run))
        where = names.series(sweep) + ", oversubscribed" * run.oversubscribed
        title = f"{tracing.title}, {where}: {sweep.study.label(run.point)}"
        title += f", {names.timing(sweep)}" * names.modelled(sweep)
        name = f"{sweep.path.stem}/{path.name}"
        assets = traces.read(path, bound.max_delay)
        found.append(Trace(name, title, run.series.simulated, bound, assets))
    return found


def other_traces(root: Path, known: Sequence[AnySweep], given: Clock | None) -> list[Trace]:
    """The traces outside the sweeps' own directories."""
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
    cosim = _legend(directory)
    bound = given or (Clock("ms", cosim.max_delay_us) if cosim else known)
    assets = traces.read(directory, bound.max_delay)
    for asset in assets:
        asset.name = cosim.names.get(asset.name, asset.name) if cosim else asset.name
    recorded = signals.read(cosim.output) if cosim and cosim.output else None
    return Trace(name, f"Trace: {names.short(name, 80)}", False, bound, assets, recorded)


@dataclass(frozen=True)
class Legend:
    """What halolife cosim leaves beside a trace."""

    names: dict[str, str]  # such as tank for asset-0
    max_delay_us: int
    output: Path | None


def _legend(directory: Path) -> Legend | None:
    path = directory / LEGEND
    if not path.exists():
        return None
    try:
        found = json.loads(path.read_bytes())
        names = {f"asset-{index}": str(name) for index, name in enumerate(found["assets"])}
        output = found["output"] and _locate(directory, found["output"], found["directory"])
        return Legend(names, int(found["max_delay_us"]), output)
    except (ValueError, KeyError, TypeError) as error:
        raise BenchError(f"{path}: not as halolife cosim wrote it: {error!r}") from None


def _locate(directory: Path, output: str, old_directory: str) -> Path | None:
    """Looks beside the trace first, since the two may have been copied elsewhere together."""
    for path in directory / os.path.relpath(output, old_directory), Path(output):
        if path.is_file():
            return path
    notify(f"{output}: not found, so its signals are left out")
    return None
