"""Parsing the values of options, and showing values as the options spell them."""

import difflib
import os
import re
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

from halolife_bench.errors import BenchError

T = TypeVar("T")

MAX_COUNT = 2**31 - 1
MAX_RUNS = 10_000
MAX_SEED = 2**64 - 1
MAX_THREADS = 1024
MICROSECONDS = {"s": 1_000_000, "ms": 1000, "us": 1}
TIME = r"(\d{1,12}(?:\.\d{1,6})?) ?(us|ms|s)"
# A point needs an exponent, because 1.000 is a thousand in many countries.
WHOLE = r"(?:[0-9]{1,30}|[0-9]{1,30}(?:\.[0-9]{1,30})?[eE][+-]?[0-9]{1,2})"


def whole(text: str, low: int, high: int) -> int:
    """Such as 2500 or 2.5e3, exactly."""
    value = Fraction(text) if re.fullmatch(WHOLE, text) else None
    if value is None or value.denominator != 1 or not low <= value <= high:
        raise ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high}")
    return int(value)


def count(text: str) -> int:
    return whole(text, 1, MAX_COUNT)


def count_from_0(text: str) -> int:
    return whole(text, 0, MAX_COUNT)


def large_count(text: str) -> int:
    return whole(text, 1, 10**18)


def one_count(text: str) -> list[int]:
    return [count(text)]


def counts(text: str, parse: Callable[[str], int] = count) -> list[int]:
    """Parses a list such as 1-4,8,16. In 1,2,4,...,64, the dots continue the series."""
    found: set[int] = set()
    for item in _continued(_items(text), parse):
        ends = re.split(r"(?<=[^eE])-", item, maxsplit=1)  # 1e-1 is no range
        low, high = parse(ends[0].strip()), parse(ends[-1].strip())
        if high < low:
            raise ArgumentTypeError(f"the range {item} runs backwards")
        if len(found) + high - low >= MAX_RUNS:
            raise ArgumentTypeError(f"more than the limit of {MAX_RUNS} values")
        found.update(range(low, high + 1))
    return sorted(found)


def _continued(items: list[str], parse: Callable[[str], int]) -> list[str]:
    if "..." not in items:
        return items
    at = items.index("...")
    if at < 3 or at + 1 == len(items):
        raise ArgumentTypeError("... needs three values before it and one after, as 1,2,4,...,64")
    a, b, c, end = map(parse, [*items[at - 3 : at], items[at + 1]])
    between = []
    if 0 < a < b and b % a == 0 and c == b * b // a:
        while (c := c * b // a) < end:
            between.append(str(c))
    elif 0 < b - a == c - b:
        between = [str(n) for n in range(c + b - a, end, b - a)[:MAX_RUNS]]
    else:
        raise ArgumentTypeError(f"{a},{b},{c},... rises by neither equal steps nor equal factors")
    return items[:at] + between + items[at + 1 :]


def counts_or_auto(text: str) -> list[int]:
    """The word auto becomes 0."""
    return counts(text, lambda item: 0 if item == "auto" else count(item))


def thread_counts(text: str) -> list[int]:
    if (found := counts(text))[-1] > MAX_THREADS:
        raise ArgumentTypeError(f"{found[-1]} is more than the limit of {MAX_THREADS}")
    return found


def seeds(text: str) -> list[int]:
    return counts(text, lambda item: whole(item, 0, MAX_SEED))


def density(text: str) -> float:
    """A table keeps nine digits, so a longer density would not read back the same."""
    plain = re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE]-?[0-9]+)?", text)
    if not plain or float(text) > 1 or float(f"{float(text):.9g}") != float(text):
        raise ArgumentTypeError(f"{text!r} is not a share from 0 to 1 of up to 9 digits, as 0.25")
    return float(text)


def size(text: str) -> tuple[int, int]:
    """Rows and columns, from the side of a square or from ROWSxCOLS."""
    rows, by, cols = text.lower().partition("x")
    return count(rows.strip()), count((cols if by else rows).strip())


def rules(text: str) -> list[str]:
    """The comma in a grid, as in B3/S23:T100,200, doesn't separate rules."""
    found = [item.strip() for item in re.split(r",(?!\s*[0-9*+-]+\s*(?:,|$))", line(text))]
    if "" in found:
        raise ArgumentTypeError(f"{text!r} has an empty rule")
    return list(dict.fromkeys(found))


def paths(text: str) -> list[str]:
    """The name of a file that exists is one path, whatever commas it has."""
    found = [text] if os.access(text, os.F_OK) else list(dict.fromkeys(text.split(",")))
    if text and "" in found:
        raise ArgumentTypeError(f"{text!r} has an empty path")
    return found


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text not in choices:
            raise ArgumentTypeError(f"{text!r} is not {' or '.join(choices)}")
        return text

    return parse


def time(text: str) -> int:
    """Returns microseconds."""
    match = re.fullmatch(TIME, text)
    if not match:
        raise ArgumentTypeError(f"{text!r} is not a time with a unit, such as 500us, 10ms or 2s")
    value = Fraction(match[1]) * MICROSECONDS[match[2]]
    if value == 0 or value.denominator != 1:
        raise ArgumentTypeError(f"{text} is not a whole number of microseconds above 0")
    return int(value)


def show_time(microseconds: int) -> str:
    unit = next(unit for unit, size in MICROSECONDS.items() if microseconds % size == 0)
    return f"{microseconds // MICROSECONDS[unit]}{unit}"


def show(value: object) -> str:
    """Shows a float with no exponent, as in 0.00001."""
    return f"{Decimal(str(value)):f}" if isinstance(value, float) else str(value)


def show_duration(seconds: float) -> str:
    """Rounds to whole seconds, minutes or hours."""
    if seconds < 120:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.0f} h"


def show_size(size: float) -> str:
    """Bytes, to three digits and with the units that halolife uses."""
    units = ["bytes", "kB", "MB", "GB", "TB", "PB", "EB", "ZB"]
    while size >= 999.5 and len(units) > 1:
        size, units = size / 1000, units[1:]
    return f"{size:.3g} {units[0]}" if size < 999.5 else f"{size:.0f} {units[0]}"


def work(text: str) -> str:
    if text == "none":
        return text
    kind = re.match(r"(busy|sleep):(exp:)?", text)
    if not kind:
        raise ArgumentTypeError(f"{text!r} is not none, busy:T, sleep:T, busy:exp:T or sleep:exp:T")
    return kind[0] + show_time(time(text[kind.end() :]))


def share(text: str) -> float:
    if not re.fullmatch(r"0?\.[0-9]{1,6}", text) or float(text) == 0:
        raise ArgumentTypeError(f"{text!r} is not a share between 0 and 1, such as 0.25")
    return float(text)


def percentage(text: str) -> float:
    """The sign is required, since a bare 0.5 could be a share or a percentage."""
    if not (match := re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]{1,6})?) ?%", text)):
        raise ArgumentTypeError(f"{text!r} is not a percentage, such as 5% or 2.5%")
    return float(match[1]) / 100


def nearest(word: str, names: Iterable[str]) -> str:
    return difflib.get_close_matches(word, list(names), n=1, cutoff=0)[0]


def line(text: str) -> str:
    """Refuses a line break, which would end an #SBATCH line and start a command."""
    if not text.isprintable():
        raise ArgumentTypeError(f"{text!r} is not one line of printable text")
    return text.strip()


def texts(text: str) -> list[str]:
    """Values that are passed on as they are typed."""
    if "" in (found := several(line)(text)):
        raise ArgumentTypeError(f"{text!r} has an empty value")
    return found


def several(parse: Callable[[str], T]) -> Callable[[str], list[T]]:
    return lambda text: list(dict.fromkeys(map(parse, _items(text))))


def _items(text: str) -> list[str]:
    if re.search(r"[0-9],0[0-9]{2}(?![0-9])", text):
        raise ArgumentTypeError(f"{text!r}: a comma parts values, so write numbers without one")
    return [item.strip() for item in text.split(",")]


def check_count(runs: int) -> None:
    if runs > MAX_RUNS:
        raise BenchError(f"that makes {runs} runs or more, and the limit of a sweep is {MAX_RUNS}")
