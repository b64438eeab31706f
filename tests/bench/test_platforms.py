"""Reading what users say of a simulated cluster."""

from argparse import ArgumentTypeError

import pytest

from halolife_bench.errors import BenchError
from halolife_bench.launch import perturbations, platforms

CLUSTERS = """<platform version="4.1">
<config><prop id="smpi/test" value="1e-6"/></config>
<zone id="all" routing="Full">
<cluster id="a" prefix="a" suffix=".lab" radical="1-2,7" core="16" speed="3Gf, 1Gf"/>
<host id="b" speed="1Gf" core="8"/>
</zone></platform>"""


@pytest.mark.parametrize(
    "text",
    ["fabric", "Fabric", "nodes=32", "bandwidth=12.5GB/s", "latency=1500 ns", "latency=1.5µs"],
)
def test_spellings_of_one_cluster(text):
    assert platforms.load(text) == platforms.load("fabric,bandwidth=100Gbit/s")


def test_a_named_cluster_keeps_its_kind_of_network():
    larger = platforms.load("ethernet,nodes=16")
    assert (larger.cores, larger.name) == (64, "ethernet 16x4 8 Gbit/s 50 us")
    assert "smpi/lat-factor" not in larger.configured
    assert "smpi/lat-factor" in platforms.load("nodes=16").configured


@pytest.mark.parametrize(
    "text",
    ["nodes=0", "cores=1.5", "nodes=2,nodes=3", "bandwidth=100", "bandwidth=9gb/s", "latency=0us"],
)
def test_a_bad_description_is_refused(text):
    with pytest.raises(BenchError, match="--platform"):
        platforms.load(text)


def test_the_hosts_of_a_file(tmp_path):
    (path := tmp_path / "lab.XML").write_text("\ufeff" + CLUSTERS, newline="\r\n")
    found = platforms.load(str(path))
    assert found.hosts == ["a1.lab", "a2.lab", "a7.lab", "b"]
    assert (found.node_cores, found.speed, found.configured) == (8, "3Gf", {"smpi/test"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no element found"),
        ("<platform/>", "no <host> or <cluster>"),
        (CLUSTERS.replace("1-2,7", "0-99999999999999999999"), "more hosts than the limit"),
        (CLUSTERS.replace(' speed="3Gf, 1Gf"', ""), "a <cluster> has no speed"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, cause):
    (path := tmp_path / "lab.xml").write_text(text)
    with pytest.raises(BenchError, match=cause):
        platforms.load(str(path))


def test_upsets_have_one_spelling():
    assert perturbations.jitter(".020:5.0") == "0.02:5"
    assert perturbations.lost_share("0.25:5") == 0.5
    assert perturbations.speeds(perturbations.slow_ranks("5:.5, 8-9:0.80")) == {
        5: 0.5,
        8: 0.8,
        9: 0.8,
    }


@pytest.mark.parametrize(
    ("parse", "text"),
    [(perturbations.jitter, text) for text in ("0.02", "2:5", "0:5", "0.1:1")]
    + [
        (perturbations.slow_ranks, text) for text in ("5", "5:0", "5:2", "3-1:0.5", "1:0.5,0-2:0.9")
    ],
)
def test_a_bad_upset_is_refused(parse, text):
    with pytest.raises(ArgumentTypeError):
        parse(text)
