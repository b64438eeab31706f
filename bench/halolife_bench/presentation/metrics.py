"""The tables of likwid's metrics, from a profile's record, for the terminal and the report."""

from typing import Any

from halolife_bench.content import Table, grouped
from halolife_bench.figures import number

CAPTION = (
    "At a dash, the counters read 0 or the region is too short for an energy meter. A counter that "
    "a socket shares covers all its cores while its first thread is in the region."
)


def tables(metrics: list[dict[str, Any]], suffix: str = "") -> list[Table]:
    """One for each group, with a row for each metric and a column for each region."""
    found = []
    for group, own in grouped(metrics, lambda metric: metric["group"]).items():
        regions = dict.fromkeys(str(metric["region"]) for metric in own)
        rows = [
            [str(name), str(cells[0]["over_threads"])]
            + [number(cell["value"]) if cell["value"] else "-" for cell in cells]
            for name, cells in grouped(own, lambda metric: metric["metric"]).items()
        ]
        header = ["metric", "over threads", *regions]
        found.append(Table(f"Group {group}{suffix}", header, rows, folded=False, caption=CAPTION))
    return found
