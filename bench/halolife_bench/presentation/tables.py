"""The tables of failed runs and of machines, and cells that the studies' tables share."""

import dataclasses
import statistics
from collections.abc import Sequence
from typing import Any

from halolife_bench import records
from halolife_bench.content import Section, Table, counted, grouped
from halolife_bench.errors import KEPT_IN
from halolife_bench.figures import number
from halolife_bench.presentation import busy, energy, names
from halolife_bench.records import P, R, Result
from halolife_bench.study import AnySweep, Sweep

OUTLASTS = "longer than the run itself"


def failures(sweeps: Sequence[AnySweep]) -> list[Section]:
    rows = []
    for sweep in sweeps:
        named = names.variants_of(sweep)
        lost = [run for run in sweep.runs if not run.result]
        causes = grouped(lost, lambda run: (run.point, run.error.partition(KEPT_IN)[0]))
        for (point, _), runs in causes.items():
            name = names.joined(sweep.study.label(point), named.get(point, ""))
            rows.append([sweep.path.stem, name, str(len(runs)), runs[0].error, runs[0].command])
    if not rows:
        return []
    failed = [run for sweep in sweeps for run in sweep.runs if not run.result]
    table = Table("Causes", ["Sweep", "Point", "Runs", "Cause", "Command"], rows, folded=False)
    introduction = f"{counted(len(failed), 'run')} failed. No plot or statistic includes them."
    return [Section("Failed runs", introduction, tables=[table])]


def setup(sweeps: Sequence[AnySweep]) -> list[Section]:
    tables = []
    for sweep in (sweep for sweep in sweeps if sweep.series.launcher):
        runs = sweep.runs
        machines = [dataclasses.asdict(machine) for machine in {run.machine for run in runs}]
        kernels = {getattr(run.result, "kernel", "") for run in runs}
        rows = [
            ["label", sweep.series.label],
            ["runs", f"{len(runs):,}, of which {sum(not run.result for run in runs):,} failed"],
            ["started", min(run.started for run in runs)],
            *([key, ", ".join(sorted({m[key] for m in machines}))] for key in machines[0]),
            ["kernel", ", ".join(sorted(kernels - {""}))],
            ["device", records.device_names(runs)],
            ["last command", runs[-1].command],
        ]
        title = f"{sweep.path.name}: {names.series(sweep)}"
        tables.append(Table(title, [], [row for row in rows if row[1]]))
    introduction = "Each CSV file beside this page has every run with its exact command."
    return [Section("Machines and commands", introduction, tables=tables)] if tables else []


def doubts(sweep: AnySweep) -> dict[Any, str]:
    """For each point, why its time may mislead."""
    found, short, taken = {}, names.too_short(sweep), busy.of(sweep)
    for point, runs in grouped(sweep.runs, lambda run: run.point).items():
        applies = {
            "oversubscribed": any(run.oversubscribed for run in runs),
            "too short to time well": point in short,
            busy.BUSY: point in taken,
            OUTLASTS: any(run.result.outlasts_run for run in runs if run.result),
        }
        found[point] = ", ".join(remark for remark in applies if applies[remark])
    return found


def remarks(sweep: AnySweep) -> dict[Any, str]:
    simulated = f"simulated, {names.timing(sweep)}" * sweep.series.simulated
    return {point: names.joined(simulated, doubt) for point, doubt in doubts(sweep).items()}


def numbers(sweep: Sweep[P, R]) -> Table:
    """A row for each good point, and one for all that ran alike."""
    timed, remarked = sweep.timed(), remarks(sweep)
    joules, caption = energy.columns(sweep.pooled_runs)
    rows = [
        {"Point": name}
        | sweep.study.cells(point, timed[point])
        | joules.get(point, {})
        | {"Remarks": remarked[point]}
        for point, name in names.as_run(sweep, timed).items()
    ]
    header = list(rows[0]) if rows else []
    cells = [[*row.values()] for row in rows]
    return Table(f"Numbers: {names.series(sweep)}", header, cells, caption=caption)


def times(repeats: Sequence[Result]) -> dict[str, str]:
    """The cells with the number of repeats, and the median and the range of their times."""
    found = [result.seconds for result in repeats]
    spread = f" ({number(min(found))} to {number(max(found))})" if len(found) > 1 else ""
    return {"Repeats": str(len(found)), "Seconds": number(statistics.median(found)) + spread}
