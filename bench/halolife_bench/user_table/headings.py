"""What the headings of a user's table of times mean, in the spellings that people use."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from halolife_bench import spreadsheet
from halolife_bench.apps import times
from halolife_bench.errors import BenchError

COUNTS = {
    "cores": r"(cpu)?cores?|cpus?|workers?|processors?|procs?|pes?|p|np",
    "ranks": r"ranks?|process(es)?|tasks?",
    "threads": r"threads?(per(rank|task|process))?",
    "nodes": r"nodes?",
    "gpus": r"gpus?",
    "per node": r"ppn|(cores?|cpus?|procs?|process(es)?|ranks?|tasks?)(per)?node",
}
_BEFORE_A_COUNT = r"(total|alloc)?(number|num|no|nr|n)?(of)?(mpi|omp|openmp|compute)?(num)?"
# A column with one of these names tells curves apart.
VARIANT = r"(problem|grid|mesh)?size|n|grid|mesh|problem|input|case|variant|version|label|series"
VARIANT += r"|program|code|app(lication)?|solver|method|machine|system|cluster|compiler|config\w*"
STUDY = r"study|scaling|scalingtype|type|kind"
UNIT = r"(time)?units?"
STATE = r"(job)?(state|status)"
REPEAT_NUMBER = r"(run|rep|repeat|repetition|trial|sample|attempt)(n|no|nr|num|number|id)?|seed"

_TIME = r"(total|elapsed|mean|average|avg|median|measured|execution|exec|run|wall|clock|real)*"
_TIME += r"(time|duration|t|timetosolution)?(total|mean|average|avg|median)?"
_REPEAT = r"(time|t|run|repeat|rep|trial|sample)+(\d+)"
_NOT_MEASURED = (
    r"ideal|linear|perfect|expected|theor|predict|std|dev|err|sigma|speed|effic|core|cpu|node|"
    r"per\b|\b(min|max)(imum)?\b.*time|time.*\b(min|max)|start|stamp|date|limit|steps|"
    r"\b(comm(unication)?s?|wait(ing)?|queue|io|days?|cycles|ticks|percent|share|fraction)\b"
)
_TIMELY = r"time|elapsed|duration|wall|^t(total|mean|avg)?$"
_RATE = r"flop|lups?\b|byte|\b[kmgt]i?b\b|cell|\brate\b|bandwidth|throughput"


@dataclass(frozen=True)
class Header:
    """Columns are given by their index."""

    line: int
    delimiter: str
    names: list[str]  # as they are in the file
    counts: dict[str, int]  # by the keys of COUNTS
    times: dict[int, str]  # the unit of each; several are repeats

    def named(self, pattern: str) -> list[int]:
        return [at for at, name in enumerate(self.names) if re.fullmatch(pattern, _bare(name))]

    @functools.cached_property
    def units(self) -> int | None:
        """The column that gives each row's unit, where the times' headings give none."""
        stated = any(_without_unit(self.names[at])[1] for at in self.times)
        return None if stated else next(iter(self.named(UNIT)), None)


def find(path: Path) -> Header:
    """Raises BenchError with the reason if the file is no table of times."""
    headers = [
        Header(line, delimiter, cells, _counts(cells), _times(cells))
        for delimiter, line, cells in spreadsheet.first_rows(path)
    ]
    if not any(any(header.names) for header in headers):
        raise BenchError(f"{path}: it is empty")
    header = max(headers, key=lambda h: (bool(h.counts) + bool(h.times), len(h.names)))
    if not header.counts or not header.times:
        lacks = ["of cores, ranks, threads or nodes"] * (not header.counts)
        lacks += ["of times, such as seconds or Time (s)"] * (not header.times)
        raise BenchError(f"{path}: its header has no column {', and none '.join(lacks)}")
    return header


def has_times(path: Path) -> bool:
    try:
        return bool(find(path))
    except (BenchError, OSError):
        return False


def check(path: Path, header: Header) -> None:
    """Refuses a header that could be read in several ways."""
    for kind, forms in COUNTS.items():
        if len(found := header.named(_count(forms))) > 1:
            raise _rivals(path, header, found, f"may each be the {kind}: rename all but one")
    bare = [_bare(_without_unit(header.names[at])[0]) for at in header.times]
    if len(bare) > 1 and not all(re.fullmatch(_REPEAT, name) for name in bare):
        remedy = "may each be the time: call the right one seconds, or repeats run 1, run 2, ..."
        raise _rivals(path, header, list(header.times), remedy)


def _rivals(path: Path, header: Header, columns: list[int], problem: str) -> BenchError:
    both = " and ".join(repr(header.names[at][:40]) for at in columns[:4])
    return BenchError(f"{path}:{header.line}: {both} {problem}")


def _words(name: str) -> list[str]:
    """Those of wallTimeMs too."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name).lower())


def _bare(name: str) -> str:
    return "".join(_words(name))


def _count(forms: str) -> str:
    return rf"{_BEFORE_A_COUNT}({forms})(count|used|total|n|p)?"


def _counts(names: Sequence[str]) -> dict[str, int]:
    return {
        kind: at
        for at, name in enumerate(names)
        for kind, forms in COUNTS.items()
        if re.fullmatch(_count(forms), _bare(name))
    }


def _without_unit(name: str) -> tuple[str, str | None]:
    """Splits a heading such as "Wall time (ms)" into "wall time" and ms."""
    name = re.sub(r"(?i)\b(h+:)?m+:s+\b", "s", name)
    words = _words(re.sub(r"(?i)\bh+:m+\b", "h", name))
    unit = times.unit(words[-1]) if words else None
    if unit and len(words) == 1 and len(words[0]) < 4 and words[0] not in ("s", "sec", "ms"):
        return words[0], None  # min alone is a minimum, and h a grid's spacing
    return " ".join(word for word in words[: -1 if unit else None] if word != "in"), unit


def _times(names: Sequence[str]) -> dict[int, str]:
    """The columns that are most surely the time."""
    ranked: dict[int, dict[int, str]] = {}
    maxima = {_bare(name).replace("max", "min") for name in names if "max" in _bare(name)}
    for at, name in enumerate(names):
        words, unit = _without_unit(name)
        bare = _bare(words)
        if _bare(name) in maxima:
            continue  # beside time_max, time_min is not in minutes
        if not unit and re.search(r"[(\[].*[)\]]\s*$", name) and not re.fullmatch(_REPEAT, bare):
            continue  # its unit is unknown, or no time
        measured = not re.search(_NOT_MEASURED, words) and not re.search(r"%|/(?! ?m?s$)", name)
        # Time/s is a time, and Mcell/s a rate.
        timely = re.search(_TIMELY, bare) or (unit and not ("/" in name or re.search(_RATE, words)))
        tests = [
            unit and not bare,
            re.fullmatch(_REPEAT, bare),
            timely and re.fullmatch(_TIME, bare),
            timely and measured,
        ]
        if any(tests):
            ranked.setdefault(list(map(bool, tests)).index(True), {})[at] = unit or "s"
    return ranked[min(ranked)] if ranked else {}
