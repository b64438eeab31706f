"""What the tables of version 1.0 left to their settings.json, and later ones have in columns."""

import json
from pathlib import Path

from halolife_bench.errors import BenchError
from halolife_bench.spreadsheet import Row


def complete(rows: list[Row], study: str, settings: Path) -> None:
    if not rows or "asked_kernel" in rows[0].cells or study == "sync":
        return
    cells = {"asked_balance": "off"} if study == "delay" else {}  # that halolife moved no rows
    if rows[0].text("launcher") == "smpi":
        cells["timing"] = "measured"
    if settings.is_file() and settings.stat().st_size:
        try:
            asked = json.loads(settings.read_bytes())
            if "builds" not in asked:
                threads = "" if asked["threads"] == 1 else f"{asked['threads']:d}"
                cells |= {"asked_kernel": str(asked["kernel"]), "asked_threads": threads}
        except (ValueError, TypeError, KeyError):
            raise BenchError(f"{settings} is damaged: restore it, or remove it") from None
    for row in rows:
        row.cells.update(cells | row.cells)
