"""The files of sweeps: where they are, and reading and writing them.

Any number of sweeps share a directory. A sweep's NAME is STUDY-LAUNCHER[-PLATFORM][-LABEL]:

    DIR/NAME.csv                      one row for each run
    DIR/NAME/settings.json            what was asked for, so that the sweep can be continued
    DIR/NAME/traces/POINT/            asset-<i>-measure.csv, if the study traces some points
    DIR/NAME/jobs/                    the scripts and logs of Slurm jobs
    DIR/NAME/output/                  what each run of a --command printed
"""

import dataclasses
import functools
import json
import re
import typing
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

from halolife_bench import catalog, spreadsheet, version_1_0
from halolife_bench.catalog import OF_COMMANDS, STUDIES
from halolife_bench.errors import ELSEWHERE, BenchError
from halolife_bench.machine import Machine
from halolife_bench.records import AnyRun, Board, Energy, Run, Series
from halolife_bench.settings import LAUNCHERS, Build, Settings
from halolife_bench.study import AnyStudy, AnySweep, Sweep
from halolife_bench.user_table import headings

SETTINGS = "settings.json"
_SHARES = {"load_balance", "communication", "useful_work", "cpu_share"}
_DIVISORS = {"rows", "cols", "ranks", "threads", "assets", "step_us", "evolve_s", "elapsed_s"}
_DIVISORS |= {"seconds"}
_TELLING = ("study", "launcher", "repeat")  # the columns that every version's table has

# Scripts may count columns, so these follow those of version 1.0, and a new one goes at the end.
# A table that lacks one loads with the field's default.
LATER_COLUMNS = (
    *("nodes", "peak_memory_bytes", "rule", "boundary", "seed", "density", "input", "input_sha256"),
    *("options", "program", "asked_nodes", "asked_threads", "asked_kernel", "asked_balance"),
    *("jitter", "slow_ranks", "timing", "build", "environment", "caches"),
    *("devices", "device", "device_memory_bytes", "computed_share"),
    *("load_balance", "communication", "useful_work", "cpu_share", "balance_s"),
    *("slowest_rank", "slowest_speed"),
    *("joules", "updates_per_joule", "energy_note", "job_step"),
)


def load(directory: Path, others: Container[Path] = ()) -> list[AnySweep]:
    """All sweeps in a directory, sorted by the halolife command that they ran, and by name.

    `others` are files that are known to be no sweep's, whatever their names.
    """
    found = []
    for path in sorted(directory.iterdir()):
        named = re.fullmatch(rf"({'|'.join(STUDIES)})-(.*)\.csv", path.name, re.IGNORECASE)
        if not named or path in others or not path.is_file():
            continue
        # A file with a sweep's whole name is read even without a header, to say what is wrong.
        launched = named[2].lower().partition("-")[0] in LAUNCHERS
        if is_table(path) or (launched and not headings.has_times(path)):
            found += _sweep(path, named[1].lower())
    return sorted(found, key=lambda sweep: sweep.study.command)


def load_table(path: Path) -> list[AnySweep]:
    """The sweep in a table, if it has runs. It may have been renamed, so they name its study."""
    rows = spreadsheet.read(path, _TELLING)
    if rows and rows[0].text("study") not in STUDIES:
        raise rows[0].problem("study", f"not one of {', '.join(STUDIES)}")
    return _sweep(path, rows[0].text("study")) if rows else []


def is_table(path: Path) -> bool:
    """Whether the file is a sweep's table, even one that has lost a few columns."""
    return bool(_header(path))


def _header(path: Path) -> set[str]:
    rows = ({cell.lower() for cell in cells} for _, _, cells in spreadsheet.first_rows(path))
    return next((row for row in rows if len(row & {*_TELLING, "varied", "simulated"}) > 3), set())


def _sweep(path: Path, study: str) -> list[AnySweep]:
    runs = read(path, study)
    return [Sweep(path, _study_of(path, study), runs)] if runs else []


def _study_of(path: Path, study: str) -> AnyStudy:
    return catalog.find(study, study in OF_COMMANDS and "template" in _header(path))


def read(path: Path, study: str, directory: Path | None = None) -> list[AnyRun]:
    """Reads a table. `directory` is the sweep's own, by default DIR/NAME for DIR/NAME.csv."""
    kind = _study_of(path, study)
    required = [name for name in columns(study, kind.runs_command) if name not in LATER_COLUMNS]
    rows = spreadsheet.read(path, required, LATER_COLUMNS)
    version_1_0.complete(rows, kind, (directory or path.with_suffix("")) / SETTINGS)
    runs = [_parse_run(row, kind) for row in rows]
    for row, run in zip(rows, runs, strict=True):
        for column, usual in (vars(runs[0].series) | {"study": study}).items():
            if getattr(run.series, column) != usual:
                raise row.problem(column, f"not {usual!r}: give another sweep its own file")
    return runs


def write(path: Path, study: str, runs: Iterable[AnyRun], of_command: bool = False) -> None:
    header = columns(study, of_command)
    spreadsheet.write(path, header, ([*map(_flatten(run).get, header)] for run in runs))


def columns(study: str, of_command: bool = False) -> list[str]:
    parts = _parts(catalog.find(study, of_command))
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
            name: Build(**{key: build[key] for key in _fields(Build) if key in build})
            for name, build in found["builds"].items()
        }
        return Settings(**found)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise BenchError(f"{path} is damaged: {ELSEWHERE}") from None


def _parts(study: AnyStudy) -> dict[str, type]:
    point, result = study.point_type, study.result_type
    return {
        "series": Series,
        "point": point,
        "result": result,
        "machine": Machine,
        "energy": Energy,
    }


@functools.cache
def _fields(kind: type) -> dict[str, Any]:
    """The type of each field, in the order of the columns."""
    types = typing.get_type_hints(kind)
    return {field.name: types[field.name] for field in dataclasses.fields(kind)}


def _flatten(run: AnyRun) -> dict[str, spreadsheet.Value]:
    cells: dict[str, spreadsheet.Value] = {}
    for name, value in vars(run).items():
        cells |= vars(value) if dataclasses.is_dataclass(value) else {name: value}
    return cells


def _parse_run(row: spreadsheet.Row, study: AnyStudy) -> AnyRun:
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
    if column in _SHARES and round(value, 6) > 1:
        raise row.problem(column, "not a share from 0 to 1")
    return value
