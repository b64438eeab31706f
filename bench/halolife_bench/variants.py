"""A sweep's variants: what tells its points apart, other than the quantity that its study varies.

Nothing stores a variant's name. It is made of the settings that differ within the sweep, so it
stays true when points are added.
"""

from collections.abc import Iterable

from halolife_bench.records import LifePoint
from halolife_bench.values import show

Variant = tuple[tuple[str, str], ...]  # pairs of a setting and its value

# The settings that a curve runs along, for each value of `varied`.
ALONG = {
    "halo_depth": {"halo depth"},
    "max_delay": {"max delay", "jitter"},
    "size": {"board", "generations"},
}


def of(study: str, point: LifePoint) -> Variant:
    rows = point.rows // point.workers if study == "weak" else point.rows
    settings = {
        "build": point.program or "first",
        "board": f"{rows} x {point.cols}",
        "generations": point.generations,
        "rule": point.rule,
        "boundary": point.boundary,
        "input": point.input or "none",
        "seed": point.seed,
        "density": point.density,
        "workers": point.workers if point.varied != "workers" else None,
        "threads": point.asked_threads or (1 if point.varied in ("workers", "size") else None),
        "kernel": point.asked_kernel or "auto",
        "halo depth": point.asked_halo_depth or "auto",
        "max delay": point.asked_max_delay or "auto",
        "balance": point.asked_balance or "on",
        "jitter": point.jitter or "none",
        "slow ranks": point.slow_ranks or "none",
        "options": point.options or "none",
    }
    along = ALONG.get(point.varied, set())
    return tuple((k, show(v)) for k, v in settings.items() if k not in along and v is not None)


def named(study: str, points: Iterable[LifePoint]) -> dict[LifePoint, str]:
    """Each point's variant, such as "kernel avx2, threads 4". Empty if there is only one."""
    variants = {point: of(study, point) for point in points}
    values: dict[str, set[str]] = {}
    for variant in variants.values():
        for setting, value in variant:
            values.setdefault(setting, set()).add(value)
    return {
        point: ", ".join(f"{k} {v}" for k, v in variant if len(values[k]) > 1)
        for point, variant in variants.items()
    }
