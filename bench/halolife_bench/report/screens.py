"""The report's section on the last screen of cores in a directory."""

import re
from collections import Counter
from pathlib import Path

from halolife_bench import spreadsheet
from halolife_bench.content import Section, Table

NUMBERS = ["slowdown", "slowdown_low", "slowdown_high"]
COLUMNS = ["node", "cpu", "verdict", *NUMBERS, "detail"]


def sections(root: Path) -> list[Section]:
    tables = root.glob("screen-*/cores.csv")
    numbered = {int(n[1]): t for t in tables if (n := re.fullmatch(r"screen-(\d+)", t.parent.name))}
    if not numbered:
        return []
    path = numbered[max(numbered)]
    rows = [row for row in spreadsheet.read(path, COLUMNS) if row.text("verdict")]
    counts = Counter(row.text("verdict") for row in rows)
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common())
    others = [[_cell(row, c) for c in COLUMNS] for row in rows if row.text("verdict") != "fine"]
    header = [column.replace("_", " ") for column in COLUMNS]
    table = Table("Cores that aren't shown to be fine", header, others, folded=len(others) > 30)
    introduction = f"The verdicts in {path.relative_to(root)}: {tally or 'none'}."
    return [Section("Slow and faulty cores", introduction, tables=[table] if others else [])]


def _cell(row: spreadsheet.Row, column: str) -> str:
    text = row.text(column)
    return f"{row.number(column):+.1%}" if text and column in NUMBERS else text
