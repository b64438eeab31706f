"""bgolly as an outside oracle. Cells are (x, y) in Golly's coordinates, with y downwards."""

import gzip
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from harness import execute

PATTERNS = Path("/usr/share/golly/Patterns")


class Survey(NamedTuple):
    generation: int
    population: int
    box: tuple[int, int, int, int] | None  # left, top, right and bottom, all inclusive


def algorithm(path):
    """The options that make bgolly open this file; only HashLife reads a macrocell."""
    with Path(path).open("rb") as file:
        opener = gzip.open if file.read(2) == b"\x1f\x8b" else open
    with opener(path, "rb") as file:
        return ["-a", "HashLife"] if file.read(4) == b"[M2]" else []


def script(path, generations, *commands):
    # On a bounded grid, `step N` advances one generation whatever N is.
    lines = ["step 1"] * generations + [*commands]
    with tempfile.NamedTemporaryFile("w") as file:
        print(*lines, sep="\n", file=file, flush=True)
        return execute(["bgolly", *algorithm(path), "--exec", file.name, path], timeout=600).stdout


def survey(path, generations=0):
    """What bgolly has after opening the file and advancing it."""
    text = script(path, generations, "show", "edges").replace(",", "")
    generation, population = map(int, re.findall(r"^(\d+): (\d+)$", text, re.M)[-1])
    box = re.search(r"^Bounding box (\S+) (\S+) \.\. (\S+) (\S+)$", text, re.M).groups()
    return Survey(generation, population, tuple(map(int, box)) if population else None)


def cells(path, generations=0):
    """The set of live cells after opening the file and advancing it."""
    _, population, box = survey(path, generations)
    if not box:
        return set()
    text = script(path, generations, "copy {} {} {} {}".format(*box), "showcut")
    found = re.findall(r"^(\d+) (\d+)$", text, re.M)
    assert len(found) == population
    return {(box[0] + int(x), box[1] + int(y)) for x, y in found}


def on_grid(live, rows, cols):
    """The same cells as (column, row) of a bounded grid."""
    return {(x + cols // 2, y + rows // 2) for x, y in live}


def save(path, output, generation):
    """Has bgolly write the file at this absolute generation. Its RLE drops the position."""
    options = ["-a", "HashLife"] if ".mc" in Path(output).suffixes else algorithm(path)
    execute(["bgolly", "-q", "-q", *options, "-m", generation, "-o", output, path], timeout=600)
