"""Chooses the tests and their build, and ends the run with one plain line of counts."""

import gc
import os
import signal

import pytest

import criterion
from harness import build, only_build, require

# These hold the longest tests. They start first, so that no core is idle at the end.
LONGEST = ("tests/packaging", "tests/tools", "tests/kernels", "tests/life", "tests/sync")


@pytest.fixture
def folder(tmp_path):
    from fmus import Folder  # FMPy is slow to import

    return Folder(tmp_path)


@pytest.fixture(scope="session")
def library():
    """Loads the shared library into this process, for the Python module."""
    from halolife import _library

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HALOLIFE_LIBRARY", str(build() / _library.SONAME))
        _library.load()


@pytest.fixture
def simgrid():
    require((build() / "smpi").exists(), "SimGrid is not installed")


@pytest.fixture(autouse=True)
def mpi(request, monkeypatch):
    """In the second run of a test marked `also_mpich`, MPICH's build stands for all others."""
    name = getattr(request, "param", "openmpi")
    if name == "mpich":
        monkeypatch.setenv("HALOLIFE_BUILD", name)
    return only_build() or name


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the tests marked quick")
    parser.addoption("--slow", action="store_true", help="also the tests marked slow")


def pytest_configure(config):
    # A shell's background jobs ignore SIGINT, and nohup's SIGHUP. The tests would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)
    gc.set_threshold(20_000)  # the collected tests are many objects, which all stay
    if config.getoption("quick"):
        os.environ.setdefault("HALOLIFE_BUILD", "release")


def pytest_collect_file(file_path, parent):
    if file_path.match("test_*.c"):
        return criterion.Program.from_parent(parent, path=file_path)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("also_mpich") and not only_build():
        metafunc.parametrize("mpi", ["openmpi", "mpich"], indirect=True)


def is_chosen(item, config):
    if item.get_closest_marker("slow") and not config.getoption("slow"):
        return False
    return item.get_closest_marker("quick") or not config.getoption("quick")


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if is_chosen(item, config)]
    items.sort(key=lambda item: not item.nodeid.startswith(LONGEST))
    for item in items:
        # A file's tests share one private Slurm, so they stay in one worker.
        if "slurm" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (
            len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")
        )
        print(f"{passed} passed, {failed + errors} failed" + f", {skipped} skipped" * bool(skipped))
