"""Tells a change from noise: between two times, or in a figure as the max delay grows."""

from collections.abc import Container

from halolife_bench.content import Outcome, Verdict, listed
from halolife_bench.figures import number
from halolife_bench.presentation.curves import Sample

FEWEST_REPEATS = 3
CLEAR_CHANGE = 1.05
TOO_FEW = "too few repeats to compare"


def _change(before: Sample, after: Sample) -> int:
    """+1 for a clear rise, -1 for a clear fall, and 0 for what may be noise."""
    for sign, low, high in (+1, before, after), (-1, after, before):
        if min(high.values) > max(low.values) and high.median > CLEAR_CHANGE * low.median:
            return sign
    return 0


def factor(before: Sample, after: Sample, exact: bool) -> float | None:
    """How many times as fast `after` is, by their times. None if that lies within the noise."""
    found = before.median / after.median
    if exact:
        return found if round(found, 2) != 1 else None
    return found if comparable(before, after, exact) and _change(before, after) else None


def comparable(before: Sample, after: Sample, exact: bool) -> bool:
    """Whether there are enough repeats to know the noise."""
    return exact or min(len(before.values), len(after.values)) >= FEWEST_REPEATS


def verdict(
    claim: str, lines: dict[str, list[Sample]], expected: int, unit: str, exact: Container[str] = ()
) -> Verdict:
    """Compares each line's larger max delays with its smallest. An exact one needs no repeats."""
    along: list[str] = []
    against: list[str] = []
    flat: list[str] = []
    for label, curve in lines.items():
        repeated = [s for s in curve if label in exact or len(s.values) >= FEWEST_REPEATS]
        if len(repeated) < 2:
            continue
        first, *larger = repeated
        contrary = [sample for sample in larger if _change(first, sample) == -expected]
        last = (contrary or larger)[-1]
        kind = against if contrary else along if _change(first, last) == expected else flat
        kind.append(f"{label} ({number(first.median)} to {number(last.median)} {unit})")
    judged = len(along) + len(against) + len(flat)
    if not judged:
        evidence = (
            f"It takes two max delays with {FEWEST_REPEATS} repeats each, on several workers."
        )
        return Verdict(claim, Outcome.UNDECIDED, evidence)
    kinds = {"The opposite": against, "Clearly so": along[::-1], "No clear change": flat}
    evidence = " ".join(
        f"{word} in {len(found)} of {judged}: {listed(found, 2)}."
        for word, found in kinds.items()
        if found
    )
    if against or not along:
        return Verdict(claim, Outcome.FAILS, evidence)
    return Verdict(claim, Outcome.HOLDS if len(along) >= len(flat) else Outcome.UNDECIDED, evidence)
