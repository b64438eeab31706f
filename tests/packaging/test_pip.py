"""pip installs the program, the library, the module and halolife-bench, in each of its ways."""

import csv
import json
import os
import shutil
import sys
import sysconfig
import venv
import zipfile

import pytest

from harness import ROOT, execute, mpirun, result

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir"]
# With the paths, flags and meson of the checkout's build in CI, ccache has nearly all objects.
BUILDING = ["--no-deps", "--no-index", "--no-build-isolation"]
BUILDING += ["--config-settings=build-dir=build/release", "--config-settings=setup-args=--werror"]


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "TMPDIR", "CCACHE_BASEDIR":
        monkeypatch.setenv(name, str(tmp_path))
    for name in "PYTHONPATH", "HALOLIFE_LIBRARY", "LD_LIBRARY_PATH":
        monkeypatch.delenv(name, raising=False)


def wheel_of(source, folder):
    execute([*PIP, "wheel", *BUILDING, "--wheel-dir", folder, source], timeout=900)
    (wheel,) = folder.iterdir()
    return wheel


def make_sdist(scratch):
    execute(["git", "clone", ROOT.as_uri(), scratch / "clone"])
    build = [sys.executable, "-m", "build", "--sdist", "--no-isolation", "--skip-dependency-check"]
    execute([*build, "--outdir", scratch / "sdist", scratch / "clone"])
    shutil.rmtree(scratch / "clone")
    (sdist,) = (scratch / "sdist").iterdir()
    return sdist


def install(wheel, prefix):
    """Into a new environment, which takes NumPy and matplotlib from this one."""
    venv.create(prefix, symlinks=True)
    (packages,) = prefix.glob("lib/*/site-packages")
    (packages / "tests.pth").write_text(sysconfig.get_path("purelib"))
    execute(
        [*PIP, "--python", prefix / "bin/python", "install", "--no-index", "--no-compile", wheel]
    )
    return packages


def check_program(prefix):
    program = prefix / "bin/halolife"
    heating = prefix / "share/halolife/examples/cosim/heating.json"
    assert "simulated   60s" in execute([*mpirun(2), program, "cosim", heating]).stdout
    printed = execute([program, 200, 300, 100, "--json"]).stdout
    assert json.loads(printed)["digest"] == result(200, 300, 100)["digest"]
    assert (prefix / "share/man/man1/halolife.1").exists()


def check_module(prefix, packages):
    script = """
import halolife
board = halolife.Board.soup(200, 300, seed=7)
board.advance(100)
print(board.digest, halolife.world().ranks, halolife._library.load()._name)
"""
    printed = execute([prefix / "bin/python", "-c", script]).stdout
    assert printed == f"e4eac0caf5070ee6 1 {packages}/halolife/libhalolife.so.1\n"


def check_library(prefix, packages):
    asked = ["pkg-config", "--cflags", "--libs", "halolife"]
    flags = execute(asked, env={"PKG_CONFIG_PATH": f"{packages}/halolife"}).stdout.split()
    execute(["mpicc", prefix / "share/halolife/examples/r_pentomino.c", *flags, "-o", "example"])
    assert "population 116," in execute(["./example"]).stdout


def check_bench(prefix):
    sweep = ["sweep", "strong", "--quick", "--workers", 2, "--launcher", "smpi", "--out", "study"]
    execute(
        [prefix / "bin/halolife-bench", *sweep], env={"PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    )
    with (prefix.parent / "study/strong-smpi-ethernet.csv").open() as table:
        digests = {row["digest"] for row in csv.DictReader(table)}
    assert digests == {result(2048, 2048, 100)["digest"]}


def test_an_sdist_and_a_git_url_give_one_wheel_which_works(tmp_path):
    wheel = wheel_of(make_sdist(tmp_path), tmp_path / "from-sdist")
    other = wheel_of(f"git+{ROOT.as_uri()}", tmp_path / "from-git")
    with zipfile.ZipFile(wheel) as one, zipfile.ZipFile(other) as two:
        assert sorted(one.namelist()) == sorted(two.namelist())
        for name in one.namelist():
            # An FMU is an archive with dates, and RECORD has its hash.
            assert name.endswith((".fmu", "RECORD")) or one.read(name) == two.read(name), name
        packaged = {name for name in one.namelist() if name.startswith("halolife_bench/")}
    listed = execute(
        ["git", "ls-tree", "-r", "--name-only", "HEAD", "halolife_bench"], cwd=ROOT / "bench"
    )
    assert packaged == set(listed.stdout.split())

    prefix = tmp_path / "environment"
    packages = install(wheel, prefix)
    check_program(prefix)
    check_module(prefix, packages)
    check_library(prefix, packages)
    check_bench(prefix)
