"""The table of a profile: each region's time, calls and counters."""

from typing import Any

from halolife_bench import spreadsheet
from halolife_bench.content import aligned
from halolife_bench.profile import counters, names
from halolife_bench.records import LifePoint

# The marker regions, each with its name among the `seconds` of halolife's result.
REGIONS = {name: name for name in ("interior", "edges", "halo_wait", "clock_wait")} | {
    "io": "output"
}
COLUMNS = {
    "region": "region",
    "seconds": "seconds",
    "calls": "calls",
    "instructions_per_cycle": "instr/cycle",
    **{f"{level}_bytes_per_update": f"{level} B/update" for level in names.LEVELS},
}

Row = list[spreadsheet.Value]


def updates(point: LifePoint) -> int:
    return point.rows * point.cols * point.generations


def tabulate(
    point: LifePoint, result: dict[str, Any], counted: dict[str, counters.Region]
) -> list[Row]:
    rows: list[Row] = []
    for name, timed_as in REGIONS.items():
        region = counted.get(name, counters.Region())
        calls = region.calls if counted else None
        traffic = [
            region.traffic[level] / updates(point) if level in region.traffic else None
            for level in names.LEVELS
        ]
        rows.append(
            [name, result["seconds"][timed_as], calls, region.instructions_per_cycle, *traffic]
        )
    return rows


def as_text(rows: list[Row]) -> list[str]:
    def show(value: spreadsheet.Value) -> str:
        return "-" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)

    lines = [list(COLUMNS.values()), *([*map(show, row)] for row in rows)]
    return aligned(lines, "<".ljust(len(COLUMNS), ">"))
