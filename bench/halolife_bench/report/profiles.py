"""The report's section on the profiles in a directory, and in those directly below it.

Profiles that were set aside for a newer one are left out.
"""

import json
from pathlib import Path
from typing import Any

from halolife_bench.content import Picture, Section, Table
from halolife_bench.errors import BenchError
from halolife_bench.figures import number
from halolife_bench.presentation import metrics, names


def sections(root: Path) -> list[Section]:
    below = sorted(root.glob("*/profile.json"))
    current = [record for record in below if not record.parent.name.startswith("earlier-profile-")]
    records = [*root.glob("profile.json"), *current]
    if not records:
        return []
    caption = "The run's rate, under the limits that memory and the logic units set."
    rooflines = [record.with_name("roofline.png") for record in records]
    pictures = [Picture(path, caption) for path in rooflines if path.exists()]
    tables = [table for path in records for table in _tables(path, str(path.relative_to(root)))]
    introduction = "One profiled run. A dash is a figure that the machine couldn't count."
    return [Section("Profile", introduction, tables=tables, pictures=pictures)]


def _tables(path: Path, name: str) -> list[Table]:
    """Earlier releases stored neither metrics nor energy."""
    try:
        record = json.loads(path.read_bytes())
        notes = " ".join(f"Note: {note}." for note in record.get("notes", []))
        tables = [_table(f"Regions: {name}", record["regions"], notes)]
        if energy := record.get("energy"):
            note = str(energy.pop("energy_note"))
            tables.append(_table(f"Energy: {name}", [energy], f"{names.capital(note)}."))
        return tables + metrics.tables(record.get("metrics", []), f": {name}")
    except (ValueError, LookupError, TypeError, AttributeError):
        raise BenchError(f"{path}: not as halolife-bench profile wrote it") from None


def _table(title: str, rows: list[dict[str, Any]], caption: str) -> Table:
    header = [column.replace("_", " ") for column in rows[0]]
    cells = [list(map(_cell, row.values())) for row in rows]
    return Table(title, header, cells, folded=False, caption=caption)


def _cell(value: str | float | None) -> str:
    return "-" if value is None else value if isinstance(value, str) else number(value)
