"""Random rules in each notation, and their truth tables, worked out without halolife."""

import base64
import functools

import numpy as np

CASES = np.arange(512)  # the top-left cell is the top bit
NEIGHBOURS = {"": 0o757, "H": 0o653, "V": 0o252}
LETTERS = ["", "ce", "ceaikn", "ceaiknjqry", "ceaiknjqrytwz"]
LETTERS += LETTERS[3::-1]


@functools.cache
def table(rule):
    """The next state in each case, for a MAP of 86 characters or for B/S counts, with H or V."""
    if rule.startswith("MAP"):
        return np.unpackbits(np.frombuffer(base64.b64decode(rule[3:] + "=="), np.uint8)) == 1
    counts = rule.rstrip("HV")
    birth, survival = ([int(n) for n in half[1:]] for half in counts.split("/"))
    alive = [(case & NEIGHBOURS[rule[len(counts) :]]).bit_count() for case in range(512)]
    return np.where(CASES & 16, np.isin(alive, survival), np.isin(alive, birth))


def as_map(bits):
    return "MAP" + base64.b64encode(np.packbits(bits)).decode().rstrip("=")


def _bits(pick, count, b0):
    return np.array([b0, *(pick.random() < 0.5 for _ in range(count - 1))])


def counted(pick, b0, ending=""):
    most = NEIGHBOURS[ending].bit_count()
    bits = _bits(pick, 2 * (most + 1), b0).reshape(2, -1)
    birth, survival = ("".join(map(str, np.flatnonzero(half))) for half in bits)
    return f"B{birth}/S{survival}{ending}"


def mapped(pick, b0, cells=9):
    """A MAP of that many cells: 5 for von Neumann's neighbourhood, and 7 for the hexagonal one."""
    return as_map(_bits(pick, 2**cells, b0))


def lopsided(pick, b0):
    """A MAP that looks at any five cells. It has no symmetry, but is quick to compile."""
    seen = sum((CASES >> bit & 1) << i for i, bit in enumerate(pick.sample(range(9), 5)))
    return as_map(_bits(pick, 32, b0)[seen])


def lettered(pick, b0):
    def half():
        for count, letters in enumerate(LETTERS[1:], 1):
            if pick.random() < 0.7:
                some = "".join(pick.sample(letters, pick.randint(0, len(letters))))
                yield f"{count}{pick.choice(['', '-']) if some else ''}{some}"

    return f"B{'0' * b0}{''.join(half())}/S{pick.choice(['', '0'])}{''.join(half())}"


def any_kind(pick, torus):
    """One that `table` reads. On a torus, half have B0."""
    b0 = torus and pick.random() < 0.5
    return pick.choice([lopsided(pick, b0), counted(pick, b0, pick.choice(["", "H", "V"]))])
