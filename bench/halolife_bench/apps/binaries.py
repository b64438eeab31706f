"""The files that a user's command runs, and the MPI that they are linked with."""

import functools
import glob
import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from halolife_bench import machine, program
from halolife_bench.apps import template
from halolife_bench.errors import BenchError

ELF = b"\x7fELF"
SCRIPTS = {".py", ".sh", ".jl", ".r", ".pl", ".rb", ".lua", ".m", ".jar"}
# A login node may have other versions of the programs here than a compute node has.
SYSTEM = {Path("/bin"), Path("/usr/bin")}


def locate(word: str, directory: str) -> str:
    """The word that starts the program on any node. A name without a slash is looked up here."""
    word = os.path.expanduser(word)  # noqa: PTH111
    here = Path(directory, word)
    if "=" in word:
        raise BenchError(f"--command: env can't start {word}, whose path has an =: link to it")
    if found := shutil.which(here if "/" in word else word):
        return word if "/" in word else str(Path(found).absolute())
    if here.is_file():
        cause = "not executable" if "/" in word else f"not on PATH: write ./{word}"
    else:
        cause = "no such program" + "; no shell expands a $ in it" * ("$" in word)
    raise BenchError(f"--command: {word}: {cause}")


def of(text: str) -> list[str]:
    """The programs and scripts among a command's words, such as the last in "python solver.py".

    Other files are left out, since a run may write them.
    """
    found = [path for word in template.split(text).command for path in _programs(word)]
    own = [path for path in found if path.parent not in SYSTEM]
    return list(dict.fromkeys(map(str, own or found[:1])))


def _programs(word: str) -> Iterator[Path]:
    """A word such as ./bt.C.{ranks} stands for all its files. One for `sh -c` holds several."""
    for part in dict.fromkeys([word, *word.split()]):
        (wild,) = template.fill([glob.escape(part)], dict.fromkeys(template.NAMES, "*"))
        if "/" not in part and wild != glob.escape(part):  # such as {ranks}x{threads}
            continue
        paths = sorted(glob.glob(os.path.expanduser(wild)))  # noqa: PTH111, PTH207
        for path in map(Path, paths or [shutil.which(part) or ""]):
            if (start := _start(path)).startswith((ELF, b"#!")) or (
                start and path.suffix.lower() in SCRIPTS
            ):
                yield path.absolute()


def _start(path: Path) -> bytes:
    if not path.is_file() or not os.access(path, os.R_OK):
        return b""
    with path.open("rb") as file:
        return file.read(len(ELF))


def checksum(files: Iterable[str]) -> str:
    """Of one file, it is the start of its SHA-256."""
    sums = [machine.sha256(Path(file)) for file in files]
    return (sums[0] if len(sums) == 1 else hashlib.sha256("".join(sums).encode()).hexdigest())[:12]


@functools.cache
def libraries(file: str) -> dict[str, str]:
    """The path of each shared library of a program, by its name. A script has none."""
    try:
        listing = program.output(["ldd", file]) if _start(Path(file)) == ELF else ""
    except program.CommandError:  # it is linked statically
        return {}
    return dict(re.findall(r"^\s*(\S+) => (/.*) \(0x", listing, re.MULTILINE))


def mpi_library(files: Iterable[str]) -> Path | None:
    linked = (pair for file in files for pair in libraries(file).items())
    return next((Path(p) for name, p in linked if re.match(r"libmpi(ch)?\.so", name)), None)


def mpi(files: Sequence[str]) -> str:
    """Names the MPI, or is empty if the files don't tell. Intel MPI and MVAPICH count as MPICH."""
    if not (library := mpi_library(files)):
        return ""
    open_mpi = any(name.startswith("libopen-pal") for file in files for name in libraries(file))
    kind = "Open MPI" if open_mpi else "MPICH"
    return f"{kind} ({library.resolve()})"


def mpirun(files: Iterable[str]) -> str:
    """The mpirun that was installed with the program's MPI, if that has a prefix of its own."""
    library = mpi_library(files)
    found = library and library.resolve().parent.parent / "bin" / "mpirun"
    return str(found) if found and found.exists() else ""
