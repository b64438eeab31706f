"""Brings the tables and settings that version 1.0 wrote into today's form."""

import json
from pathlib import Path
from typing import Any

from halolife_bench.errors import BenchError
from halolife_bench.life.study import LifeStudy
from halolife_bench.spreadsheet import Row
from halolife_bench.study import AnyStudy


def complete(rows: list[Row], study: AnyStudy, settings: Path) -> None:
    """Fills in the columns whose values version 1.0 kept only in settings.json."""
    if not rows or "asked_kernel" in rows[0].cells or not isinstance(study, LifeStudy):
        return
    cells = {"asked_balance": study.balance_in_1_0}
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


def settings(old: dict[str, Any], study: AnyStudy) -> dict[str, Any]:
    """The result must plan the same runs in the same order, as queued jobs name runs by number."""
    board = {name: old.pop(name) for name in ("rows", "cols", "generations")}
    build = {"path": "", "checksum": old.pop("build")}
    found = old | {"boards": [], "builds": {"": build}, "programs": [""]}
    for name in "cores", "threads", "kernel", "noise":
        found[name] = [old[name]] if old[name] else []
    if isinstance(study, LifeStudy):
        found |= {"boards": [board], "balance": study.balance_in_1_0.split()}
    return found | {"timing": "measured" if old["launcher"] == "smpi" else ""}
