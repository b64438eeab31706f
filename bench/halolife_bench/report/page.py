"""The HTML page. It is built as a tree of elements, so no text can become markup."""

import base64
import re
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from halolife_bench import __version__, canvas
from halolife_bench.content import Picture, Plot, Section, Table, Verdict
from halolife_bench.presentation import names

PLOTS = "plots"
LONG_CELL = 72
GRADES = {"good": 95, "fair": 80, "poor": 60, "bad": 0}  # from so many per cent up
NUMERIC = re.compile(r"-|unknown|[\d,.%]+( \(.*\)| (to|on|±) \S+| ms| generations| ticks| .B)?")


def write(
    directory: Path, verdicts: Sequence[Verdict], sections: Sequence[Section], key: str
) -> Path:
    """Draws the plots into their files, and writes the page with a copy of each."""
    title = f"halolife report: {directory.resolve().name}"
    html = Element("html", lang="en")
    head, body = _add(html, "head"), _add(html, "body")
    _add(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", title)
    _add(head, "style", (resources.files(__package__) / "page.css").read_text(encoding="utf-8"))
    _add(body, "h1", title)
    links = _add(body, "nav")
    if key:
        _add(body, "p", key, kind="key")
    if verdicts:
        _add_verdicts(_add_section(body, links, "Verdicts"), verdicts)
    drawn: list[str] = []
    for section in sections:
        element = _add_section(body, links, section.title)
        _add(element, "p", section.introduction)
        grid = _add(element, "div", kind="plots")
        for table in section.tables:
            _add_table(grid if table.files else element, table)
        for plot in section.plots:
            drawn.append(names.unused(plot.name, drawn))
            _add_plot(grid, plot, directory / PLOTS / drawn[-1], directory)
        for picture in section.pictures:
            _fill_figure(_add(grid, "figure"), picture, picture.caption, directory)
    _add(body, "footer", f"Made by halolife-bench {__version__}.")
    path, draft = directory / "report.html", directory / ".report.html.tmp"
    text = f"<!DOCTYPE html>\n{tostring(html, 'unicode', method='html')}\n"
    draft.write_text(text, encoding="utf-8", errors="replace")
    return draft.replace(path)


def _add(parent: Element, tag: str, text: str = "", kind: str = "", **attributes: str) -> Element:
    element = SubElement(parent, tag, {"class": kind} if kind else {}, **attributes)
    element.text, element.tail = text, "\n"
    return element


def _add_section(body: Element, links: Element, title: str) -> Element:
    anchor = "-".join(re.findall(r"\w+", title.lower()))
    _add(links, "a", title, href=f"#{anchor}")
    section = _add(body, "section", id=anchor)
    _add(section, "h2", title)
    return section


def _add_verdicts(parent: Element, verdicts: Sequence[Verdict]) -> None:
    for verdict in verdicts:
        row = _add(parent, "div", kind=f"verdict {verdict.outcome.value}")
        _add(row, "span", verdict.outcome.value)
        _add(row, "strong", verdict.claim)
        _add(row, "p", verdict.evidence)


def _add_plot(parent: Element, plot: Plot, stem: Path, directory: Path) -> None:
    with canvas.plot(stem, plot.panels, plot.note) as panels:
        plot.draw(*panels)
    titles = "; ".join(panel.get_title("left") for panel in panels)
    figure = _add(parent, "figure", kind="wide" * (plot.panels > 1))
    _fill_figure(
        figure, Picture(Path(f"{stem}.png"), plot.caption), f"{titles}. {plot.note}", directory
    )


def _fill_figure(figure: Element, picture: Picture, description: str, directory: Path) -> None:
    source = f"data:image/png;base64,{base64.b64encode(picture.path.read_bytes()).decode()}"
    _add(_add(figure, "div"), "img", alt=description, src=source)
    caption = _add(figure, "figcaption", f"{picture.caption} ")
    _add(caption, "code", str(picture.path.relative_to(directory)))


def _add_table(parent: Element, table: Table) -> None:
    details = _add(parent, "details", kind="wide" * bool(table.graded))
    if not table.folded:
        details.set("open", "")
    _add(details, "summary", table.title)
    if table.finding:
        _add(details, "p", table.finding, kind="finding")
    if table.caption:
        _add(details, "p", table.caption, kind="key")
    element = _add(_add(details, "div"), "table")
    numeric = [all(map(NUMERIC.fullmatch, column)) for column in zip(*table.rows, strict=True)]
    graded = [column for column, heading in enumerate(table.header) if heading in table.graded]
    if table.files:
        _add(details, "code", ", ".join(table.files))
    for tag, cells in [("th", table.header), *(("td", row) for row in table.rows)]:
        line = _add(element, "tr")
        for column, (cell, is_number) in enumerate(zip(cells, numeric, strict=False)):
            kind = "number" if is_number else "long" * (len(cell) > LONG_CELL)
            if tag == "td" and column in graded:
                percent = float(cell.removesuffix("%"))
                kind += next(f" {grade}" for grade, least in GRADES.items() if percent >= least)
            _add(line, tag, cell, kind=kind).tail = ""
