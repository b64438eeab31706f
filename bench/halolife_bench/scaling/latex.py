"""A table as a LaTeX file that needs no package, with all special characters escaped."""

import re
from pathlib import Path

from halolife_bench.content import Table
from halolife_bench.figures import printable

FIRST_LINE = "% Written by halolife-bench report, which replaces this file. Edit a copy."

SPECIAL = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r"\texttt{\char34}",
    "-": "-{}",  # two would join into a dash
    "…": r"\dots{}",
}
# What pdfLaTeX can set with its default fonts.
SAFE = re.compile("[ -~À-ÏÑ-Ýß-ïñ-ýÿ]")


def escape(text: str) -> str:
    return re.sub(r"-\{\}(?!-)", "-", "".join(map(_character, printable(text))))


def _character(character: str) -> str:
    if character in SPECIAL or SAFE.fullmatch(character):
        return SPECIAL.get(character, character)
    # XeLaTeX and LuaLaTeX take any character. pdfLaTeX would stop, so it gets the number.
    return rf"\ifdefined\Umathchar {character}\else[U+{ord(character):04X}]\fi{{}}"


def write(path: Path, table: Table, name: str) -> None:
    header, *rows = (" & ".join(map(escape, row)) + r" \\" for row in (table.header, *table.rows))
    title = escape(table.title)
    lines = [
        FIRST_LINE,
        r"\begin{table}[htbp]",
        r"\centering\small",
        rf"\caption[{{{title}}}]{{{title}. {escape(table.caption)}}}",
        rf"\label{{tab:{re.sub('[^A-Za-z0-9]', '-', name)}}}",
        r"\smallskip\setlength{\tabcolsep}{4pt}\renewcommand{\arraystretch}{1.2}",
        rf"\begin{{tabular}}{{{'r' * len(table.header)}}}",
        *(r"\hline", header, r"\hline", *rows, r"\hline"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    draft = path.with_name(f".{path.name}.tmp")
    draft.write_text("\n".join(lines) + "\n", encoding="utf-8")
    draft.replace(path)
