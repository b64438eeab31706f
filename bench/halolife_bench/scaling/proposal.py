"""The scaling table of a proposal: for the page, and as CSV and LaTeX files."""

import math

from halolife_bench import records
from halolife_bench.content import Table
from halolife_bench.presentation import names, tables
from halolife_bench.presentation.curves import Sample
from halolife_bench.scaling import exports
from halolife_bench.scaling.efficiency import Curve
from halolife_bench.scaling.exports import Export, Row
from halolife_bench.values import show_size

HEADER = ("Nodes", "Cores", "Time (s)", "Speed-up", "Efficiency", "Core-hours", "Peak memory")


def _rows(curve: Curve) -> list[Row]:
    timed, remarks = curve.sweep.timed(), tables.remarks(curve.sweep)
    usable = {run.point: run.cores for run in curve.sweep.runs if run.oversubscribed and run.cores}
    figures = curve.points, curve.nodes, curve.times, curve.speed_ups(), curve.efficiencies()
    found = []
    for point, nodes, time, speed_up, efficiency in zip(*figures, strict=True):
        peaks = [getattr(result, "peak_memory_bytes", 0) or 0 for result in timed[point]]
        on_device = [getattr(result, "device_memory_bytes", 0) or 0 for result in timed[point]]
        cores = min(point.workers, usable.get(point, point.workers))
        devices = [getattr(result, "devices", 0) or point.ranks for result in timed[point]]
        gpus = max(devices) if point.on_gpus else None
        row = {
            "nodes": min(nodes) if len(nodes) == 1 else names.span(nodes),
            "cores": cores,
            "time_s": time.median,
            "speed_up": speed_up.median,
            "efficiency": efficiency.median,
            "core_hours": cores * time.median / 3600,
            "peak_memory_bytes": max(peaks) if all(peaks) else names.UNKNOWN,
            **{"ranks": point.ranks, "threads": point.threads, "repeats": len(time.values)},
            **{"fastest_s": min(time.values), "slowest_s": max(time.values)},
            "baseline": time is curve.base,
            "remarks": remarks[point],
            "study": curve.study.name,
            "where": names.series(curve.sweep, curve.points),
            "variant": curve.variant,
            "workload": curve.study.workload(curve.points),
            "gpus": gpus,
            "gpu_hours": gpus and gpus * time.median / 3600,
            "device_memory_bytes": max(on_device) or None,
            "device": records.device_names(r for r in curve.sweep.runs if r.point == point),
        }
        unknown = ["ranks", "threads"] * (not point.tells_ranks)
        unknown += ["cores", "core_hours"] * (curve.unit != "core" and not point.tells_ranks)
        found.append(row | dict.fromkeys(unknown))
    return found


def table(curve: Curve) -> Table:
    cells = [
        [
            names.span(nodes),
            _workers(row, time),
            _digits(row["time_s"]),
            f"{row['speed_up']:,.2f}",
            f"{row['efficiency']:.1%}",
            _digits(row["gpu_hours"] or row["core_hours"] or time.x * time.median / 3600),
            _size(row["peak_memory_bytes"]),
            *[_size(row["device_memory_bytes"])] * curve.on_gpus,
        ]
        for row, nodes, time in zip(_rows(curve), curve.nodes, curve.times, strict=True)
    ]
    where = names.joined(names.series(curve.sweep, curve.points), names.short(curve.variant, 200))
    repeats = {len(time.values) for time in curve.times}
    work = curve.study.workload(curve.sweep.timed())  # the title has the rest
    oversubscribed = any(time.oversubscribed for time in curve.times)
    sharing = "Cores given as W on C were oversubscribed: W workers shared C cores."
    if curve.on_gpus:
        sharing = "GPUs given as W on G were oversubscribed: W ranks had G GPUs, or too few cores."
    threads = max(point.threads for point in curve.points)
    caption = [
        work and f"{names.capital(work)}.",
        f"The baseline is {curve.size(curve.base.x)}.",
        f"A time is the median of {names.span(repeats)} runs." * (max(repeats) > 1),
        curve.study.timed_part(curve.sweep) * bool(curve.sweep.series.launcher),
        f"{names.capital(curve.unit)}-hours are of these times.",
        "Memory is that of one rank." * (not curve.study.runs_command),
        f"A rank has up to {threads:,} threads." * (threads > 1 and curve.points[0].tells_ranks),
        sharing * oversubscribed,
        names.provenance(curve.sweep),
    ]
    title = f"{curve.study.title}: {where}"
    text = " ".join(filter(None, caption))
    header = tuple(heading.replace("Core", names.capital(curve.unit)) for heading in HEADER)
    header += ("GPU memory",) * curve.on_gpus
    if curve.study.runs_command:  # it doesn't tell its memory, and a user's table may lack nodes
        kept = slice(0 if any(curve.nodes) and curve.unit != "node" else 1, len(HEADER) - 1)
        header, cells = header[kept], [row[kept] for row in cells]
    return Table(title, header, cells, folded=False, caption=text, files=exports.files(curve.stem))


def export(curve: Curve) -> Export:
    return Export(table(curve), _rows(curve))


def _workers(row: Row, time: Sample) -> str:
    workers = int(time.x)
    units = row["gpus"] or row["cores"] or workers
    if not time.oversubscribed:
        return f"{units:,}"
    # halolife may have found too few cores, although the launcher counted one for each worker.
    return f"{workers:,} on " + (f"{units:,}" if row["gpus"] or units < workers else "fewer")


def _size(size: object) -> str:
    return show_size(size) if isinstance(size, int) else names.UNKNOWN


def _digits(value: float) -> str:
    """Three significant digits or more, with their zeros and no exponent."""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(float(f'{value:.3g}'))))}f}"
