"""Putting a profile's files into their directory, where an earlier profile may be."""

import contextlib
import itertools
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from halolife_bench.errors import notify

# The files that only some profiles have.
LIKWID_OUTPUT, METRICS, ENERGY = "profile-likwid.txt", "profile-metrics.csv", "profile-energy.csv"


@contextlib.contextmanager
def staging(out: Path) -> Iterator[Path]:
    """A directory to write in. Its files go to `out` once all of them are there."""
    with tempfile.TemporaryDirectory(dir=out, prefix=".profile-") as scratch:
        stage = Path(scratch) / "new"  # too deep for a report to find, should this be killed
        stage.mkdir()
        yield stage
        names = [file.name for file in stage.iterdir()]
        ours = {*names, LIKWID_OUTPUT, METRICS, ENERGY}
        _set_aside([out / name for name in ours if os.path.lexists(out / name)])
        for name in names:
            (stage / name).rename(out / name)


def _set_aside(files: list[Path]) -> None:
    """Moves an earlier profile away, since job scripts expect the new one under the same names."""
    if not files:
        return
    for number in itertools.count(1):
        earlier = files[0].with_name(f"earlier-profile-{number}")
        with contextlib.suppress(FileExistsError):
            earlier.mkdir()
            break
    for file in files:
        file.rename(earlier / file.name)
    notify(f"the profile that was in {earlier.parent} is now in {earlier}")
