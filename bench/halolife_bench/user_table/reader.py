"""Reads a user's table of times as the sweep of a command that has run already."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from halolife_bench import spreadsheet
from halolife_bench.apps import times
from halolife_bench.catalog import OF_COMMANDS
from halolife_bench.content import grouped
from halolife_bench.errors import BenchError, notify
from halolife_bench.figures import printable
from halolife_bench.machine import Machine
from halolife_bench.records import SIZE, CommandPoint, CommandResult, Run, Series
from halolife_bench.scaling.study import ScalingStudy
from halolife_bench.spreadsheet import Row
from halolife_bench.study import AnySweep, Sweep
from halolife_bench.user_table import headings
from halolife_bench.user_table.headings import Header
from halolife_bench.values import MAX_COUNT, MAX_RUNS

MOST_CURVES = 24
SHORTEST, LONGEST = 1e-9, 1e9  # seconds
NO_TIME = re.compile(r"|[-\u2013\u2014]+|#?n/?a|nan|failed|timeout|oom", re.IGNORECASE)
SUMMARY = re.compile(r"(grand )?(total|sum|average|avg|mean|median):?", re.IGNORECASE)
UNFINISHED = re.compile("fail|error|timeout|cancel|memory|oom|preempt|running", re.IGNORECASE)


@dataclass(frozen=True)
class TablePoint(CommandPoint):
    counted: str = "core"  # what the workers are
    split: bool = False  # whether the table tells ranks from threads
    variant: tuple[tuple[str, str], ...] = ()  # the headings and cells that name its curve

    @property
    def unit(self) -> str:
        return self.counted

    @property
    def tells_ranks(self) -> bool:
        return self.split

    @property
    def workload(self) -> str:
        return self.settings.get(SIZE, "")

    @property
    def settings(self) -> dict[str, str]:
        return dict(self.variant)


class Entry(NamedTuple):
    """A row with at least one time."""

    row: Row
    point: TablePoint
    seconds: list[float]
    cells: dict[str, str]  # those that may tell curves apart


def read(path: Path, study: str | None = None) -> list[AnySweep]:
    """A column of the table may name each row's study. Else `study` does, or the file's name."""
    headings.check(path, header := headings.find(path))
    rows = _rows(path, header)
    header = _without_fixed_gpus(header, rows)
    named = [name for name in OF_COMMANDS if re.search(f"(?<![a-z]){name}", path.stem.lower())]
    usual = study or (named if len(named) == 1 else list(OF_COMMANDS))[0]
    entries: dict[str, list[Entry]] = {}
    for row in rows:
        entries.setdefault(_study(header, row) or usual, []).append(_entry(header, row))
    assumed = not (study or len(named) == 1 or all(_study(header, row) for row in rows))
    used = ", ".join(repr(header.names[at]) for at in [*header.counts.values(), *header.times])
    if header.units is None:
        used += f" (in {' and '.join(dict.fromkeys(header.times.values()))})"
    remedy = "; report's --scaling, or 'weak' in the file's name, says otherwise" * assumed
    notify(f"{path}: read {used} as {' and '.join(entries)} scaling{remedy}")
    return [_sweep(path, header, name, its) for name, its in entries.items()]


def _rows(path: Path, header: Header) -> list[Row]:
    """The rows that have a time. Their cells are named as in the header, or else by number."""
    names = [_key(header, at) for at in range(len(header.names))]
    lines = spreadsheet.lines(path, spreadsheet.any_text(path), header.delimiter, header.line)
    if len(lines) * len(header.times) > MAX_RUNS:
        raise BenchError(f"{path}: more than the limit of {MAX_RUNS} times")
    rows: list[Row] = []
    skipped, titled = [], False
    for line, cells in lines:
        if cells == header.names and titled and rows:
            raise BenchError(f"{path}:{line}: a second table begins: give it a file of its own")
        titled = not any(cells[1:])
        if cells[0].startswith("#") or cells == header.names:  # a comment, or the header again
            continue
        row = spreadsheet.row_of(
            f"{path}:{line}", names, cells + [""] * len(names[len(cells) :]), ""
        )
        failed = UNFINISHED.search(_text(header, row, headings.STATE))
        if failed or all(NO_TIME.fullmatch(row.text(names[at])) for at in header.times):
            skipped.append(line)
        else:
            rows.append(row)
    labels = [next(filter(None, row.cells.values())) for row in rows]
    while len(rows) > 1 and SUMMARY.fullmatch(label := labels.pop()) and label not in labels:
        skipped.append(int(rows.pop().place.rpartition(":")[2]))
    if not rows:
        raise BenchError(f"{path}: no row has a time")
    if skipped:
        where = ", ".join(map(str, sorted(skipped)[:10])) + ", ..." * (len(skipped) > 10)
        notify(f"{path}: no time of a finished run on line {where}")
    mark = _decimal_mark([row.text(names[at]) for row in rows for at in header.times], header)
    return [replace(row, decimal_mark=mark) for row in rows]


def _key(header: Header, at: int) -> str:
    name = printable(header.names[at][:40])
    return name if name and header.names.count(header.names[at]) == 1 else f"column {at + 1}"


def _text(header: Header, row: Row, heading: str) -> str:
    """The cells under this kind of heading, in lower case."""
    return " ".join(row.text(_key(header, at)).lower() for at in header.named(heading))


def _without_fixed_gpus(header: Header, rows: list[Row]) -> Header:
    """GPUs are the workers, unless every row has as many and something else is counted."""
    others = {kind: at for kind, at in header.counts.items() if kind != "gpus"}
    if "gpus" not in header.counts or not others:
        return header
    gpus = {row.text(_key(header, header.counts["gpus"])) for row in rows}
    return replace(header, counts=others) if len(gpus) == 1 else header


def _decimal_mark(cells: list[str], header: Header) -> str:
    """With semicolons, 1,234 has a decimal comma, and 1.234 beside 617 may be a thousand."""
    numbers = [re.sub(r"\s*[a-zµ]+$", "", cell) for cell in cells]
    if header.delimiter != ";":
        return spreadsheet.decimal_mark(numbers)
    pointed = [number for number in numbers if "." in number]
    unclear = all(map(spreadsheet.MAYBE_GROUPED.fullmatch, pointed)) and pointed != numbers
    return "," if unclear or any("," in number for number in numbers) else "."


def _study(header: Header, row: Row) -> str:
    cells = _text(header, row, headings.STUDY)
    return next((name for name in OF_COMMANDS if name in cells), "")


def _entry(header: Header, row: Row) -> Entry:
    counts = {kind: _count(row, _key(header, at)) for kind, at in header.counts.items()}
    cells = {
        _key(header, at).lower(): printable(row.text(_key(header, at))).strip()
        for at in header.named(headings.VARIANT)
    }
    if "per node" in counts and "nodes" in counts and not counts.keys() & {"cores", "ranks"}:
        cores = re.search("core|cpu", header.names[header.counts["per node"]], re.IGNORECASE)
        counts["cores" if cores else "ranks"] = counts["nodes"] * counts["per node"]
    elif counts.keys() <= {"per node", "threads"} and "per node" in counts:  # of one node
        counts["ranks"] = counts["per node"]
    cells |= {kind: str(counts[kind]) for kind in ("threads", "nodes") if kind in counts}
    if {"cores", "ranks"} <= counts.keys():
        cells["cores per rank"] = f"{counts['cores'] / counts['ranks']:g}"
    return Entry(row, _point(counts), list(_seconds(header, row)), cells)


def _count(row: Row, column: str) -> int:
    text = row.text(column)
    # 1,024 is no fraction of a core, but 2.000 may be two.
    if re.fullmatch(r"[1-9]\d{0,2}([.,\s']\d{3})+", text) and not re.fullmatch(r"\d+[.,]000", text):
        count = int(re.sub(r"\D", "", text))
    else:
        count = replace(row, decimal_mark="," if "," in text else ".").integer(column)
    if not 0 < count <= MAX_COUNT:
        raise row.problem(column, f"not from 1 to {MAX_COUNT}")
    return count


def _point(counts: dict[str, int]) -> TablePoint:
    ranks, threads, nodes = counts.get("ranks", 1), counts.get("threads", 1), counts.get("nodes")
    if "gpus" in counts:
        return TablePoint("workers", counts["gpus"], 1, nodes, counted="GPU")
    if counts.keys() == {"nodes"}:
        return TablePoint("workers", counts["nodes"], 1, nodes, counted="node")
    if "cores" in counts and (counts["cores"] != ranks * threads or "ranks" not in counts):
        return TablePoint("workers", counts["cores"], 1, nodes)
    if counts.keys() == {"nodes", "threads"}:  # the threads are those of a node
        return TablePoint("workers", counts["nodes"] * threads, 1, nodes)
    return TablePoint("workers", ranks, threads, nodes, split="ranks" in counts)


def _seconds(header: Header, row: Row) -> Iterator[float]:
    named = ""
    if header.units is not None:
        named = row.text(column := _key(header, header.units)).lower()
        if named and not times.unit(named):
            raise row.problem(column, "not a unit of time")
    for at, usual in header.times.items():
        unit = times.unit(named) or usual
        if NO_TIME.fullmatch(text := row.text(column := _key(header, at))):
            continue
        try:
            seconds = times.seconds(text, unit, decimal_comma=row.decimal_mark == ",")
        except ValueError as error:
            raise row.problem(column, str(error)) from None
        if not SHORTEST <= seconds <= LONGEST:
            raise row.problem(column, f"not from {SHORTEST:g} to {LONGEST:g} seconds")
        yield seconds


def _sweep(path: Path, header: Header, name: str, entries: list[Entry]) -> AnySweep:
    study = OF_COMMANDS[name]
    assert isinstance(study, ScalingStudy)
    telling = _telling(path, entries, study.steady_time)
    if unused := _unused_variants(header, entries, telling):
        notify(
            f"{path}: rows that differ in {' and '.join(map(repr, unused))} count as repeats; "
            "a column named size or variant gives each its own curve"
        )
    series, nowhere = Series(name, "", "", False, path.stem), Machine("", "", "", "", "", "")
    points: dict[object, TablePoint] = {}
    found: dict[TablePoint, list[CommandResult]] = {}
    # The axis shows nodes only if each point has its own number of them.
    by_nodes = len({e.point.asked_nodes for e in entries}) == len(
        {e.point.workers for e in entries}
    )
    for entry, variant in zip(entries, telling, strict=True):
        nodes = entry.point.asked_nodes
        point = replace(entry.point, variant=variant, asked_nodes=nodes if by_nodes else None)
        point = points.setdefault((point.workers, variant), point)
        found.setdefault(point, []).extend(CommandResult(s, s, nodes=nodes) for s in entry.seconds)
    runs = [
        Run(
            series=series, point=point, repeat=repeat, status="ok", result=result, cores=0,
            oversubscribed=False, too_short=False, trace="", error="", started="", machine=nowhere,
            command="",
        )
        for point, results in found.items()
        for repeat, result in enumerate(results, 1)
    ]  # fmt: skip
    return Sweep(path, study, runs)


def _telling(path: Path, entries: list[Entry], grows: bool) -> list[tuple[tuple[str, str], ...]]:
    """Each row's curve. Rows with the same workers are repeats, unless a cell differs."""
    columns: dict[str, list[str]] = {}
    for name in entries[0].cells:
        cells = [entry.cells[name] for entry in entries]
        known = [
            (e.point.workers, *(c[at] for c in columns.values())) for at, e in enumerate(entries)
        ]
        if len(set(zip(known, cells, strict=True))) == len(set(known)):
            continue
        for before, entry in itertools.pairwise(entries):
            if before.cells[name] and not entry.cells[name]:  # as merged cells are saved
                raise BenchError(f"{entry.row.place}: {name} is empty: fill it in on every row")
        if grows and all(re.fullmatch(r"[0-9]{1,30}", cell) for cell in cells):
            each = [f"{int(c) / e.point.workers:.10g}" for c, e in zip(cells, entries, strict=True)]
            if len(set(each)) < len(set(cells)):
                name, cells = f"{name} per worker", each
        columns[name] = cells
    found = [
        tuple((name, cells[at]) for name, cells in columns.items()) for at in range(len(entries))
    ]
    if len(set(found)) > MOST_CURVES:
        raise BenchError(f"{path}: {' and '.join(columns)} make more than {MOST_CURVES} curves")
    return found


def _unused_variants(header: Header, entries: list[Entry], curves: Sequence[object]) -> list[str]:
    """Other columns that look like a setting: they part repeats, and join different workers."""
    used = {*header.counts.values(), *header.times}
    used.update(header.named(f"{headings.REPEAT_NUMBER}|{headings.UNIT}"))
    points = [(entry.point.workers, curve) for entry, curve in zip(entries, curves, strict=True)]
    found = []
    for name in (_key(header, at) for at in range(len(header.names)) if at not in used):
        pairs = set(zip((entry.row.text(name) for entry in entries), points, strict=True))
        shared = [len(its) > 1 for its in grouped(pairs, lambda pair: pair[0]).values()]
        if len(pairs) > len(set(points)) and sum(shared) > 1:
            found.append(name)
    return found
