"""The C code has the layers that the table in docs/development.md shows."""

import fnmatch
import functools
import graphlib
import json
import os
import re
from collections import namedtuple

import pytest

from harness import ROOT, build, execute

pytestmark = pytest.mark.quick

Layer = namedtuple("Layer", "height paths may_use has_mpi")

SOURCES = {
    path.relative_to(ROOT).as_posix(): re.sub(r"//.*", "", path.read_text())
    for top in ("src", "kernels")
    for path in sorted((ROOT / top).rglob("*.[ch]"))
}


def paths_in(cell):
    """The table leaves src/ out."""
    names = re.findall(r"`(.+?)`", cell)
    return [name if name.startswith("kernels/") else f"src/{name}" for name in names]


def read_layers():
    text = (ROOT / "docs/development.md").read_text()
    table = re.search(r"^\| Layer \| Holds \| May use \| MPI \|\n.*\n((?:\|.*\n)+)", text, re.M)
    rows = [line.split("|")[1:-1] for line in reversed(table[1].splitlines())]
    return [
        Layer(height, paths_in(paths), paths_in(may_use), {"yes": True, "no": False}[mpi.strip()])
        for height, (paths, _, may_use, mpi) in enumerate(rows)
    ]


LAYERS = read_layers()
LAYER_OF = {path: layer for layer in LAYERS for path in layer.paths}


def folder_of(file):
    return file[: file.rindex("/") + 1]


def layer_of(file):
    """The row that names the file, the source beside a header, or else its very folder."""
    for name in file, file.removesuffix(".h") + ".c", folder_of(file):
        if name in LAYER_OF:
            return LAYER_OF[name]
    pytest.fail(f"{folder_of(file)} isn't in the table of docs/development.md")


def may_include(file, header):
    own, other = layer_of(file), layer_of(header)
    names = [*own.may_use, "src/base/**"]
    listed = any(fnmatch.filter(other.paths, name) for name in names)
    return own == other or (listed and other.height < own.height) or header in own.may_use


def may_call(file, symbol, home):
    """A header that a row names gives it what the header declares, but never from above."""
    own = layer_of(file)
    declared = any(re.search(rf"\b{symbol}\b", SOURCES.get(name, "")) for name in own.may_use)
    return may_include(file, home) or (declared and layer_of(home).height < own.height)


@functools.cache
def includes(file):
    """The project's own headers, but for the public ones and those that the build generates."""
    names = re.findall(r'^\s*#\s*include "(.+)"', SOURCES[file], re.M)
    places = [place + name for name in names for place in ("src/", "", folder_of(file))]
    return {path for path in map(os.path.normpath, places) if path in SOURCES}


def includes_mpi(file):
    public = re.findall(r"#include <(halolife/.+)>", SOURCES[file])
    texts = [SOURCES[file], *((ROOT / "include" / name).read_text() for name in public)]
    return any("<mpi.h>" in text for text in texts) or any(map(includes_mpi, includes(file)))


@functools.cache
def symbols(option):
    """For each source that this build compiles, the symbols that nm lists with this option."""
    objects = {}
    for command in json.loads((build() / "compile_commands.json").read_text()):
        file = os.path.relpath(build() / command["file"], ROOT)
        if file in SOURCES and not command["output"].startswith(("smpi/", "tests/")):
            objects[command["output"]] = file
    found = {file: set() for file in objects.values()}
    listing = execute(["nm", "--extern-only", "--print-file-name", option, *objects], cwd=build())
    for name, symbol in re.findall(r"^(.+\.o):.* (\S+)$", listing.stdout, re.M):
        found[objects[name]].add(symbol)
    return found


@functools.cache
def calls():
    """Triples of a file, a symbol that it needs, and the file that defines it."""
    homes = {name: file for file, names in symbols("--defined-only").items() for name in names}
    needs = symbols("--undefined-only")
    return [(file, name, homes[name]) for file in needs for name in needs[file] if name in homes]


def files_with(pattern):
    return {file for file, text in SOURCES.items() if re.search(pattern, text)}


def test_the_table_has_every_folder_and_names_only_what_exists():
    assert {layer_of(file).height for file in SOURCES} == set(range(len(LAYERS)))
    for layer in LAYERS:
        for name in layer.paths + layer.may_use:
            assert (ROOT / name.removesuffix("**")).exists(), name


def test_every_source_is_checked_through_its_object():
    unbuilt = {file for file in SOURCES if file.endswith(".c")} - set(symbols("--defined-only"))
    assert [file for file in unbuilt if not re.search(r"/absent\.c|^kernels/avx", file)] == []
    assert ("src/files/lock.c", "error_set", "src/base/error.c") in calls()


def test_a_file_includes_only_what_its_layer_may_use():
    pairs = [(file, header) for file in SOURCES for header in includes(file)]
    assert ("src/files/lock.c", "src/files/lock.h") in pairs
    assert [pair for pair in pairs if not may_include(*pair)] == []


def test_a_file_calls_only_what_its_layer_may_use():
    assert sorted(call for call in calls() if not may_call(*call)) == []


@pytest.mark.parametrize(
    ("file", "header"),
    [
        ("src/base/os/any.c", "src/base/mpi/ranks.h"),
        ("src/files/any.c", "src/io/output.h"),
        ("src/formats/any.c", "src/life/board.h"),
        ("src/sync/any.c", "src/life/board.h"),
        ("src/cosim/any.c", "src/life/board.h"),
        ("src/cli/cosim/any.c", "src/io/output.h"),
        ("src/analysis/verify/any.c", "src/life/backend.h"),
        ("src/life/backends/dense/any.c", "src/life/backends/tiled/field.h"),
        ("src/life/backends/tiled/any.c", "src/life/board.h"),
    ],
)
def test_the_table_keeps_these_apart(file, header):
    assert not may_include(file, header)
    assert not may_call(file, "any", header.replace(".h", ".c"))


def test_no_files_include_or_call_each_other_in_a_circle():
    graph = graphlib.TopologicalSorter({file: includes(file) for file in SOURCES})
    for file, _, home in calls():
        graph.add(file, home)
    graph.prepare()


def test_layers_without_mpi_neither_include_nor_call_it():
    assert includes_mpi("src/files/lock.c")
    assert [file for file in SOURCES if includes_mpi(file) and not layer_of(file).has_mpi] == []
    needs = symbols("--undefined-only")
    users = {file for file in needs if any(name.startswith("MPI_") for name in needs[file])}
    while callers := {file for file, _, home in calls() if home in users} - users:
        users |= callers
    assert "src/io/checkpoint.c" in users
    assert [file for file in users if not layer_of(file).has_mpi] == []


def test_only_base_mpi_blocks_in_mpi():
    """Any other call would hide a frozen rank from the watchdog."""
    harmless = r"I\w+|Test\w*|Get_\w+|Comm_(rank|size|free)|Request_free|Query_thread|Finalized?"
    blocking = rf"\bMPI_(?!(?:{harmless})\()[A-Z][a-z_]+\("
    outside = {file for file in files_with(blocking) if not file.startswith("src/base/mpi/")}
    assert outside == {"src/cli/watchdog.c"}  # it receives only what MPI_Iprobe has found


def test_only_the_programs_print_or_exit():
    forbidden = r"(__)?v?printf(_chk)?|puts|putchar|perror|std(out|err)|_?[eE]xit|abort|MPI_Abort"
    needs = symbols("--undefined-only")
    users = {file for file in needs if any(re.fullmatch(forbidden, name) for name in needs[file])}
    assert "src/cli/print.c" in users
    libraries = {file for file in users if not file.startswith(("src/cli/", "src/fmi/host/"))}
    assert libraries <= {"src/life/backends/opencl/compile.c"}  # it passes on a driver's output


@pytest.mark.parametrize(
    "pattern",
    [
        r"intrin\.h|arm_(neon|sve)\.h|\b_mm\d*_|__builtin_ia32_(?!pause)",
        r"rule(\.|->)(table|notation)\b",
    ],
    ids=["vector intrinsics", "the fields of a rule"],
)
def test_only_the_kernels_use(pattern):
    assert {file.split("/")[0] for file in files_with(pattern)} == {"kernels"}


def test_no_run_pays_for_likwid_unasked():
    """Its library takes 16 MB of each rank's memory as soon as it is loaded."""
    assert (
        "liblikwid" not in execute(["ldd", build() / "halolife", build() / "libhalolife.so"]).stdout
    )
