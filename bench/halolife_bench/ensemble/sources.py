"""Finds the tables of ensembles, and joins those that one run has written."""

from pathlib import Path

import numpy as np

from halolife_bench.ensemble import reader, results
from halolife_bench.ensemble.reader import Kind
from halolife_bench.ensemble.results import VALUES, Results
from halolife_bench.errors import notify


def tables(place: Path) -> dict[Path, Kind]:
    """The file itself, or those in a directory and in the directories directly below it."""
    # A hidden file may be a draft that is still being written.
    inside = [*sorted(place.glob("[!.]*")), *sorted(place.glob("[!.]*/[!.]*"))]
    paths = [place] if place.is_file() else inside
    return {path: kind for path in paths if (kind := reader.kind_of(path))}


def load(found: dict[Path, Kind]) -> list[Results]:
    ensembles: list[Results] = []
    for kind in Kind:  # the densities over time come last, and join those that have the means
        for path in (path for path in found if found[path] is kind):
            new = results.read(path, kind)
            if not len(new.means):
                notify(f"{path}: has no rows")
            elif fitting := [old for old in ensembles if _one_run(old, new)]:
                fitting[0].files |= new.files
                fitting[0].lifetimes |= new.lifetimes
                fitting[0].densities |= new.densities
            else:
                ensembles.append(new)
    return ensembles


def _one_run(old: Results, new: Results) -> bool:
    ((kind, path),) = new.files.items()
    return (
        kind not in old.files
        and all(other.parent == path.parent for other in old.files.values())
        and vars(old.index) == vars(new.index)
        and np.array_equal(old.means["key"], new.means["key"])
        and (
            kind is Kind.STATS
            or all(np.allclose(old.means[v], new.means[v], equal_nan=True) for v in VALUES)
        )
    )
