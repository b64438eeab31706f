"""The values that options take."""

import re
from argparse import ArgumentTypeError
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

T = TypeVar("T")

MAX_COUNT = 2**31 - 1
MAX_RUNS = 10_000
MICROSECONDS = {"s": 1_000_000, "ms": 1000, "us": 1}
TIME = r"(\d{1,12}(?:\.\d{1,6})?) ?(us|ms|s)"


def count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,10}", text) or not 1 <= int(text) <= MAX_COUNT:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 to {MAX_COUNT}")
    return int(text)


def one_count(text: str) -> list[int]:
    return [count(text)]


def counts(text: str) -> list[int]:
    """Such as 1-4,8,16."""
    found: set[int] = set()
    for item in text.split(","):
        first, dash, last = (part.strip() for part in item.partition("-"))
        span = range(count(first or item), count(last if dash else first) + 1)
        if not span:
            raise ArgumentTypeError(f"the range {item} runs backwards")
        if len(found) + len(span) > MAX_RUNS:
            raise ArgumentTypeError(f"more than the limit of {MAX_RUNS} values")
        found.update(span)
    return sorted(found)


def time(text: str) -> int:
    """In microseconds."""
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


def line(text: str) -> str:
    """A line break would end an #SBATCH line, and start a command."""
    if not text.isprintable():
        raise ArgumentTypeError(f"{text!r} is not one line of printable text")
    return text.strip()


def several(parse: Callable[[str], T]) -> Callable[[str], list[T]]:
    return lambda text: list(dict.fromkeys(parse(item.strip()) for item in text.split(",")))
