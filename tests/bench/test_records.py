"""The results CSV: what is written, and what a spreadsheet makes of it."""

import csv
import dataclasses
import io
import re

import pytest

from halolife_bench import storage
from halolife_bench.errors import BenchError
from halolife_bench.machine import Machine
from halolife_bench.records import LifePoint, LifeResult, Run, Series
from halolife_bench.studies.sync import SyncPoint, SyncResult
from harness import ROOT

pytestmark = pytest.mark.quick

GOOD = Run(
    series=Series("strong", "local", "", False, 'Zoë\'s "big", old; node'),
    point=LifePoint("workers", 12800, 1000, 100, 2, 1, None, 16, seed=2**64 - 1),
    repeat=1,
    status="ok",
    result=LifeResult("avx2", 8, 16, 1234567, "00000000001e5000", 2.5e10, 1.234, *[0.0625] * 7),
    cores=1,
    oversubscribed=True,
    too_short=False,
    trace="",
    error="",
    started="2026-01-02T03:04:05Z",
    machine=Machine("10", "A CPU", "Linux", "halolife 1.0.0", "gcc 12", "Open MPI v4.1.4"),
    command="mpirun -np 2 halolife run --rows 12800",
)
FAILED = dataclasses.replace(GOOD, repeat=2, status="failed", result=None, error="exit 1: no")


@pytest.fixture
def table(tmp_path):
    storage.write(tmp_path / "strong-local.csv", "strong", [GOOD, FAILED])
    return tmp_path / "strong-local.csv"


def cells(path):
    return list(csv.reader(io.StringIO(path.read_text(), newline="")))


def saved(rows, change=str, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([change(cell) for cell in row] for row in rows)
    return text.getvalue()


def with_cell(rows, column, value):
    rows[1][rows[0].index(column)] = value
    return saved(rows)


def decimal_comma(cell):
    return cell.replace(".", ",") if re.fullmatch(r"[\d.e+]+", cell) else cell


RESAVED = {
    "as written": saved,
    "byte order mark": lambda rows: "\ufeff" + saved(rows),
    "all quoted": lambda rows: saved(rows, quoting=csv.QUOTE_ALL),
    "semicolons": lambda rows: saved(rows, delimiter=";"),
    "tabs": lambda rows: saved(rows, delimiter="\t"),
    "decimal commas": lambda rows: saved(rows, decimal_comma, delimiter=";"),
    "quoted decimal commas": lambda rows: saved(rows, decimal_comma),
    "truth values": lambda rows: saved(rows, lambda c: {"yes": "TRUE", "no": "FALSE"}.get(c, c)),
    "title and empty rows": lambda rows: saved([["My results"], [], *rows, [""] * 9]),
    "sep line": lambda rows: "sep=;\r\n" + saved(rows, delimiter=";"),
    "moved and added columns": lambda rows: saved([["note", *row[::-1], ""] for row in rows]),
    "capitals in the header": lambda rows: saved([[c.title() for c in rows[0]], *rows[1:]]),
    "apostrophes taken off": lambda rows: saved(rows, lambda cell: cell.removeprefix("'")),
    "two decimals": lambda rows: with_cell(rows, "rows", "12800.00"),
    "scientific": lambda rows: with_cell(rows, "cell_updates_per_second", "2.50E+10"),
}


@pytest.mark.parametrize("form", RESAVED)
def test_a_table_saved_again_gives_the_same_runs(table, form):
    table.write_text(RESAVED[form](cells(table)), newline="")
    (sweep,) = storage.load(table.parent)
    assert sweep.runs == [GOOD, FAILED]
    assert sweep.timed() == {GOOD.point: [GOOD.result]}


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("digest", "1.23457E+15", "not 16 hex digits"),
        ("cols", "1,000", "thousands separator"),
        ("cols", "1.000", "thousands separator"),
        ("evolve_s", "1,234", "thousands separator"),
        ("evolve_s", "01-Feb", "not a plain number"),
        ("evolve_s", "nan", "not a plain number"),
        ("evolve_s", "", "not a plain number"),
        ("evolve_s", "-1", "negative"),
        ("seed", "1.84467E+19", "lost digits"),
        ("ranks", "2.5", "not a whole number"),
        ("ranks", "0", "not above 0"),
        ("oversubscribed", "WAHR", "not yes or no"),
        ("load_balance", "97", "not a share from 0 to 1"),
        ("status", "fine", "not ok or failed"),
    ],
)
def test_a_spoilt_cell_is_named(table, column, value, cause):
    table.write_text(with_cell(cells(table), column, value))
    with pytest.raises(BenchError, match=rf"strong-local.csv:2: {column} is .*{cause}"):
        storage.load(table.parent)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: b"", "no header row"),
        (lambda rows: saved(rows).encode("cp1252"), "not UTF-8"),
        (lambda rows: saved(rows).encode("utf-16"), "not UTF-8"),
        (lambda rows: saved([row[1:] for row in rows]).encode(), "the header lacks study"),
        (lambda rows: saved([*rows, rows[1][:5]]).encode(), ":4: 5 cells under"),
        (lambda rows: with_cell(rows, "launcher", "smpi").encode(), "another sweep"),
    ],
)
def test_a_spoilt_table_names_the_cause(table, spoil, cause):
    table.write_bytes(spoil(cells(table)))
    with pytest.raises(BenchError, match=cause):
        storage.load(table.parent)


@pytest.mark.parametrize("label", ["=1+1", "+x", "-x", "@SUM(A1)", "'x", "007", "1-2", "TRUE"])
def test_text_stays_text(table, label):
    run = dataclasses.replace(GOOD, series=dataclasses.replace(GOOD.series, label=label))
    storage.write(table, "strong", [run])
    header, row = cells(table)
    assert row[header.index("label")] == f"'{label}"
    assert storage.read(table, "strong") == [run]


def test_traced_runs_are_in_no_statistic(tmp_path):
    timed = dataclasses.replace(
        GOOD,
        series=Series("sync", "local", "", False, ""),
        point=SyncPoint("max_delay", 2, 10_000, 20_000, 1_000_000, "none"),
        result=SyncResult(200, 0.5, 400, 1.5, 2.5, 10_000, 0),
    )
    traced = dataclasses.replace(timed, repeat=0, trace="somewhere")
    (tmp_path / "somewhere").mkdir()
    storage.write(tmp_path / "sync-local.csv", "sync", [timed, traced])
    (sweep,) = storage.load(tmp_path)
    assert sweep.timed() == {timed.point: [timed.result]}
    assert sweep.traces() == [(traced, tmp_path / "somewhere")]


@pytest.mark.parametrize("study", ["strong", "sync"])
def test_the_manual_explains_every_column(study):
    manual = (ROOT / "docs/reference/study-files.md").read_text()
    assert [column for column in storage.columns(study) if f"`{column}`" not in manual] == []
