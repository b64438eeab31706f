"""What halolife cosim leaves beside a trace: whose it is, its max delay, and where the CSV went."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from halolife_bench.errors import BenchError, notify

NAME = "halolife-cosim.json"


@dataclass(frozen=True)
class Legend:
    names: dict[str, str]  # such as tank for asset-0
    max_delay_us: int
    output: Path | None


def read(directory: Path) -> Legend | None:
    path = directory / NAME
    if not path.exists():
        return None
    try:
        found = json.loads(path.read_bytes())
        names = {f"asset-{index}": str(name) for index, name in enumerate(found["assets"])}
        output = found["output"] and _locate(directory, found["output"], found["directory"])
        return Legend(names, int(found["max_delay_us"]), output)
    except (ValueError, KeyError, TypeError) as error:
        raise BenchError(f"{path}: not as halolife cosim wrote it: {error!r}") from None


def _locate(directory: Path, output: str, old_directory: str) -> Path | None:
    """The two may have been copied elsewhere together."""
    for path in directory / os.path.relpath(output, old_directory), Path(output):
        if path.is_file():
            return path
    notify(f"{output}: not found, so its signals are left out")
    return None
