"""Golly as a peer: QuickLife's rate on a soup, and the rules of a collection of patterns."""

import gzip
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from halolife_bench import program
from speed.meters import Meters
from speed.outcome import Meter

INSTALLED_PATTERNS = Path("/usr/share/golly/Patterns")
QUICKLIFE = ["bgolly", "-a", "QuickLife", "-q"]
SOUP = (3200, 3200, 100)  # QuickLife is slower on a larger one, such as the headline's

# In RLE's header, or in a line of a macrocell or an MCell file. A grid's size may follow a colon.
RULE = re.compile(rb"^(?:x *=.*\brule *= *|#R +|#RULE +)([^\s:]+)", re.MULTILINE)


def quicklife(m: Meters, rule: str = "B3/S23") -> Meter:
    """On the unbounded plane, where it is fastest, and by its own clock from after the reading."""
    rows, cols, generations = m.sized(SOUP)

    def meter() -> float:
        steps = ["-m", str(generations), "-i", str(generations)]
        text = program.output([*QUICKLIFE, "-b", "-r", rule, *steps, m.plane_soup(rows, cols)])
        times = re.findall(r"^([0-9.e+-]+) [0-9,]+$", text, re.MULTILINE)
        if len(times) != 2:
            raise program.CommandError("bgolly printed no times")
        return rows * cols * generations / (float(times[1]) - float(times[0]))

    return meter


def _texts(path: Path) -> Iterator[bytes]:
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            yield from map(archive.read, archive.namelist())
    else:
        yield gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def rules_in(collection: Path) -> list[str]:
    """As the files spell them. Some have more states or a wider range than halolife takes."""
    files = filter(Path.is_file, collection.rglob("*"))
    found = (RULE.search(text) for path in files for text in _texts(path))
    return sorted({rule[1].decode(errors="replace") for rule in found if rule})
