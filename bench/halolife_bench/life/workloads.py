"""Turns the options of the user's workload into boards, which halolife itself checks."""

import functools
import itertools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from halolife_bench import machine, program
from halolife_bench.errors import BenchError
from halolife_bench.records import DEVICE_KERNEL, Board
from halolife_bench.values import check_count

# The options of halolife run that can't follow `--`, under the reason for it.
REFUSED = {
    "is an option of the sweep: give it before --": (
        *("--rows", "--cols", "--generations", "--rule", "--boundary", "--seed", "--density"),
        *("--input", "--threads", "--kernel", "--halo-depth", "--max-delay", "--balance"),
        *("--nodes", "--dry-run", "--help"),
    ),
    "is set by the sweep itself": ("--json", "--trace", "--timeline", "--ranks"),
    "would change which generations a run computes": ("--resume", "--stop-when-settled"),
}

SMALL = {"rows": 64, "cols": 64, "generations": 0}


def check_options(words: list[str], programs: list[Path], kernels: list[str] | None) -> None:
    """Every word after `--` must be an option of each build, or an option's value."""
    for halolife in programs if words else []:
        known, rest = program.run_options(halolife), iter(words)
        for word in rest:
            name, equals, _ = word.partition("=")
            for reason, names in REFUSED.items():
                if name in names:
                    raise BenchError(f"{name} {reason}")
            if name not in known:
                raise BenchError(f"{word!r} is not an option of {halolife} run")
            if known[name] and not equals and next(rest, None) is None:
                raise BenchError(f"{name} needs a value")
        kernel = {
            "kernel": DEVICE_KERNEL if kernels == [DEVICE_KERNEL] else None
        }  # which --device needs
        _ask(halolife, (*_words(SMALL | kernel), *words))


def boards(
    values: dict[str, Any],
    given: set[str],
    halolife: Path,
    generations: Callable[[dict[str, Any], int, int], list[int]],
    sets_size: bool,
) -> list[Board]:
    """Every combination of the workload's lists."""
    starts = [values.get(name, [None]) for name in ("input", "rule", "boundary", "seed", "density")]
    sides = [values["sizes"]] if "sizes" in values else [values["rows"], values["cols"]]
    check_count(math.prod(map(len, [*starts, *sides, values.get("generations", [None])])))
    shapes = [
        {"rows": rows, "cols": cols, "generations": length}
        for rows, cols in values.get("sizes") or itertools.product(*sides)
        for length in generations(values, rows, cols)
    ]
    inputs = _inputs(values.get("input", []))
    fixed = sets_size or "sizes" in given  # or else an input or a rule may bring its own size
    found = []
    for shape, path, rule, boundary, seed, density in itertools.product(shapes, *starts):
        board: dict[str, Any] = dict(shape)
        grid = ":" in (rule or "")
        asked = {"rule": rule, "boundary": boundary}
        if path or grid:
            asked |= {k: v for k, v in board.items() if fixed or k in (*given, "generations")}
            asked |= {"input": path and Path(path).absolute()}
            board |= _read(halolife, asked, "rows", "cols", "rule", "boundary")
        elif rule:
            board |= _read(halolife, asked | SMALL, "rule", "boundary")
        elif boundary:
            board["boundary"] = boundary
        if path:
            own_size = not (grid or {"rows", "cols"} & asked.keys())
            board |= {"input": str(asked["input"]), "input_sha256": inputs[path]}
            board |= {"seed": None, "density": None, "own_size": own_size}
        soup = {k: v for k, v in {"seed": seed, "density": density}.items() if v is not None}
        found.append(Board(**board | soup))
    return list(dict.fromkeys(found))


def _inputs(paths: list[str]) -> dict[str, str]:
    """Checks the input files, and returns the SHA-256 of each."""
    for path in paths:
        if not Path(path).is_file() or Path(path).absolute().is_relative_to("/dev/fd"):
            raise BenchError(f"--input {path}: not a file that every run can read again")
        if [Path(other).name for other in paths].count(Path(path).name) > 1:
            raise BenchError(f"--input: two files are named {Path(path).name}: rename one")
    return {path: machine.sha256(Path(path)) for path in paths}


def _read(halolife: Path, asked: dict[str, Any], *fields: str) -> dict[str, Any]:
    """Asks a dry run of halolife for these fields."""
    found = _ask(halolife, _words(asked))
    return {name: found[name] for name in fields}


def _words(options: dict[str, Any]) -> tuple[str, ...]:
    return tuple(f"--{name}={value}" for name, value in options.items() if value is not None)


@functools.cache
def _ask(halolife: Path, words: tuple[str, ...]) -> dict[str, Any]:
    try:
        return program.result([halolife, "run", *words, "--threads=1", "--dry-run", "--json"])
    except program.CommandError as error:
        raise BenchError(str(error).removeprefix("exit 2: halolife: ")) from None
