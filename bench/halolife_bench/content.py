"""What a report is made of, apart from how the page looks."""

import enum
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
K = TypeVar("K")


class Outcome(enum.Enum):
    HOLDS = "holds"
    FAILS = "fails"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Verdict:
    claim: str
    outcome: Outcome
    evidence: str


@dataclass(frozen=True)
class Plot:
    name: str  # of its files
    caption: str
    draw: Callable[..., None]  # takes one Axes for each panel
    note: str = ""  # printed in the picture
    panels: int = 1


@dataclass(frozen=True)
class Picture:
    """A plot that another command has drawn."""

    path: Path  # of its PNG file
    caption: str


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    folded: bool = True
    caption: str = ""
    files: Sequence[str] = ()  # that hold it too
    finding: str = ""  # what it shows, in a sentence
    graded: Container[str] = ()  # the headings of the percentages that are coloured


@dataclass(frozen=True)
class Section:
    title: str
    introduction: str
    plots: list[Plot] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most this many, at even distances from the first to the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(place * (len(items) - 1) / (most - 1))] for place in range(most)]


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}" + ("" if count == 1 else "s")


def listed(items: Sequence[str], most: int = 3) -> str:
    rest = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return "; ".join([*items[:most], *rest])


def aligned(rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    """The lines of a table of text. `sides` has < or > for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    padded = (zip(row, sides, widths, strict=True) for row in rows)
    return ["  ".join(f"{c:{side}{width}}" for c, side, width in row).rstrip() for row in padded]
