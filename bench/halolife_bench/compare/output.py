"""A comparison as text, and as JSON."""

import collections
import statistics
from collections.abc import Iterator, Sequence

from halolife_bench.compare import ratios
from halolife_bench.compare.ratios import Times
from halolife_bench.compare.verdicts import Comparison, Gate, Judged
from halolife_bench.content import aligned
from halolife_bench.figures import printable

MOST_VALUES = 4  # of a difference, in the text
GATE = {Gate.PASS: "pass", Gate.FAIL: "FAIL", Gate.UNDECIDED: "undecided"}


def as_json(found: Comparison) -> dict[str, object]:
    return {
        "a": found.a.name,
        "b": found.b.name,
        "tolerance": found.tolerance,
        "outcome": found.outcome.value,
        "mean_ratio": found.mean_ratio,
        "points": [_point(point) for point in found.points],
        "only_a": found.only_a,
        "only_b": found.only_b,
        "differences": [difference._asdict() for difference in found.differences],
        "notes": found.notes,
        "problems": found.failures + found.doubts,
    }


def _point(point: Judged) -> dict[str, object]:
    match, times = point.match, point.match.times
    return {
        "name": match.name,
        "study": match.a.study.name,
        "settings": {k: v for k, v in match.a.settings.items() if match.b.settings.get(k) == v},
        "a_seconds": times.a,
        "b_seconds": times.b,
        "method": "exact" if times.exact else "paired" if times.paired else "unpaired",
        "ratio": times.ratio,
        "interval": times.interval(),
        "range": times.extremes,
        "verdict": point.verdict.value,
        "gate": point.gate and point.gate.value,
    }


def as_text(found: Comparison) -> str:
    """Replaces control characters, so that a table's cells can't drive the terminal."""
    return "\n".join(map(printable, _lines(found)))


def _lines(found: Comparison) -> Iterator[str]:
    yield from (f"A: {found.a.name}", f"B: {found.b.name}", "")
    header = ["", "A (s)", "B (s)", "B/A", f"{1 - ratios.RISK:.0%} interval", "repeats", "B is"]
    header.append("" if found.tolerance is None else f"at {100 * found.tolerance:g}%")
    yield from aligned([header, *map(_row, found.points)], "<>>><<<<")
    counts = collections.Counter(point.verdict.value for point in found.points)
    total = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    mean = f"; the geometric mean of B/A is {found.mean_ratio:.3f}" if found.mean_ratio else ""
    yield from ("", f"points: {total}{mean}")
    yield from (f"only in A: {name}" for name in found.only_a)
    yield from (f"only in B: {name}" for name in found.only_b)
    for what, a, b in found.differences:
        yield f"differs: {what} is {_several(a)} in A, and {_several(b)} in B"
    yield from (f"note: {note}" for note in found.notes)


def _row(point: Judged) -> list[str]:
    times = point.match.times
    return [
        point.match.name,
        *(_median(times.a), _median(times.b)),
        f"{times.ratio:.3f}" if times.ratio else "-",
        _spread(times),
        _repeats(times),
        point.verdict.value,
        GATE[point.gate] if point.gate else "",
    ]


def _spread(times: Times) -> str:
    if times.exact:
        return "exact"
    if found := times.interval():
        return f"{found.low:.3f} to {found.high:.3f}"
    if (found := times.extremes) and len(times.a) * len(times.b) > 1:
        return f"({found.low:.3f} to {found.high:.3f})"
    return "-"


def _median(seconds: Sequence[float]) -> str:
    if not seconds:
        return "-"
    median = statistics.median(seconds)
    return f"{median:.{sum(median < 10**power for power in range(-6, 4))}f}"  # four digits


def _repeats(times: Times) -> str:
    if times.paired:
        return f"{len(times.a)} pair{'s' * (len(times.a) > 1)}"
    return f"{len(times.a)} and {len(times.b)}"


def _several(values: list[str]) -> str:
    return " or ".join(values[:MOST_VALUES]) + " or others" * (len(values) > MOST_VALUES)
