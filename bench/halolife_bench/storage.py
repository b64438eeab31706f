"""The files of sweeps: where they are, and reading and writing them.

Any number of sweeps share a directory. A sweep's NAME is STUDY-LAUNCHER[-PLATFORM][-LABEL]:

    DIR/NAME.csv                      one row for each run
    DIR/NAME/settings.json            what was asked for, so that the sweep can be continued
    DIR/NAME/traces/POINT/            asset-<i>-measure.csv, if the study traces some points
    DIR/NAME/jobs/                    the scripts and logs of Slurm jobs
"""

import dataclasses
import functools
import json
import re
import typing
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

from halolife_bench import spreadsheet, version_1_0
from halolife_bench.catalog import STUDIES
from halolife_bench.errors import ELSEWHERE, BenchError
from halolife_bench.machine import Machine
from halolife_bench.records import AnyRun, Board, Run, Series
from halolife_bench.settings import Build, Settings
from halolife_bench.study import AnySweep, Sweep

SETTINGS = "settings.json"
_DIVISORS = {"rows", "cols", "ranks", "threads", "assets", "step_us", "evolve_s", "elapsed_s"}

# Scripts may count columns, so these follow those of version 1.0, and a new one goes at the end.
# A table that lacks one loads with the field's default.
LATER_COLUMNS = (
    *("nodes", "peak_memory_bytes", "rule", "boundary", "seed", "density", "input", "input_sha256"),
    *("options", "program", "asked_nodes", "asked_threads", "asked_kernel", "asked_balance"),
    *("jitter", "slow_ranks", "timing", "build", "environment", "caches"),
    *("devices", "device", "device_memory_bytes", "computed_share"),
    *("load_balance", "communication", "useful_work", "cpu_share", "balance_s"),
    *("slowest_rank", "slowest_speed"),
)


def load(directory: Path, others: Container[Path] = ()) -> list[AnySweep]:
    """All sweeps in a directory, sorted by the halolife command that they ran, and by name.

    `others` are files that are known to be no sweep's, whatever their names.
    """
    found = []
    for path in sorted(directory.iterdir()):
        named = re.fullmatch(rf"({'|'.join(STUDIES)})-.*\.csv", path.name, re.IGNORECASE)
        if named and path not in others and (runs := read(path, study := named[1].lower())):
            found.append(Sweep(path, STUDIES[study], runs))
    return sorted(found, key=lambda sweep: sweep.study.command)


def read(path: Path, study: str, directory: Path | None = None) -> list[AnyRun]:
    """Reads a table. `directory` is the sweep's own, by default DIR/NAME for DIR/NAME.csv."""
    required = [column for column in columns(study) if column not in LATER_COLUMNS]
    rows = spreadsheet.read(path, required, LATER_COLUMNS)
    version_1_0.complete(rows, STUDIES[study], (directory or path.with_suffix("")) / SETTINGS)
    runs = [_parse_run(row, study) for row in rows]
    for row, run in zip(rows, runs, strict=True):
        for column, usual in (vars(runs[0].series) | {"study": study}).items():
            if getattr(run.series, column) != usual:
                raise row.problem(column, f"not {usual!r}: give another sweep its own file")
    return runs


def write(path: Path, study: str, runs: Iterable[AnyRun]) -> None:
    header = columns(study)
    spreadsheet.write(path, header, ([*map(_flatten(run).get, header)] for run in runs))


def columns(study: str) -> list[str]:
    parts = _parts(study)
    found = [
        column
        for name in _fields(Run)
        for column in (_fields(parts[name]) if name in parts else [name])
    ]
    return [c for c in found if c not in LATER_COLUMNS] + [c for c in LATER_COLUMNS if c in found]


def write_settings(directory: Path, settings: Settings) -> None:
    (directory / SETTINGS).write_text(json.dumps(dataclasses.asdict(settings), indent=1) + "\n")


def stored_settings(directory: Path) -> Settings | None:
    """The settings of the last command that wrote to this sweep, if there was one."""
    path = directory / SETTINGS
    return read_settings(directory) if path.is_file() and path.stat().st_size else None


def read_settings(directory: Path) -> Settings:
    path = directory / SETTINGS
    try:
        found = json.loads(path.read_bytes())
        study = STUDIES[found["study"]]
        if "builds" not in found:
            found = version_1_0.settings(found, study)
        found["boards"] = [Board(**board) for board in found["boards"]]
        found["builds"] = {  # version 1.1 stored further keys
            name: Build(build["path"], build["checksum"], build.get("mpi", ""))
            for name, build in found["builds"].items()
        }
        return Settings(**found)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise BenchError(f"{path} is damaged: {ELSEWHERE}") from None


def _parts(study: str) -> dict[str, type]:
    point, result = STUDIES[study].point_type, STUDIES[study].result_type
    return {"series": Series, "point": point, "result": result, "machine": Machine}


_fields = functools.cache(typing.get_type_hints)


def _flatten(run: AnyRun) -> dict[str, spreadsheet.Value]:
    cells: dict[str, spreadsheet.Value] = {}
    for name, value in vars(run).items():
        cells |= vars(value) if dataclasses.is_dataclass(value) else {name: value}
    return cells


def _parse_run(row: spreadsheet.Row, study: str) -> AnyRun:
    if row.text("status") not in ("ok", "failed"):
        raise row.problem("status", "not ok or failed")
    parts = _parts(study)
    values = {
        name: _parse_cell(row, name, kind)
        for name, kind in _fields(Run).items()
        if name not in parts
    }
    if values["status"] == "failed":
        values["result"] = None
        del parts["result"]
    for name, part in parts.items():
        present = {column: kind for column, kind in _fields(part).items() if column in row.cells}
        values[name] = part(**{c: _parse_cell(row, c, kind) for c, kind in present.items()})
    return Run(**values)


def _parse_cell(row: spreadsheet.Row, column: str, kind: object) -> Any:
    text = row.text(column)
    if column == "digest" and not re.fullmatch("([0-9a-f]{16})?", text):
        raise row.problem(column, "not 16 hex digits: have the spreadsheet import it as text")
    if kind is str:
        return text
    if kind is bool:
        return row.truth(column)
    if kind in (int | None, float | None) and not text:
        return None
    value = row.number(column) if kind in (float, float | None) else row.integer(column)
    if value < 0:
        raise row.problem(column, "which is negative")
    if value == 0 and column in _DIVISORS:
        raise row.problem(column, "not above 0")
    return value
