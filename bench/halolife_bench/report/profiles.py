"""The report's section on the profiles in a directory, and in those directly below it.

Profiles that were set aside for a newer one are left out.
"""

import json
from pathlib import Path

from halolife_bench.content import Picture, Section, Table
from halolife_bench.errors import BenchError
from halolife_bench.figures import number


def sections(root: Path) -> list[Section]:
    below = sorted(root.glob("*/profile.json"))
    current = [record for record in below if not record.parent.name.startswith("earlier-profile-")]
    records = [*root.glob("profile.json"), *current]
    if not records:
        return []
    caption = "The run's rate, under the limits that memory and the logic units set."
    rooflines = [record.with_name("roofline.png") for record in records]
    pictures = [Picture(path, caption) for path in rooflines if path.exists()]
    tables = [_regions(record, str(record.relative_to(root))) for record in records]
    introduction = "One profiled run. A dash is a figure that the machine couldn't count."
    return [Section("Profile", introduction, tables=tables, pictures=pictures)]


def _regions(path: Path, name: str) -> Table:
    try:
        regions = json.loads(path.read_bytes())["regions"]
        header = [column.replace("_", " ") for column in regions[0]]
        rows = [list(map(_cell, region.values())) for region in regions]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise BenchError(f"{path}: not as halolife-bench profile wrote it") from None
    return Table(f"Regions: {name}", header, rows, folded=False)


def _cell(value: str | float | None) -> str:
    return "-" if value is None else value if isinstance(value, str) else number(value)
