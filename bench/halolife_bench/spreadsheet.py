"""CSV that is safe to open in a spreadsheet, and that still loads when one has saved it again."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from halolife_bench.errors import BenchError

Value = str | int | float | bool | None

MAX_BYTES = 100_000_000
TITLE_LINES = 20  # the header is among these
HEAD_BYTES = 32_768  # which hold them
DELIMITERS = ",;\t|"
LOSES_DIGITS = 10**15  # a spreadsheet keeps 15 digits of a number, so a longer one is text

# What a spreadsheet would take for a formula, a number, a date or a truth value. Such text is
# written after an apostrophe, and so is text that starts with one.
NOT_PLAIN_TEXT = re.compile(r"\s*[=+\-@'].*|[\t\r].*|[\d\s.,:/e%$()+-]+|true|false", re.I | re.S)
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.I)
MAYBE_GROUPED = re.compile(r"[1-9]\d{0,2}([.,\s']\d{3})+([.,]\d+)?")
TRUTH = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


def write(path: Path, header: Sequence[str], rows: Iterable[Sequence[Value]]) -> None:
    """Replaces the file atomically, so that an interruption leaves the old one."""
    draft = path.with_name(f".{path.name}.tmp")
    with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(map(_cell, row) for row in rows)
    draft.replace(path)


def _cell(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"  # a spreadsheet would translate TRUE and FALSE
    if isinstance(value, float):
        return f"{value:.9g}"
    if isinstance(value, int) and value >= LOSES_DIGITS:
        return f"'{value}"
    if isinstance(value, str) and NOT_PLAIN_TEXT.fullmatch(value):
        return f"'{value}"
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Row:
    place: str  # file and line
    cells: dict[str, str]
    decimal_mark: str

    def problem(self, column: str, cause: str) -> BenchError:
        return BenchError(f"{self.place}: {column} is {self.cells[column][:40]!r}, {cause}")

    def text(self, column: str) -> str:
        return self.cells[column].removeprefix("'")

    def truth(self, column: str) -> bool:
        try:
            return TRUTH[self.text(column).lower()]
        except KeyError:
            raise self.problem(column, "not yes or no") from None

    def number(self, column: str) -> float:
        text = self.text(column)
        foreign = set(text) & set(".,' \xa0\u202f") - {self.decimal_mark}
        if foreign and MAYBE_GROUPED.fullmatch(text):
            raise self._grouped(column)
        if not NUMBER.fullmatch(text) or math.isinf(value := float(text.replace(",", "."))):
            raise self.problem(column, "not a plain number")
        return value

    def integer(self, column: str) -> int:
        text = self.text(column)
        if re.fullmatch(r"\d{1,20}", text):
            return int(text)
        if MAYBE_GROUPED.fullmatch(text):
            raise self._grouped(column)
        if not (value := self.number(column)).is_integer():
            raise self.problem(column, "not a whole number")
        if value >= LOSES_DIGITS:
            raise self.problem(column, "which has lost digits: import the column as text")
        return int(value)

    def _grouped(self, column: str) -> BenchError:
        return self.problem(column, "which may have a thousands separator: save it without")


def read(path: Path, columns: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under a header that has these columns, in any order and among any others."""
    text = _decode(path)
    try:
        delimiter, header_line, header = find_header(path, text, columns, optional)
    except csv.Error as error:
        raise BenchError(f"{path}: not CSV: {error}") from None
    body = lines(path, text, delimiter, header_line)
    mark = decimal_mark(cell for _, cells in body for cell in cells)
    return [row_of(f"{path}:{line}", header, cells, mark) for line, cells in body]


def lines(path: Path, text: str, delimiter: str, after: int) -> list[tuple[int, list[str]]]:
    """The number and the cells of each line after this one, unless it is blank."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        found = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise BenchError(f"{path}: not CSV: {error}") from None
    return [(line, cells) for line, cells in found if line > after and any(cells)]


def first_rows(path: Path) -> list[tuple[str, int, list[str]]]:
    """The delimiter, line and cells of each way to read a line that may be the header."""
    text = any_text(path, HEAD_BYTES).replace("\0", "")
    return [
        (delimiter, line, cells)
        for delimiter in DELIMITERS
        for line, cells in lines(path, text, delimiter, 0)[:TITLE_LINES]
    ]


def any_text(path: Path, most: int = -1) -> str:
    """UTF-8 or UTF-16. Bytes of another encoding are replaced, which spoils no number."""
    if most < 0:
        _check_size(path)
    with path.open("rb") as file:
        data = file.read(most)
    return data.decode(json.detect_encoding(data), errors="replace")


def decimal_mark(cells: Iterable[str]) -> str:
    return "," if any(re.fullmatch(r"0,\d+|\d+,(\d\d?|\d{4,})", cell) for cell in cells) else "."


def row_of(place: str, header: Sequence[str], cells: Sequence[str], mark: str) -> Row:
    if len(cells) < len(header) or any(cells[len(header) :]):
        raise BenchError(f"{place}: {len(cells)} cells under {len(header)} columns")
    return Row(place, dict(zip(header, cells, strict=False)), mark)


def _check_size(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise BenchError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB")


def _decode(path: Path) -> str:
    _check_size(path)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BenchError(f"{path}: not UTF-8 text: save it as CSV UTF-8") from None


def find_header(
    path: Path, text: str, columns: Sequence[str], optional: Sequence[str] = ()
) -> tuple[str, int, list[str]]:
    """The delimiter, line and names of the row that names the most columns. Titles may precede."""
    candidates = [
        (delimiter, line, ["_".join(cell.lower().split()) for cell in cells])
        for line, words in enumerate(text.split("\n", TITLE_LINES)[:TITLE_LINES], 1)
        for delimiter in DELIMITERS
        for cells in csv.reader([words], delimiter=delimiter, skipinitialspace=True)
    ]
    delimiter, line, header = max(candidates, key=lambda found: len(set(found[2]) & set(columns)))
    missing = [column for column in columns if column not in header]
    if len(missing) == len(columns):
        raise BenchError(f"{path}: no header row with the columns {', '.join(columns[:3])}, ...")
    if missing:
        raise BenchError(f"{path}:{line}: the header lacks {', '.join(missing)}")
    if twice := [column for column in (*columns, *optional) if header.count(column) > 1]:
        raise BenchError(f"{path}:{line}: the header has {twice[0]} twice")
    while not header[-1]:
        header.pop()
    return delimiter, line, header
