"""Compiles the small C programs that measure a machine, with $CC or else cc."""

import functools
import os
import shlex
import tempfile
from pathlib import Path

from halolife_bench import program
from halolife_bench.errors import BenchError

_scratch = functools.cache(tempfile.TemporaryDirectory)  # Python removes it at exit


@functools.cache
def build(source: Path, *flags: str) -> Path:
    """Returns the program, compiled with OpenMP."""
    compiler = shlex.split(os.environ.get("CC", "cc"))
    target = Path(tempfile.mkdtemp(dir=_scratch(prefix="halolife-").name), source.stem)
    try:
        program.output([*compiler, source, *flags, "-fopenmp", "-o", target])
    except (program.CommandError, FileNotFoundError) as error:
        raise BenchError(f"can't compile {source.name} with {compiler[0]}: {error}") from None
    return target
