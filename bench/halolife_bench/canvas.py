"""The look of every plot, and saving it as PNG, SVG and PDF."""

import contextlib
import functools
import re
import textwrap
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from fontTools import subset  # type: ignore[import-untyped]
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from halolife_bench.figures import COLOURS, GREY, INK, printable

PANEL_INCHES = (5.6, 3.9)
NOTE_CHARACTERS_PER_PANEL = 92
NOTE_LINE_INCHES = 0.14
LEGEND_LINE_INCHES = 0.19
LEGEND_KEY_CHARACTERS = 7

STYLE: dict[str, Any] = {
    "text.parse_math": False,  # a label with two dollar signs is not a formula
    "svg.fonttype": "none",  # text stays text, and files stay small
    "svg.hashsalt": "halolife",  # the same data gives the same bytes
    "pdf.fonttype": 42,  # embedded TrueType: publishers refuse the default, Type 3
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "text.color": INK,
    "figure.dpi": 180,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-99, 99),  # no power of ten in a corner
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
}

# A PDF places each glyph itself, so its fonts need no tables for layout. Reading them takes a third
# of a report's time, and matplotlib has no setting to leave them out.
UNUSED_FONT_TABLES = [*subset.Options().drop_tables, "GDEF", "GPOS", "GSUB", "MATH", "kern"]
subset.Options = functools.partial(subset.Options, drop_tables=UNUSED_FONT_TABLES)


@contextlib.contextmanager
def plot(stem: Path, panels: int = 1, note: str = "") -> Iterator[list[Axes]]:
    """Yields axes to draw on, side by side, and then writes STEM.png, .svg and .pdf.

    All labels go into one legend below the axes. The note, for credits and caveats,
    is printed below that, so that it stays with the picture.
    """
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # The PNG and the PDF show a box for a character that the font lacks. The SVG has it.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(layout="constrained")
        canvas = FigureCanvasAgg(figure)
        axes = [figure.add_subplot(1, panels, index + 1) for index in range(panels)]
        yield axes
        _add_legend_and_note(figure, axes, note)
        canvas.draw()  # type: ignore[no-untyped-call]
        figure.set_layout_engine("none")
        stem.parent.mkdir(parents=True, exist_ok=True)
        pixels = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]
        # A palette makes the file less than half the size.
        pixels.quantize().save(f"{stem}.png")
        figure.savefig(f"{stem}.svg", metadata={"Date": None, "Creator": None})
        figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})


def _add_legend_and_note(figure: Figure, axes: list[Axes], note: str) -> None:
    labelled = [
        pair for panel in axes for pair in zip(*panel.get_legend_handles_labels(), strict=True)
    ]
    labelled.sort(key=lambda pair: -getattr(pair[0], "zorder", 1))  # the foreground first
    characters = NOTE_CHARACTERS_PER_PANEL * len(axes)
    entries: dict[str, Artist] = {
        _wrapped(label, characters - 2 * LEGEND_KEY_CHARACTERS): handle
        for handle, label in labelled
    }
    columns = _columns_that_fit(list(entries), characters)
    lines = [
        line for part in note.splitlines() for line in textwrap.wrap(printable(part), characters)
    ]
    note_inches = NOTE_LINE_INCHES * len(lines) + 0.06
    legend_lines = -(-len(entries) // columns) + sum(label.count("\n") for label in entries)
    below = note_inches + LEGEND_LINE_INCHES * legend_lines
    height = PANEL_INCHES[1] - 0.5 + below
    figure.set_size_inches(PANEL_INCHES[0] * len(axes), height)
    figure.set_layout_engine(
        "constrained", rect=(0.01, below / height, 0.98, 0.99 - below / height)
    )
    figure.text(0.015, 0.05 / height, "\n".join(lines), size=7.5, color="#555555", va="bottom")
    if entries:
        corner = (0.01, below / height)
        figure.legend(
            entries.values(),
            entries,
            loc="upper left",
            bbox_to_anchor=corner,
            ncols=columns,
            borderaxespad=0,
            columnspacing=1.2,
            handletextpad=0.5,
        )


def _wrapped(label: str, characters: int) -> str:
    """A very long word, such as a MAP rule, gets shorter lines, because capitals are wide."""
    return textwrap.fill(re.sub(r"\S{48}(?=\S)", r"\g<0> ", printable(label)), characters)


def _columns_that_fit(labels: list[str], characters: int) -> int:
    widths = [len(label) + LEGEND_KEY_CHARACTERS for label in labels]
    for rows in range(1, len(labels)):
        columns = -(-len(labels) // rows)
        if sum(column.max() for column in np.array_split(widths, columns)) <= characters:
            return columns
    return 1
