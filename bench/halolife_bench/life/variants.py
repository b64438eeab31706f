"""A sweep's variants: what tells its points apart, other than the quantity that its study varies.

Nothing stores a variant's name. It is made of the settings that differ within the sweep, so it
stays true when points are added.
"""

import collections
from collections.abc import Iterable

from halolife_bench.content import counted
from halolife_bench.presentation import names
from halolife_bench.records import LifePoint
from halolife_bench.values import show

Variant = dict[str, str]  # the value of each setting

WORKLOAD = ("board", "generations", "rule", "boundary", "input", "seed", "density")


def of(point: LifePoint) -> Variant:
    """All of a point's settings, in the user's words."""
    settings = {
        "build": point.program or "first",
        "board": f"{point.rows} x {point.cols}",
        "generations": point.generations,
        "rule": point.rule,
        "boundary": point.boundary,
        "input": point.input or "none",
        "seed": point.seed,
        "density": point.density,
        "workers": point.workers,
        "threads": point.asked_threads,
        "kernel": point.asked_kernel or "auto",
        "halo depth": point.asked_halo_depth or "auto",
        "max delay": point.asked_max_delay or "auto",
        "balance": point.asked_balance or "on",
        "jitter": point.jitter or "none",
        "slow ranks": point.slow_ranks or "none",
        "options": point.options or "none",
    }
    return {name: show(value) for name, value in settings.items() if value is not None}


def named(variants: dict[LifePoint, Variant]) -> dict[LifePoint, str]:
    """Such as "kernel avx2, threads 4". The names are empty if there is only one variant."""
    pairs = {pair for variant in variants.values() for pair in variant.items()}
    values = collections.Counter(setting for setting, _ in pairs)
    return {
        point: ", ".join(f"{k} {v}" for k, v in variant.items() if values[k] > 1)
        for point, variant in variants.items()
    }


def shared(variants: Iterable[Variant], cells: str = "cells") -> str:
    """Describes what these share: their board, and each setting that isn't the default."""
    first, *others = variants
    common = {name: v for name, v in first.items() if all(o.get(name) == v for o in others)}
    parts = [f"{common.pop('board')} {cells}"] if "board" in common else []
    for name, noun in ("generations", "generation"), ("workers", "worker"):
        if count := common.pop(name, ""):
            parts.append(counted(int(count), noun))
    usual = of(LifePoint("", 1, 1, 1, 1, 1, asked_threads=1))
    parts += [f"{k} {names.short(v, 60)}" for k, v in common.items() if usual.get(k) != v]
    return names.in_words(names.joined(*parts))
