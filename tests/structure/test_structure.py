"""Dependencies between the C files point one way."""

import graphlib
import re

import pytest

from harness import ROOT, build, execute

pytestmark = pytest.mark.quick

LAYERS = ["base", "sync", "life", "analysis", "files", "formats", "io", "fmi", "cosim", "cli"]


def symbols(objects, option):
    """Pairs of an object's name and one of its symbols."""
    listing = execute(["nm", "--extern-only", "--print-file-name", option, *objects]).stdout
    return re.findall(r"([^/]+\.o):.* (\S+)$", listing, re.M)


def test_no_files_call_each_other_in_a_circle():
    names = {"_".join(path.relative_to(ROOT).parts) + ".o" for path in ROOT.glob("src/**/*.c")}
    names -= {"src_life_backends_opencl_absent.c.o", "src_cli_cosim_absent.c.o"}
    names = {name for name in names if not name.startswith("src_fmi_host_")}  # another program
    objects = [path for path in build().glob("*.p/src_*.o") if path.name in names]
    assert {path.name for path in objects} == names
    homes = {symbol: name for name, symbol in symbols(objects, "--defined-only")}
    assert set(homes.values()) == names
    calls = {name: set() for name in names}
    for name, symbol in symbols(objects, "--undefined-only"):
        if symbol in homes:
            calls[name].add(homes[symbol])
    assert "src_life_board.c.o" in calls["src_life_api.c.o"]
    graphlib.TopologicalSorter(calls).prepare()


def test_what_a_file_may_include():
    for path in (ROOT / "src").glob("*/**/*.[ch]"):
        own = path.relative_to(ROOT / "src").as_posix()
        for header in re.findall(r'#include "(?!kernels/)(.*)"', path.read_text()):
            assert LAYERS.index(header.split("/")[0]) <= LAYERS.index(own.split("/")[0]), own
            if backend := re.match("life/(dense|opencl|skipping|tiled)/", header):
                serves_skipping = header == "life/dense/dense.h" or backend[1] == "tiled"
                readers = (backend[0], *["life/skipping/"] * serves_skipping)
                assert own.startswith(readers), "only a back end reads its memory"
            if header == "life/band.h":
                assert re.match("life/(?!verify|repeat|dense|opencl|skipping|tiled)", own)


def test_no_run_pays_for_likwid_unasked():
    """Its library takes 16 MB of each rank's memory as soon as it is loaded."""
    assert (
        "liblikwid" not in execute(["ldd", build() / "halolife", build() / "libhalolife.so"]).stdout
    )
