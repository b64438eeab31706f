"""The scaling table of a proposal: for the page, and as CSV and LaTeX files."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from halolife_bench import records, spreadsheet
from halolife_bench.errors import BenchError
from halolife_bench.records import LifePoint
from halolife_bench.report import latex, names, tables
from halolife_bench.report.content import Table
from halolife_bench.report.curves import Sample
from halolife_bench.report.efficiency import Curve
from halolife_bench.values import show_size

DIRECTORY = "tables"
HEADER = ("Nodes", "Cores", "Time (s)", "Speed-up", "Efficiency", "Core-hours", "Peak memory")
GPU_HEADER = (
    *("Nodes", "GPUs", "Time (s)", "Speed-up", "Efficiency", "GPU-hours", "Peak memory"),
    "GPU memory",
)
COLUMNS = (
    *("nodes", "cores", "time_s", "speed_up", "efficiency", "core_hours", "peak_memory_bytes"),
    *("ranks", "threads", "repeats", "fastest_s", "slowest_s", "baseline", "remarks"),
    *("study", "where", "variant", "workload"),
    *("gpus", "gpu_hours", "device_memory_bytes", "device"),
)
BEGINNINGS = {".csv": ",".join(COLUMNS[:7]), ".tex": latex.FIRST_LINE}


@dataclass(frozen=True)
class Row:
    point: LifePoint
    nodes: set[int]
    cores: int
    time: Sample
    speed_up: float
    efficiency: float
    peak_memory: int | None
    remarks: str
    gpus: int | None  # None for a CPU kernel
    device_memory: int | None

    @property
    def core_hours(self) -> float:
        return self.cores * self.time.median / 3600

    @property
    def gpu_hours(self) -> float | None:
        return self.gpus and self.gpus * self.time.median / 3600


class _Plain(float):
    """Is written with six digits and no exponent."""

    def __format__(self, _: str) -> str:
        return np.format_float_positional(float(self), precision=6, fractional=False, trim="-")


def rows(curve: Curve) -> list[Row]:
    timed, remarks = curve.sweep.timed(), tables.remarks(curve.sweep)
    usable = {run.point: run.cores for run in curve.sweep.runs if run.oversubscribed and run.cores}
    figures = curve.points, curve.nodes, curve.times, curve.speed_ups(), curve.efficiencies()
    found = []
    for point, nodes, time, speed_up, efficiency in zip(*figures, strict=True):
        peaks = [result.peak_memory_bytes or 0 for result in timed[point]]
        cores = min(point.workers, usable.get(point, point.workers))
        peak = max(peaks) if all(peaks) else None
        gpus = max(r.devices or point.ranks for r in timed[point]) if point.on_gpus else None
        on_device = max(result.device_memory_bytes or 0 for result in timed[point]) or None
        ratios = speed_up.median, efficiency.median
        found.append(Row(point, nodes, cores, time, *ratios, peak, remarks[point], gpus, on_device))
    return found


def table(curve: Curve) -> Table:
    found = rows(curve)
    cells = [
        [
            names.span(row.nodes) if row.nodes else names.UNKNOWN,
            _gpus(row) if row.gpus else _cores(row),
            _digits(row.time.median),
            f"{row.speed_up:,.2f}",
            f"{row.efficiency:.1%}",
            _digits(row.gpu_hours or row.core_hours),
            _size(row.peak_memory),
            *[_size(row.device_memory)] * curve.on_gpus,
        ]
        for row in found
    ]
    where = names.joined(names.series(curve.sweep, curve.points), names.short(curve.variant, 200))
    repeats = {len(row.time.values) for row in found}
    work = names.workload(curve.study, curve.sweep.timed())  # the title has the rest
    crowded = any(row.time.oversubscribed for row in found)
    sharing = "Cores given as W on C were oversubscribed: W workers shared C cores."
    if curve.on_gpus:
        sharing = "GPUs given as W on G were oversubscribed: W ranks had G GPUs, or too few cores."
    caption = [
        work and f"{names.capital(work)}.",
        f"The baseline is {curve.size(curve.base.x)}.",
        f"A time is the median of {names.span(repeats)} runs." * (max(repeats) > 1),
        f"Times and {curve.unit}-hours leave out start-up and output. Memory is that of one rank.",
        sharing * crowded,
        names.provenance(curve.sweep),
    ]
    title = f"{curve.study.title()} scaling: {where}"
    text = " ".join(filter(None, caption))
    header = GPU_HEADER if curve.on_gpus else HEADER
    return Table(title, header, cells, folded=False, caption=text, files=_files(curve))


def save(directory: Path, curves: Sequence[Curve]) -> None:
    """Writes each curve's files, unless one would replace a file that isn't such a table."""
    paths = {directory / name: curve for curve in curves for name in _files(curve)}
    for path in paths:
        if path.exists() and not path.read_bytes().startswith(BEGINNINGS[path.suffix].encode()):
            raise BenchError(f"{path}: not as the report wrote it, so it stays: move it away")
    for path, curve in paths.items():
        path.parent.mkdir(exist_ok=True)
        if path.suffix == ".csv":
            spreadsheet.write(path, COLUMNS, [_values(curve, row) for row in rows(curve)])
        else:
            latex.write(path, table(curve))


def _cores(row: Row) -> str:
    if not row.time.oversubscribed:
        return f"{row.cores:,}"
    # halolife may have found its workers crowded although the launcher counted a core for each.
    cores = f"{row.cores:,}" if row.cores < row.point.workers else "fewer"
    return f"{row.point.workers:,} on {cores}"


def _gpus(row: Row) -> str:
    return f"{row.point.workers:,} on " * row.time.oversubscribed + f"{row.gpus:,}"


def _size(size: int | None) -> str:
    return show_size(size) if size else names.UNKNOWN


def _files(curve: Curve) -> list[str]:
    return [f"{DIRECTORY}/{curve.stem}{suffix}" for suffix in BEGINNINGS]


def _values(curve: Curve, row: Row) -> list[spreadsheet.Value]:
    nodes = names.span(row.nodes) if row.nodes else names.UNKNOWN
    return [
        min(row.nodes) if len(row.nodes) == 1 else nodes,
        row.cores,
        *map(_Plain, (row.time.median, row.speed_up, row.efficiency, row.core_hours)),
        row.peak_memory or names.UNKNOWN,
        *(row.point.ranks, row.point.threads, len(row.time.values)),
        *map(_Plain, (min(row.time.values), max(row.time.values))),
        row.time is curve.base,
        row.remarks,
        curve.study,
        names.series(curve.sweep, curve.points),
        curve.variant,
        names.workload(curve.study, curve.points),
        row.gpus,
        row.gpu_hours and _Plain(row.gpu_hours),
        row.device_memory,
        records.device_names(run for run in curve.sweep.runs if run.point == row.point),
    ]


def _digits(value: float) -> str:
    """Three significant digits or more, with their zeros and no exponent."""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(float(f'{value:.3g}'))))}f}"
