"""Finds the traces and timelines in a directory, and what their files don't say of them."""

import argparse
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from halolife_bench.content import grouped
from halolife_bench.errors import BenchError, notify
from halolife_bench.presentation import names
from halolife_bench.records import LifePoint
from halolife_bench.report import signals, timelines, traces
from halolife_bench.report.timeline_plots import Group
from halolife_bench.report.timelines import Timeline
from halolife_bench.report.traces import Clock, Trace
from halolife_bench.study import TIMELINE, AnySweep, LifeSweep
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


def timeline_groups(root: Path, sweeps: Sequence[AnySweep]) -> list[Group]:
    """A group for each variant that a sweep has traced, and one for each other timeline."""
    found = [group for sweep in sweeps for group in _timelines_of(sweep, root)]
    owned = {path / TIMELINE for sweep in sweeps for _, path in sweep.traces()}
    others = (path for path in timelines.files(root) if path not in owned)
    return found + [group for path in others for group in timeline_file(path, root)]


def timeline_file(path: Path, root: Path) -> list[Group]:
    """A group of this timeline alone, or none if it can't be read."""
    name = path.relative_to(root)
    if not (timeline := timelines.read(path, str(name))):
        return []
    note = f"Timeline: {names.short(str(name), 150)}."
    return [Group(str(name.with_suffix("")), note, {names.short(path.name): timeline})]


def _timelines_of(sweep: LifeSweep, root: Path) -> Iterator[Group]:
    """Only the studies of Life record timelines."""
    labelled: list[tuple[LifePoint, str, Timeline]] = []
    for run, directory in sweep.traces():
        path, result = directory / TIMELINE, run.result
        timeline = timelines.read(path, str(path.relative_to(root))) if path.exists() else None
        if timeline and result:
            lockstep = " (lockstep)" * (result.max_delay == result.halo_depth)
            labelled.append((run.point, f"max delay {result.max_delay:,}{lockstep}", timeline))
    labelled.sort(key=lambda each: each[0].asked_max_delay or 0)
    for point, alike in grouped(labelled, lambda e: replace(e[0], asked_max_delay=None)).items():
        parts = names.joined(sweep.study.workload([point]), sweep.study.label(point)).split(", ")
        what = names.capital(names.joined(*dict.fromkeys(parts)))
        note = f"{what}. {names.origin(sweep, [each[0] for each in alike])}"
        yield Group(sweep.path.stem, note, {label: timeline for _, label, timeline in alike})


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
