"""The smpi launcher, on the real SimGrid."""

from xml.etree import ElementTree

import pytest

from halolife_bench.launch import smpi
from harness import ROOT, build, require, result
from sweeping import TINY, column, refusal, rows, sweep

SMPI = ["--launcher", "smpi", "--repeats", 1]


@pytest.fixture(autouse=True)
def _module():
    require((build() / "smpi" / smpi.MODULE).exists(), "SimGrid is not installed")


def test_six_nodes_compute_the_real_board(tmp_path):
    out = tmp_path / "with space"
    done = sweep("strong", out, *SMPI, *TINY, "--workers", "1,4,24")
    table = out / "strong-smpi-ethernet.csv"
    assert column(table, "digest") == [result(96, 200, 20)["digest"]] * 3
    assert {(r["simulated"], r["cores"], r["oversubscribed"]) for r in rows(table)} == {
        ("yes", "24", "no")
    }
    assert "simulated seconds" in done.stdout
    # Messages between nodes take at least the platform's latency, however fast this machine is.
    assert float(column(table, "evolve_s")[2]) > 50e-6


def test_the_fabric_takes_many_ranks(tmp_path):
    sweep("weak", tmp_path, *SMPI, *TINY, "--platform", "fabric", "--workers", 130)
    digest = result(130 * 96, 200, 20)["digest"]
    assert column(tmp_path / "weak-smpi-fabric.csv", "digest") == [digest]


def test_the_clock_works_between_simulated_ranks(tmp_path):
    lockstep = ["--halo-depth", 2, "--max-delay", 2]
    sweep("strong", tmp_path, *SMPI, *TINY, *lockstep, "--workers", 6)
    table = tmp_path / "strong-smpi-ethernet.csv"
    assert column(table, "digest") == [result(96, 200, 20)["digest"]]
    assert float(column(table, "clock_wait_s")[0]) > 50e-6


def test_more_ranks_than_cores_are_refused(tmp_path):
    assert "don't fit the 24 cores" in refusal("weak", tmp_path, *SMPI, "--workers", 25)


def test_a_board_beyond_this_machine_is_refused(tmp_path):
    huge = ["--rows", 10_000_000, "--cols", 10_000_000]
    assert "needs 300 TB" in refusal("weak", tmp_path, *SMPI, *huge)


@pytest.mark.parametrize("name", smpi.PLATFORMS)
def test_the_launcher_knows_its_platforms(name):
    path = ROOT / "bench/halolife_bench/launch/platforms" / f"{name}.xml"
    cluster = ElementTree.parse(path).find("cluster").attrib
    platform = smpi.PLATFORMS[name]
    assert cluster["radical"] == f"0-{platform.nodes - 1}"
    assert cluster["core"] == str(platform.node_cores)
