"""The perturbations of a simulation: jitter and slow ranks, as the options spell them."""

import re
from argparse import ArgumentTypeError

from halolife_bench.launch.smpi import MOST_RANKS, Jitter

NUMBER = r"([0-9]{1,4}(?:\.[0-9]{1,6})?|\.[0-9]{1,6})"


def jitter(text: str) -> str:
    """Returns the standard spelling, which is empty for none."""
    if text == "none":
        return ""
    match = re.fullmatch(rf"{NUMBER} ?: ?{NUMBER}", text)
    if not match or not 0 < float(match[1]) <= 1 or float(match[2]) <= 1:
        raise ArgumentTypeError(
            f"{text!r} is not none or SHARE:FACTOR, such as 0.02:5 for 2% of the sweeps five times "
            "as long"
        )
    return f"{_plain(match[1])}:{_plain(match[2])}"


def seeded(text: str, seed: int) -> Jitter | None:
    share, _, factor = text.partition(":")
    return Jitter(float(share), float(factor), seed) if text else None


def lost_share(text: str) -> float:
    """The share of a rank's computing time that this jitter takes."""
    found = seeded(text, 0)
    extra = found.share * (found.factor - 1) if found else 0
    return float(f"{extra / (1 + extra):.6g}")  # so that a table gives the same number back


def slow_ranks(text: str) -> str:
    """Returns the standard spelling, which is empty for none."""
    if text == "none":
        return ""
    items = [f"{ranks}:{_plain(speed)}" for ranks, _, speed in _slow_items(text)]
    named = [rank for _, span, _ in _slow_items(text) for rank in span]
    if len(named) != len(set(named)):
        raise ArgumentTypeError(f"{text!r} names a rank twice")
    return ",".join(items)


def speeds(text: str) -> dict[int, float]:
    items = _slow_items(text) if text else []
    return {rank: float(speed) for _, span, speed in items for rank in span}


def _slow_items(text: str) -> list[tuple[str, range, str]]:
    items = []
    for item in text.replace(" ", "").split(","):
        match = re.fullmatch(rf"(([0-9]{{1,6}})(?:-([0-9]{{1,6}}))?):{NUMBER}", item)
        if not match or not 0 < float(match[4]) < 1:
            raise ArgumentTypeError(
                f"{item!r} is not RANK:SPEED with a speed between 0 and 1, such as 5:0.5 or 0-3:0.8"
            )
        span = range(int(match[2]), int(match[3] or match[2]) + 1)
        if not span or span.stop > MOST_RANKS:
            raise ArgumentTypeError(f"{match[1]} is not a rank, or a range, below {MOST_RANKS}")
        items.append((match[1], span, match[4]))
    return items


def _plain(number: str) -> str:
    return f"{float(number):f}".rstrip("0").removesuffix(".")
