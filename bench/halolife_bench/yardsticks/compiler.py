"""The C compiler: $CC, or else cc."""

import os
import shlex
from pathlib import Path

from halolife_bench import program
from halolife_bench.errors import BenchError


def build(source: Path, flags: list[str], target: Path, what: str) -> None:
    """Compiles with OpenMP. An error calls the program `what`."""
    compiler = shlex.split(os.environ.get("CC", "cc"))
    try:
        program.output([*compiler, source, *flags, "-fopenmp", "-o", target])
    except (program.CommandError, FileNotFoundError) as error:
        raise BenchError(f"can't compile {what} with {compiler[0]}: {error}") from None
