"""Recognises an ensemble's tables by their header, and reads them in blocks of checked rows."""

import csv
import enum
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from halolife_bench import spreadsheet
from halolife_bench.errors import BenchError

Block = NDArray[Any]  # a field for each column, with NaN for an empty cell

BLOCK_CHARACTERS = 1 << 20
HEAD_BYTES = 8192
POINT = ("rule", "rows", "cols", "boundary", "density")
TEXT = {"rule", "boundary"}
WHOLE = {"rows", "cols", "lifetime", "period", "population", "soups", "unsettled", "generation"}
POSITIVE = {"rows", "cols", "period", "soups"}
FRACTIONS = {"density", "density_mean", "density_se"}
OPTIONAL = {"lifetime", "period", "lifetime_mean", "period_mean"}
OPTIONAL |= {"lifetime_se", "period_se", "population_se", "density_se"}


class Kind(enum.Enum):
    """Each with the columns that are read, after those of the point."""

    SUMMARY = (
        *("soups", "unsettled", "lifetime_mean", "lifetime_se"),
        *("period_mean", "period_se", "population_mean", "population_se"),
    )
    SOUPS = ("lifetime", "period", "population")
    STATS = ("generation", "density_mean", "density_se")


def kind_of(path: Path) -> Kind | None:
    """A header that lacks a few columns counts too, so that reading the file names them."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            # Without its zeros, UTF-16 is recognised too, and then refused with a remedy.
            head = file.read(HEAD_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    except PermissionError:
        return None
    for line in head.lower().splitlines()[: spreadsheet.TITLE_LINES]:
        cells = {"_".join(cell.replace('"', "").split()) for cell in re.split(r"[,;\t|]", line)}
        for kind in Kind:
            # A sweep's table has the point's columns and the population too.
            if len(cells & set(POINT)) >= 3 and cells & set(kind.value) - {"population"}:
                return kind
    return None


def blocks(path: Path, kind: Kind) -> Iterator[Block]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from _blocks(path, kind, file)
    except UnicodeDecodeError:
        raise BenchError(f"{path}: not UTF-8 text: save it as CSV UTF-8") from None
    except csv.Error as error:
        raise BenchError(f"{path}: not CSV: {error}") from None


def _blocks(path: Path, kind: Kind, file: TextIO) -> Iterator[Block]:
    head = file.read(HEAD_BYTES) + file.readline(BLOCK_CHARACTERS)
    columns = (*POINT, *kind.value)
    delimiter, line, header = spreadsheet.find_header(path, head, columns)
    body = head.split("\n")[line:]
    mark = spreadsheet.decimal_mark(itertools.chain(*csv.reader(body, delimiter=delimiter)))
    layout = _Layout(path, columns, header, delimiter, mark)
    text, total = "\n".join(body), path.stat().st_size
    with tqdm(total=total, unit="B", unit_scale=True, delay=2, leave=False, disable=None) as bar:
        while text := text + file.read(BLOCK_CHARACTERS) + file.readline(BLOCK_CHARACTERS):
            block = layout.parse_plain(text)
            if block is None or any(wrong.any() for _, wrong, _ in _checks(block, columns)):
                block = layout.parse_cells(text, line)
            if len(block):
                yield block
            bar.update(len(text))
            text, line = "", line + text.count("\n")


@dataclass(frozen=True)
class _Layout:
    path: Path
    columns: tuple[str, ...]  # those that are read
    header: list[str]
    delimiter: str
    decimal_mark: str

    def parse_plain(self, text: str) -> Block | None:
        """The fast way, for rows as halolife writes them. Returns None for any others."""
        if self.decimal_mark != "." or not text.strip() or any(c in text for c in "\"' "):
            return None
        gap = self.delimiter
        if 2 * gap in text:  # twice, since matches don't overlap
            text = text.replace(2 * gap, f"{gap}nan{gap}").replace(2 * gap, f"{gap}nan{gap}")
        lines = text.replace(f"{gap}\n", f"{gap}nan\n").split("\n")
        fields = [
            _field(name) if name in self.columns else (f"unused {index}", "U1")
            for index, name in enumerate(self.header)
        ]
        try:
            return np.loadtxt(lines, np.dtype(fields), delimiter=gap, comments=None, ndmin=1)
        except ValueError:
            return None

    def parse_cells(self, text: str, lines_before: int) -> Block:
        """Reads what a spreadsheet has saved, and names the line of any mistake."""
        reader = csv.reader(text.split("\n"), delimiter=self.delimiter, skipinitialspace=True)
        rows = [
            spreadsheet.row_of(
                f"{self.path}:{lines_before + reader.line_num}",
                self.header,
                cells,
                self.decimal_mark,
            )
            for cells in ([cell.strip() for cell in cells] for cells in reader)
            if any(cells)
        ]
        values = [tuple(_value(row, name) for name in self.columns) for row in rows]
        block = np.array(values, list(map(_field, self.columns)))
        for name, wrong, cause in _checks(block, self.columns):
            if wrong.any():
                raise rows[int(wrong.argmax())].problem(name, cause)
        return block


def _field(name: str) -> tuple[str, str]:
    return name, "O" if name in TEXT else "f8"


def _value(row: spreadsheet.Row, name: str) -> str | float:
    if name in TEXT:
        return row.text(name).lower() if name == "boundary" else row.text(name)
    if name in OPTIONAL and not row.text(name):
        return np.nan
    return row.integer(name) if name in WHOLE else row.number(name)


def _checks(block: Block, columns: tuple[str, ...]) -> Iterator[tuple[str, Block, str]]:
    """Each is a column, the rows in which it is wrong, and why."""
    yield "rule", (block["rule"] == "") | (block["rule"] == "nan"), "not a rule"
    unknown = (block["boundary"] != "torus") & (block["boundary"] != "dead")
    yield "boundary", unknown, "not dead or torus"
    for name in (name for name in columns if name not in TEXT):
        values, least, most = block[name], int(name in POSITIVE), 1 if name in FRACTIONS else 10**15
        good = (values >= least) & (values <= most)
        if name in WHOLE:
            good &= values == np.floor(values)
        if name in OPTIONAL:
            good |= np.isnan(values)
        yield name, ~good, f"not from {least} to {most:,}"
    if "lifetime" in columns:
        lone = np.isnan(block["lifetime"]) != np.isnan(block["period"])
        yield "lifetime", lone, "but a soup has both a lifetime and a period, or neither"
    if "soups" in columns:
        settled = block["soups"] - block["unsettled"]
        yield "unsettled", settled < 0, "more than the soups"
        for name in "lifetime_mean", "period_mean":
            yield name, np.isnan(block[name]) != (settled == 0), "which doesn't fit unsettled"
