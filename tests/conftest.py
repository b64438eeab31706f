"""Leaves out the slow tests, and ends the run with one plain line of counts."""

import os

import pytest

import criterion
from harness import build, require


@pytest.fixture
def folder(tmp_path):
    from fmus import Folder  # FMPy is slow to import

    return Folder(tmp_path)


@pytest.fixture
def simgrid():
    require((build() / "smpi").exists(), "SimGrid is not installed")


def pytest_collect_file(file_path, parent):
    if file_path.match("test_*.c"):
        return criterion.Program.from_parent(parent, path=file_path)


def pytest_collection_modifyitems(items):
    if not os.environ.get("HALOLIFE_SLOW"):
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (
            len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")
        )
        print(f"{passed} passed, {failed + errors} failed" + f", {skipped} skipped" * bool(skipped))
