"""profile --group: the choice of groups, their metrics, and joules on every CPU's meters."""

import json
import random
import re
from pathlib import Path

import pytest

from halolife_bench.errors import BenchError
from halolife_bench.profile import counters, energy, groups, likwid, metrics
from halolife_bench.records import LifePoint
from halolife_bench.report import profiles
from harness import require

GROUPS = Path("/usr/share/likwid/perfgroups")
ZEN_3 = {"ENERGY", "MEM1", "MEM2", "L3", "L2", "CPI", "BRANCH", "my-own"}
CPUS = range(8)


@pytest.fixture(autouse=True)
def two_sockets(tmp_path, monkeypatch):
    """Each has four CPUs, in two NUMA domains."""
    for cpu in CPUS:
        (tmp_path / f"cpu{cpu}/node{cpu // 2}").mkdir(parents=True)
        (tmp_path / f"cpu{cpu}/topology").mkdir()
        (tmp_path / f"cpu{cpu}/topology/physical_package_id").write_text(f"{cpu // 4}\n")
    monkeypatch.setattr(energy, "CPUS", tmp_path)


def output(rows, cpus=(0, 1), seconds=2, calls=1, event=5, region="evolve"):
    """In the layout of likwid-perfctr -m -O. A metric has a value for each CPU."""
    threads = [f"HWThread {cpu}" for cpu in cpus]
    lines = [
        ["TABLE", f"Region {region}", "Group 1 Raw", "G"],
        ["Region Info", *threads],
        ["RDTSC Runtime [s]", *[seconds] * len(cpus)],
        ["call count", *[calls] * len(cpus)],
        ["Event", "Counter", *threads],
        ["SOME_EVENT", "PMC0", *[event] * len(cpus)],
        ["TABLE", f"Region {region}", "Group 1 Metric", "G"],
        ["Metric", *threads],
        *([name, *values] for name, values in rows.items()),
    ]
    return "".join(",".join(map(str, line)) + ",,\n" for line in lines)


def energy_of(rows, cpus=(0, 1), **region):
    return energy.of_run(counters.parse(output(rows, cpus, **region))["evolve"], list(cpus), 6000)


def test_named_groups_take_the_place_of_the_usual_ones():
    assert groups.choose(ZEN_3, []).groups == ["MEM1", "MEM2", "L3", "L2"]
    plan = groups.choose(ZEN_3, ["energy", "L2", "MEM1", "ENERGY", "MY-OWN"])
    assert plan.groups + plan.spare == ["ENERGY", "L2", "MEM1", "my-own"]
    assert plan.levels == {"l2": ["L2"]}
    assert plan.left_out == ["for memory, l3 traffic, add MEM2,L3 to --group"]


@pytest.mark.parametrize(
    ("name", "hint"),
    [("MEM", "did you mean MEM1 or MEM2?"), ("enrgy", "mean ENERGY?"), ("$(true)", "CPU. It")],
)
def test_a_wrong_name_gets_the_nearest_and_the_list(name, hint):
    with pytest.raises(BenchError, match=f"{re.escape(hint)}.* BRANCH, CPI, ENERGY, L2"):
        groups.choose(ZEN_3, ["L2", name])


def test_a_cpu_without_the_energy_group_has_no_joules_and_says_why():
    job = likwid.Job(["halolife"], LifePoint("", 9, 9, 9, 1, 1), "", None)
    found = likwid.count(job, groups.choose({"L2"}, ["ENERGY"])).energy
    assert found == energy.missing("likwid has no group ENERGY for this CPU")


def test_no_cpu_of_the_installed_likwid_adds_a_part_to_its_whole():
    require(GROUPS.is_dir(), "likwid isn't installed")
    worth = {"PWR_PKG_ENERGY": 100, "RAPL_PKG_ENERGY": 100, "PWR_DRAM_ENERGY": 20}
    files = list(GROUPS.glob("*/ENERGY.txt"))
    assert {"zen3", "ICX", "silvermont"} <= {path.parent.name for path in files}
    for path in files:
        text = path.read_text(errors="replace").partition("LONG")[0]
        events = dict(re.findall(r"^(PWR\d)\s+(\w+)", text, re.M))
        found = re.findall(r"^(.*\[J\])\s+(PWR\d)", text, re.M)
        rows = {metric: [worth.get(events.get(counter), 7), 0] for metric, counter in found}
        rows |= {event: [worth.get(event, 7), 0] for event in events.values()}
        joules = 120 if "PWR_DRAM_ENERGY" in events.values() else 100
        assert vars(energy_of(rows)) == {
            "joules": joules,
            "updates_per_joule": 6000 / joules,
            "watts": joules / 2,
            "energy_note": f"package{' + DRAM' * (joules > 100)} of 1 socket, "
            "while the board evolves",
        }, path


def test_an_a64fx_has_a_meter_in_each_core_and_two_in_each_memory_group():
    rows = {"Energy Core [J]": [1] * 3, "Energy L2 [J]": [10] * 3, "Energy HBM [J]": [100] * 3}
    assert energy_of(rows, cpus=(0, 1, 2)).joules == 3 + 20 + 200


def test_a_socket_counts_once_however_ranks_and_threads_share_it():
    chance = random.Random(1)
    for _ in range(100):
        cpus, threads = sorted(chance.sample(CPUS, chance.randint(1, 8))), chance.randint(1, 8)
        text = ""
        for rank in (cpus[first : first + threads] for first in range(0, len(cpus), threads)):
            firsts = {cpu // 4: cpu for cpu in reversed(rank)}.values()
            read = [(30, 500)[cpu // 4] * (cpu in firsts) for cpu in rank]
            text += output({"PWR_PKG_ENERGY": read, "Energy [J]": read}, rank)
        joules = sum({(30, 500)[cpu // 4] for cpu in cpus})
        assert energy.of_run(counters.parse(text)["evolve"], cpus, 1).joules == joules
        assert metrics.of_group("G", text, ["evolve"])[-1].value == joules


def test_a_dram_meter_that_reads_0_is_not_said_to_be_covered():
    found = energy_of({"PWR_PKG_ENERGY": [50, 0], "PWR_DRAM_ENERGY": [0, 0]})
    assert (found.joules, found.energy_note) == (50, "package of 1 socket, while the board evolves")


@pytest.mark.parametrize(
    ("rows", "more", "cause"),
    [
        ({"PWR_PKG_ENERGY": [0, 0], "PWR_DRAM_ENERGY": [4, 0]}, {}, "package meter read 0, as in"),
        ({"RAPL_PKG_ENERGY": ["-", "nan"]}, {}, "package meter read 0"),
        ({"PWR_PKG_ENERGY": [9, 0]}, {"cpus": (0, 4)}, "read 0, in part of the node"),
        ({"Energy Core [J]": [9, 9]}, {}, "no meter for the whole CPU"),
        ({"PWR_PKG_ENERGY": [9, 0]}, {"seconds": 0.004}, "too short for the meter"),
    ],
)
def test_without_a_meter_there_is_a_cause_and_no_figure(rows, more, cause):
    found = energy_of(rows, **more)
    assert (found.joules, found.updates_per_joule, found.watts) == (None, None, None)
    assert cause in found.describe()


def values(rows, **region):
    found = metrics.of_group("G", output(rows, **region), ["evolve"])
    return {metric.metric: (metric.value, metric.over_threads) for metric in found}


def test_amounts_and_rates_add_up_and_ratios_do_not():
    added = ["L2 bandwidth [MBytes/s]", "MFLOP/s", "L2 data volume [GByte]", "Power Core [W]"]
    averaged = ["CPI", "Clock [MHz]", "Retiring [%]", "Temperature [C]"]
    found = values({name: [1, 3] for name in added + averaged} | {"Uncore Clock [MHz]": [8, 0]})
    assert found.pop("Uncore Clock [MHz]") == (8, "mean")
    assert found == dict.fromkeys(added, (4, "sum")) | dict.fromkeys(averaged, (2, "mean"))


def test_a_group_without_metrics_shows_its_events():
    assert values({}) == {"SOME_EVENT": (10, "sum")}


def test_a_formula_of_dead_counters_is_no_result():
    assert values({"Back End [%]": [100, 100]}, event=0) == {"Back End [%]": (None, "mean")}


@pytest.mark.parametrize("calls", [500, 5000])
def test_calls_of_few_ticks_of_the_meter_have_no_energy(calls):
    found = values({"Power [W]": [9000, 0], "CPI": [1, 1]}, calls=calls)
    assert found == {"Power [W]": (None, "sum"), "CPI": (1, "mean")}


@pytest.mark.parametrize(
    ("ranks", "threads", "noted"), [(2, 3, True), (4, 2, False), (1, 8, False)]
)
def test_a_rank_across_two_sockets_is_noted(monkeypatch, ranks, threads, noted):
    monkeypatch.setattr(likwid.machine, "cores", lambda: list(CPUS))
    monkeypatch.setattr(likwid, "_read", lambda *_: output({"CPI": [1, 1]}, region="interior"))
    job = likwid.Job([], LifePoint("", 9, 9, 9, ranks, threads), "", "mpirun")
    problems = likwid.count(job, groups.choose({"CPI"}, ["CPI"])).problems
    assert any("rank 1 spans two sockets" in problem for problem in problems) == noted


def test_the_report_has_the_metrics_and_says_why_joules_are_missing(tmp_path):
    found = metrics.of_group("G", output({"CPI": [1, 2]}, region="edges"), ["edges", "io"])
    record = {"regions": [{"region": "io"}], "metrics": [*map(vars, found)]}
    record["energy"] = vars(energy.missing("it is dark"))
    (tmp_path / "profile.json").write_text(json.dumps(record))
    _, joules, group = profiles.sections(tmp_path)[0].tables
    assert (joules.rows, joules.caption) == ([["-"] * 3], "No joules, as it is dark.")
    assert [group.header[2:], *group.rows] == [["edges", "io"], ["CPI", "mean", "1.5", "-"]]
