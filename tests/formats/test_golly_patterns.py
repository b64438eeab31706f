"""Each pattern that Golly ships gives bgolly's exact cells, or is refused for a true cause."""

import gzip
import re

import pytest

import golly
from harness import halolife

GENERATIONS = 8
HALF = "([0-8][-aceijknqrtwyz]*)*"  # of a rule

NAMES = sorted(
    str(path.relative_to(golly.PATTERNS))
    for path in golly.PATTERNS.rglob("*")
    if path.is_file() and path.suffix not in (".zip", ".lua")
)
# Boards of gigabytes, or millions of live cells.
LARGE = re.compile("demonoid|metapixel|hexadecimal|ping-pong")
# Each format, and each kind of grid.
CHOSEN = re.compile(r"\.lif$|Bounded-Grids|jagged\.mc")


def sweep():
    for index, name in enumerate(NAMES):
        if LARGE.search(name):  # one at a time
            yield pytest.param(name, marks=[pytest.mark.slow, pytest.mark.xdist_group("large")])
        else:
            quick = index % 16 == 0 or CHOSEN.search(name)
            yield pytest.param(name, marks=[] if quick else [pytest.mark.slow])


def true_cause(path):
    """Why halolife may refuse this file, worked out without it."""
    data = path.read_bytes()
    text = (gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data).decode("latin-1")
    found = re.search(
        r"^(?:x ?=.*rule ?=|#R|#r|#RULE|#GOLLY) *(\S+)$", text.replace("\r", "\n"), re.M
    )
    rule, _, grid = (found[1] if found else "B3/S23").partition(":")
    rule = re.sub("^Life$", "B3/S23", rule.removesuffix("History"))
    if not re.fullmatch(f"(B{HALF}([/_]S{HALF})?|S?{HALF}/B?{HALF})[HV]?|MAP.*|[Ww]\\d+", rule):
        return "rule"
    if not re.fullmatch(r"([PT][1-9]\d*(,[1-9]\d*)?)?", grid):
        return "grid"
    if grid.startswith("P") and re.match("B0|.*/B?0", rule):
        return "border"
    return "memory"


def split_rle(path):
    """Its lines up to the header, and its runs. Both programs write the shortest runs."""
    head, body = re.split(rb"(?m)^(?=[\dbo$!])", path.read_bytes(), maxsplit=1)
    return head.decode(), body.replace(b"\n", b"")


def without_marks(path, copy):
    """The file, or for LifeHistory a copy with two states, which bgolly can compare."""
    found = re.fullmatch(rb"(?s)(.*rule = )LifeHistory(\S*\s)(.*)", path.read_bytes())
    if not found:
        return path
    runs = found[3].translate(bytes.maketrans(b"BCDE", b".A.A"))
    copy.write_bytes(found[1] + b"B3/S23" + found[2] + runs)
    return copy


def test_golly_is_installed():
    assert len(NAMES) > 300


@pytest.mark.parametrize("name", list(sweep()))
def test_pattern(name, tmp_path, record_property):
    path, ours, theirs = golly.PATTERNS / name, tmp_path / "ours.rle", tmp_path / "theirs.rle"
    options = ["--input", path, "--generations", GENERATIONS, "--output", ours]
    done = halolife("run", *options, code=None, timeout=600)
    if done.returncode != 0:
        cause = true_cause(path)
        assert done.returncode == 2
        assert {"rule": "the rule '", "grid": "the grid is", "border": "B0", "memory": "memory"}[
            cause
        ] in done.stderr
        record_property("outcome", cause)
        return

    path = without_marks(path, tmp_path / "plain.rle")
    generation, _, box = golly.survey(path, GENERATIONS)
    golly.save(path, theirs, generation)
    head, runs = split_rle(ours)
    same_cells = runs == split_rle(theirs)[1]  # too long for pytest to compare line by line
    assert same_cells
    assert f" Gen={generation}\n" in head
    assert not box or f"Pos={box[0]},{box[1]} " in head
    record_property("outcome", "exact")
    ours.unlink()
    theirs.unlink()
