"""Reduces a table to what the plots need. The memory grows with its points, not with its rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halolife_bench.ensemble import reader
from halolife_bench.ensemble.points import MOST_RULES, Index, Keys, Point
from halolife_bench.ensemble.reader import Block, Kind

Records = NDArray[Any]  # with one of the types below

# "final" is the density at the end. A mean's "_se" is its standard error.
QUANTITIES = ("lifetime", "period", "final")
VALUES = ("soups", "unsettled", *QUANTITIES, *(f"{name}_se" for name in QUANTITIES))
MEANS = np.dtype([("key", "i8"), *((name, "f8") for name in VALUES)])
COUNTS = np.dtype([("key", "i8"), ("bin", "i8"), ("soups", "f8")])
SAMPLES = np.dtype([("key", "i8"), ("generation", "f8"), ("mean", "f8"), ("se", "f8")])

# The lowest lifetime of each bin. They are whole, since lifetimes are.
EDGES = np.unique(np.append(0, np.floor(2 ** np.arange(0, 51, 1 / 6))))
SAMPLES_PER_DOUBLING = 32


@dataclass
class Results:
    files: dict[Kind, Path]
    index: Index
    means: Records  # MEANS, by key. From the densities over time, only "final" is known.
    lifetimes: dict[Point, Records] = field(default_factory=dict)  # COUNTS, by bin
    densities: dict[Point, Records] = field(default_factory=dict)  # SAMPLES, by generation

    @property
    def is_scan(self) -> bool:
        return len(self.index.rules) > MOST_RULES

    @property
    def has_lifetimes(self) -> bool:
        return set(self.files) != {Kind.STATS}


def read(path: Path, kind: Kind) -> Results:
    index = Index()
    means, lasts = _Reduction(MEANS, _pooled), _Reduction(SAMPLES, _last_samples)
    counts = _Reduction(COUNTS, lambda found: _summed(found[index.sampled(found["key"])]))
    samples = _Reduction(SAMPLES, lambda found: _thinned(found[index.sampled(found["key"])]))
    for block in reader.blocks(path, kind):
        keys = index.keys(block)
        if kind is Kind.STATS:
            rows = _records(SAMPLES, keys, *(block[name] for name in kind.value))
            samples.add(rows)
            lasts.add(rows)
        elif kind is Kind.SOUPS:
            means.add(_means_of_soups(keys, block))
            bins = np.searchsorted(EDGES, block["lifetime"], "right") - 1
            counts.add(_records(COUNTS, keys, bins, 1)[~np.isnan(block["lifetime"])])
        else:
            means.add(_means_of_summary(keys, block))
    found = _means_of_samples(lasts.result()) if kind is Kind.STATS else means.result()
    curves = _by_point(index, counts.result()), _by_point(index, samples.result())
    return Results({kind: path}, index, found, *curves)


class _Reduction:
    """Collects records, and reduces them again whenever their number has doubled."""

    def __init__(self, kind: np.dtype[Any], reduce: Callable[[Records], Records]) -> None:
        self.reduce = reduce
        self.parts: list[Records] = [np.empty(0, kind)]

    def add(self, records: Records) -> None:
        self.parts.append(self.reduce(records))
        if sum(map(len, self.parts[1:])) > len(self.parts[0]):
            self.parts = [self.result()]

    def result(self) -> Records:
        return self.reduce(np.concatenate(self.parts))


def _records(kind: np.dtype[Any], keys: Keys, *columns: Any) -> Records:
    records = np.empty(len(keys), kind)
    for name, column in zip(kind.names or (), (keys, *columns), strict=True):
        records[name] = column
    return records


def _means_of_soups(keys: Keys, block: Block) -> Records:
    final = block["population"] / (block["rows"] * block["cols"])
    lifetime = block["lifetime"]
    return _records(MEANS, keys, 1, np.isnan(lifetime), lifetime, block["period"], final, 0, 0, 0)


def _means_of_summary(keys: Keys, block: Block) -> Records:
    units = {"lifetime": 1, "period": 1, "population": block["rows"] * block["cols"]}
    values = (block[f"{name}_{part}"] / units[name] for part in ("mean", "se") for name in units)
    return _records(MEANS, keys, block["soups"], block["unsettled"], *values)


def _means_of_samples(last: Records) -> Records:
    unknown = [np.nan] * 2
    return _records(MEANS, last["key"], *unknown, *unknown, last["mean"], *unknown, last["se"])


def _pooled(parts: Records) -> Records:
    """Joins the parts of each point, by the variance within them and that between them."""
    keys, owner = np.unique(parts["key"], return_inverse=True)

    def total(values: Any) -> Any:
        return np.bincount(owner, np.where(np.isnan(values), 0, values), len(keys))

    means, errors = [], []
    for name in QUANTITIES:
        count = parts["soups"] - parts["unsettled"] * (name != "final")
        with np.errstate(invalid="ignore"):  # too few soups give 0 / 0
            soups = total(count)
            means.append(total(count * parts[name]) / soups)
            within = total(parts[f"{name}_se"] ** 2 * count * (count - 1))
            between = total(count * (parts[name] - means[-1][owner]) ** 2)
            errors.append(
                np.sqrt((within + between) / np.where(soups > 1, soups**2 - soups, np.nan))
            )
    return _records(MEANS, keys, total(parts["soups"]), total(parts["unsettled"]), *means, *errors)


def _starts(*columns: NDArray[Any]) -> NDArray[np.bool_]:
    """The rows that differ from the one before."""
    starts = np.ones(len(columns[0]), bool)
    starts[1:] = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    return starts


def _ordered(records: Records, name: str) -> Records:
    return np.take(records, np.lexsort((records[name], records["key"])))


def _summed(counts: Records) -> Records:
    counts = _ordered(counts, "bin")
    starts = _starts(counts["key"], counts["bin"])
    soups = np.bincount(np.cumsum(starts) - 1, counts["soups"])
    return _records(COUNTS, counts["key"][starts], counts["bin"][starts], soups)


def _thinned(samples: Records) -> Records:
    """Keeps the last sample in each step of a logarithmic time."""
    samples = _ordered(samples, "generation")
    steps = np.floor(SAMPLES_PER_DOUBLING * np.log2(samples["generation"] + 1))
    return np.compress(np.roll(_starts(samples["key"], steps), -1), samples)


def _last_samples(samples: Records) -> Records:
    samples = _ordered(samples, "generation")
    return np.compress(np.roll(_starts(samples["key"]), -1), samples)


def _by_point(index: Index, records: Records) -> dict[Point, Records]:
    keys, firsts = np.unique(records["key"], return_index=True)
    return dict(zip(index.points(keys), np.split(records, firsts)[1:], strict=True))
