"""Times as programs print them and people type them, and finding one in a run's output."""

import math
import re
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable

from halolife_bench.capture import Stream
from halolife_bench.program import CommandError

UNITS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0}
_SPELLINGS = {
    "ns": r"ns|nsecs?|nanos|nanosec(ond)?s?",
    "us": r"[uµμ]s|usecs?|micros|microsec(ond)?s?",
    "ms": r"ms|msecs?|millis|millisec(ond)?s?",
    "s": r"s|secs?|seconds?",
    "min": r"m|mins?|minutes?",
    "h": r"h|hrs?|hours?",
}

# How the times of several matches make one. The largest is the slowest rank's.
MATCHES: dict[str, Callable[[float, float], float]] = {
    "max": max,
    "first": lambda so_far, _: so_far,
    "last": lambda _, new: new,
    "sum": lambda so_far, new: so_far + new,
}

_NUMBER = r"(?:\d+[.,]?\d*|[.,]\d+)(?:[ed][+-]?\d+)?"  # Fortran's exponent may be a D
_PART = re.compile(rf"\+?({_NUMBER}) ?([a-zµμ]*) ?")
_CLOCK = re.compile(r"(?:(?:(\d{1,9})-)?(\d{1,9}):)?(\d{1,9}):([0-5]\d(?:[.,]\d+)?)")
# With a decimal mark after it, a thousands separator can't be mistaken for one.
_THOUSANDS = re.compile(r"^[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*(?=(?!\1)[.,]\d)")
# What lies beside a group that took only part of a number, as .*(\d+\.\d+) does of 12.5.
_DIGITS_BEFORE = re.compile(rb"(?i)\d(\.|[ed][+-])?\Z")
_DIGITS_AFTER = re.compile(rb"(?i)\.?\d|[ed][+-]?\d|:[0-5]\d\b")
# The word after a group. In "2.5 min 2.1 max 3.0" or "2.5 h = 0.1", it belongs to the next figure.
_WORD_AFTER = re.compile(r"[ \t]*[(\[]?(?!m\b|(?:min|h)[ \t:=]*\d)([a-zµμ]+)\b(?![/-])")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def unit(word: str) -> str | None:
    """The key of UNITS that a word such as "seconds" stands for."""
    return next((name for name, forms in _SPELLINGS.items() if re.fullmatch(forms, word)), None)


def seconds(text: str, bare_unit: str = "s", decimal_comma: bool = False) -> float:
    """Reads 12.5, 1.25D+01, 125 ms, 1m2.5s or 1:02:03. A ValueError says why it is no time."""
    text = " ".join(text.lower().split())
    text = _THOUSANDS.sub(lambda found: found[0].replace(found[1], ""), text)
    if clock := _CLOCK.fullmatch(text):
        days, hours, minutes, rest = (float(p.replace(",", ".")) for p in clock.groups("0"))
        total = ((days * 24 + hours) * 60 + minutes) * 60 + rest
        return total * 60 if bare_unit == "h" and not clock[2] else total  # 1:30 h
    parts = list(_PART.finditer(text)) if len(text) < 100 else []
    units = [unit(part[2] or bare_unit * (len(parts) == 1)) for part in parts]
    if not parts or "".join(part[0] for part in parts) != text or None in units:
        raise ValueError("which is not a time")
    total = 0.0
    for part, name in zip(parts, units, strict=True):
        if re.fullmatch(rf"[1-9]\d{{0,2}}[{'.' if decimal_comma else ','}]\d{{3}}", part[1]):
            raise ValueError("which may have a thousands separator")
        total += float(part[1].replace(",", ".").replace("d", "e")) * UNITS[name or ""]
    if math.isinf(total):
        raise ValueError("which is not a time")
    return total


def pattern(text: str) -> str:
    """Checks --time-pattern."""
    try:
        groups = _compiled(text).groups
    except (re.error, UnicodeError, OverflowError) as error:
        raise ArgumentTypeError(f"{text!r} is no regular expression: {error}") from None
    if groups != 1:
        others = "; write others as (?:...), and a parenthesis as \\(" * (groups > 1)
        raise ArgumentTypeError(
            f"it takes one group in parentheses around the time, as in 'took (\\S+) s'{others}"
        )
    return text


def find(text: str, streams: Iterable[Stream], matches: str, bare_unit: str) -> tuple[float, int]:
    """The seconds that the pattern finds in the streams, and how often it matched."""
    found, count = 0.0, 0
    for stream in streams:
        for match in _compiled(text).finditer(stream):
            printed = _COLOUR.sub("", (match[1] or b"")[:200].decode(errors="replace"))
            start, end = match.span(1)
            before, after = stream[max(start - 3, 0) : start], stream[end : end + 40]
            word = _WORD_AFTER.match(after.decode(errors="replace").lower())
            try:
                if (printed[:1].isdigit() and _DIGITS_BEFORE.search(before)) or (
                    printed[-1:].isdigit() and _DIGITS_AFTER.match(after)
                ):
                    raise ValueError("which is part of a longer number: write the group as (\\S+)")
                its_unit = (word and unit(word[1])) or bare_unit
                value = seconds(printed.strip().rstrip(".,;)]"), its_unit)
            except ValueError as error:
                raise CommandError(f"--time-pattern found {printed[:40]!r}, {error}") from None
            found, count = MATCHES[matches](found, value) if count else value, count + 1
    if not count:
        raise CommandError(f"no time found: nothing matches --time-pattern '{text}'")
    if not 0 < found < math.inf:
        raise CommandError(f"--time-pattern found a time of {found:g}: make the run longer")
    return found, count


def _compiled(text: str) -> re.Pattern[bytes]:
    return re.compile(text.encode(), re.MULTILINE)
