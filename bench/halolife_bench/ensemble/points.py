"""An ensemble's points, and the numbers that stand for them in arrays."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from halolife_bench.ensemble.reader import POINT, Block
from halolife_bench.presentation import names

Keys = NDArray[np.int64]  # a rule's number in the high half, and a setting's in the low one

KEY_SHIFT = 32
MOST_RULES = 7  # with more, an ensemble is a scan of rules


class Point(NamedTuple):
    rule: str
    boundary: str
    board: tuple[int, int]
    density: float

    @property
    def side(self) -> float:
        """That of a square with as many cells."""
        return math.sqrt(math.prod(self.board))

    @property
    def is_square(self) -> bool:
        return self.board[0] == self.board[1]

    def words(self) -> tuple[str, str, str, str]:
        return (
            names.short(self.rule),
            "torus" if self.boundary == "torus" else "dead border",
            f"{self.board[0]} x {self.board[1]}",
            f"density {self.density:.10g}",
        )


class Index:
    """Numbers the rules and the settings of a file, in the order in which they appear."""

    def __init__(self) -> None:
        self.rules: dict[str, int] = {}
        self.settings: dict[tuple[Any, ...], int] = {}

    def keys(self, block: Block) -> Keys:
        # The rows of a point usually follow each other, so only the first of each is looked up.
        changes = np.any([block[name][1:] != block[name][:-1] for name in POINT], axis=0)
        firsts = np.flatnonzero(np.append(True, changes))
        found = [
            self.rules.setdefault(row[0], len(self.rules)) << KEY_SHIFT
            | self.settings.setdefault(row[1:], len(self.settings))
            for row in zip(*(block[name][firsts].tolist() for name in POINT), strict=True)
        ]
        return np.repeat(np.array(found, np.int64), np.diff(firsts, append=len(block)))

    def sampled(self, keys: Keys) -> NDArray[np.bool_]:
        """Which are of the few rules whose curves are kept. More rules only narrow the choice."""
        stride = 1
        while len(self.rules) > MOST_RULES * stride:
            stride *= 3  # among the Life-like rules, a power of two would pick only trivial ones
        return np.equal((keys >> KEY_SHIFT) % stride, 0)

    def points(self, keys: Keys) -> list[Point]:
        rules, settings = list(self.rules), list(self.settings)
        return [
            Point(rules[key >> KEY_SHIFT], boundary, (int(rows), int(cols)), density)
            for key in keys.tolist()
            for rows, cols, boundary, density in [settings[setting_of(key)]]
        ]


def setting_of(keys: Any) -> Any:
    return keys & (1 << KEY_SHIFT) - 1


def labels(points: list[Point], apart_from: str = "") -> tuple[list[str], str]:
    """What tells each point from the others, and what they share. One field may be left out."""
    words = [point.words() for point in points]
    fields = [at for at, name in enumerate(Point._fields) if name != apart_from]
    varied = [at for at in fields if len({point[at] for point in points}) > 1]
    shared = names.joined(*(words[0][at] for at in fields if at not in varied))
    return [names.joined(*(each[at] for at in varied)) for each in words], shared
