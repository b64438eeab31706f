"""Saves the scaling tables as CSV and LaTeX files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from halolife_bench import spreadsheet
from halolife_bench.content import Table
from halolife_bench.errors import BenchError
from halolife_bench.figures import rounded
from halolife_bench.scaling import latex

DIRECTORY = "tables"
TELLING_COLUMNS = 7  # our own CSV files begin with so many in every release

Row = dict[str, Any]  # by the columns of the CSV file


class Export(NamedTuple):
    table: Table
    rows: list[Row]


class _Plain(float):
    """A number that is written with six digits and no exponent."""

    def __format__(self, _: str) -> str:
        return rounded(float(self), 6)


def files(stem: str) -> list[str]:
    return [f"{DIRECTORY}/{stem}{suffix}" for suffix in (".csv", ".tex")]


def save(directory: Path, exports: Iterable[Export]) -> None:
    """Writes each table's files, unless one would replace a file that isn't such a table."""
    paths = {directory / name: export for export in exports for name in export.table.files}
    for path, (_, rows) in paths.items():
        header = ",".join(list(rows[0])[:TELLING_COLUMNS])
        beginning = header if path.suffix == ".csv" else latex.FIRST_LINE
        if path.exists() and not path.read_bytes().startswith(beginning.encode()):
            raise BenchError(f"{path}: not as the report wrote it, so it stays: move it away")
    for path, (table, rows) in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".csv":
            plain = ([_Plain(v) if type(v) is float else v for v in row.values()] for row in rows)
            spreadsheet.write(path, list(rows[0]), plain)
        else:
            latex.write(path, table, str(path.relative_to(directory / DIRECTORY).with_suffix("")))
