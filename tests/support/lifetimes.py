"""Ensembles by their definition: every board is kept, until one comes again."""

import csv
import itertools

import numpy as np
import xxhash

import boards
from harness import halolife


def soup(rows, cols, density, seed):
    """As docs/reference/snapshots.md defines it."""
    key = xxhash.xxh3_64_intdigest(seed.to_bytes(8, "little"))
    digits = f"{int(density * 2**64):064b}".rstrip("0")
    cells = np.ones((rows, -(-cols // 64) * 64), bool)
    for row, word in itertools.product(range(rows * (density < 1)), range(-(-cols // 64))):
        alive, tied = 0, 2**64 - 1
        for place, digit in enumerate(digits):
            counter = row.to_bytes(8, "little") + (word << 8 | place).to_bytes(8, "little")
            drawn = xxhash.xxh3_64_intdigest(counter, key)
            alive |= tied & ~drawn * int(digit)
            tied &= drawn if int(digit) else ~drawn
            if not tied:
                break
        cells[row, 64 * word :][:64] = np.unpackbits(np.frombuffer(alive.to_bytes(8), np.uint8))
    return cells[:, :cols]


def follow(board, generations, rule, torus):
    """The lifetime and the period, or None, and the population at each generation."""
    seen, populations = {}, []
    for generation in range(generations + 1):
        lifetime = seen.setdefault(board.tobytes(), generation)
        if lifetime < generation:
            cycle = itertools.cycle(populations[lifetime:])
            rest = itertools.islice(cycle, generations + 1 - generation)
            return lifetime, generation - lifetime, [*populations, *rest]
        populations.append(int(board.sum()))
        board = boards.stepped(board, 1, rule, torus)
    return None, None, populations


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def ensemble(directory, *arguments, tables=("output",), **options):
    """The text of each of those tables."""
    files = [word for table in tables for word in (f"--{table}", directory / f"{table}.csv")]
    halolife("ensemble", *arguments, *files, **options)
    return [(directory / f"{table}.csv").read_text() for table in tables]
