"""The smpi launcher, on the real SimGrid: clusters, ranks and the clock's rounds."""

import json

import pytest

from harness import ROOT, execute, result
from simulating import SMPI, fixed_costs, simulate
from sweeping import TINY, column, refusal, rows, sweep

pytestmark = pytest.mark.usefixtures("simgrid")

PLATFORM = """<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <zone id="lab" routing="Full">
    <host id="quick" speed="8Gf" core="1"/>
    <host id="slow" speed="2Gf" core="2"/>
    <link id="wire" bandwidth="10Gbps" latency="10ns"/>
    <route src="quick" dst="slow"><link_ctn id="wire"/></route>
  </zone>
</platform>
"""


def test_six_nodes_compute_the_real_board(tmp_path):
    out = tmp_path / "with space"
    done = sweep("strong", out, *SMPI, *TINY, "--workers", "1,5,24")
    table = out / "strong-smpi-ethernet.csv"
    assert column(table, "digest") == [result(96, 200, 20)["digest"]] * 3
    assert column(table, "nodes") == ["1", "2", "6"]
    names = "simulated", "timing", "cores", "oversubscribed", "too_short"
    assert {tuple(map(row.get, names)) for row in rows(table)} == {
        ("yes", "modelled", "24", "no", "no")
    }
    assert "simulated seconds" in done.stdout
    # Messages between nodes take at least the platform's latency, however fast this machine is.
    assert float(column(table, "evolve_s")[2]) > 50e-6


def test_a_rows_command_repeats_it(tmp_path):
    (row,) = simulate("strong", tmp_path, "--workers", 9, "--jitter", "0.5:2", "--repeats", 1)
    again = json.loads(execute(["sh", "-c", row["command"]]).stdout)
    assert again["seconds"]["evolve"] == float(row["evolve_s"])
    assert (again["nodes"], again["peak_memory_bytes"]) == (3, None)


def test_a_path_with_spaces_and_stars_reaches_the_ranks(tmp_path):
    pattern = tmp_path / "my 100%41 *.rle"
    pattern.write_bytes((ROOT / "examples/acorn.rle").read_bytes())
    (row,) = simulate("strong", tmp_path, "--input", pattern, "--workers", 3)
    assert row["digest"] == result(96, 200, 20, "--input", pattern)["digest"]


@pytest.mark.parametrize("ranks", [2, 7, 130])
def test_a_round_of_the_clock_costs_the_depth_of_its_tree(tmp_path, ranks):
    """With a rank on each node, in lockstep, for 10 sweeps."""
    cluster = f"nodes={ranks},cores=1,latency=100us"
    lockstep = ["--halo-depth", 2, "--max-delay", 2, "--balance", "off"]
    (row,) = simulate("weak", tmp_path, "--platform", cluster, "--workers", ranks, *lockstep)
    assert row["digest"] == result(ranks * 96, 200, 20)["digest"]
    assert row["nodes"] == str(ranks)
    hops = float(row["clock_wait_s"]) / 100e-6 / 9
    assert 0.9 * (ranks.bit_length() - 1) <= hops <= 2.5 * ranks.bit_length()


def test_rounds_go_on_behind_the_sweeps(tmp_path):
    """The run is three times as long as the default max delay, and nobody waits for the clock."""
    board = ["--rows", 400, "--generations", 200, "--halo-depth", 1]
    (row,) = simulate("weak", tmp_path, "--platform", "fabric", "--workers", 33, *board)
    assert (row["max_delay"], row["nodes"]) == ("64", "2")
    assert row["digest"] == result(33 * 400, 200, 200)["digest"]
    assert float(row["clock_wait_s"]) < 0.02 * float(row["evolve_s"])


def test_a_sweep_by_nodes_of_the_users_own_cluster(tmp_path):
    cluster = "nodes=4, cores=6, bandwidth=25GB/s, latency=800ns"
    found = simulate("strong", tmp_path, "--platform", cluster, "--nodes", "1,4")
    assert [(row["nodes"], row["ranks"]) for row in found] == [("1", "6"), ("4", "24")]
    assert found[0]["platform"] == "fabric 4x6 200 Gbit/s 0.8 us"


def test_bandwidth_sets_the_time_of_a_large_halo(tmp_path):
    cluster = "nodes=2,cores=1,bandwidth=1Mbps"
    (row,) = simulate("strong", tmp_path, "--platform", cluster, "--workers", 2, cols=2000)
    # 20 rows cross in all, each of 2000 cells in 2048 bits.
    assert float(row["evolve_s"]) == pytest.approx(20 * 2048 / 1e6, rel=0.2)


def test_a_platform_file_gives_hosts_their_speeds(tmp_path):
    path = tmp_path / "My lab.xml"
    path.write_text(PLATFORM)
    options = ["--platform", path, "--balance", "off", "--rows", 1000]
    one, two = simulate("weak", tmp_path, *options, "--workers", "1,2")
    assert (two["platform"], two["nodes"]) == ("My lab", "2")
    assert float(two["evolve_s"]) / float(one["evolve_s"]) == pytest.approx(4, rel=0.05)

    path.write_text(PLATFORM.replace("2Gf", "3Gf"))
    again = [*SMPI, *TINY, *fixed_costs(tmp_path), *options, "--workers", 2]
    assert "was begun with the platform in" in refusal("weak", tmp_path, *again)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("weak --workers 25", "don't fit the 24 cores"),
        ("weak --nodes 7 --cores-per-node 2", "don't fit 6 nodes"),
        ("weak --platform nodes=1000 --workers 5000", "limit of 4096"),
        ("weak --rows 10000000 --cols 10000000", "needs 300 TB"),
        ("weak --slow-ranks 24:0.5", "the last is 23"),
        ("weak --platform myrinet", "give ethernet, fabric"),
        ("weak --platform missing.xml", "missing.xml"),
        ("weak --timing measured --calibration x", "is for --timing modelled"),
        ("size", "needs --timing measured"),
        ("delay --noise 0.2", "give --jitter"),
    ],
)
def test_what_cannot_be_simulated_is_refused(tmp_path, words, cause):
    study, *options = words.split()
    assert cause in refusal(study, tmp_path, *SMPI, *options)
    assert not list(tmp_path.iterdir())
