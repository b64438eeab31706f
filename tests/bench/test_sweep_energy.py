"""Joules from Slurm's accounting. sacct and scontrol are stand-ins, with what the real ones said.

That was Slurm 22.05 with slurmdbd, and pm_counters that counted 500 W on each node.
"""

import dataclasses
import os
import time

import pytest

import report_data
from halolife_bench import storage
from halolife_bench.launch import accounting
from halolife_bench.presentation import tables
from halolife_bench.records import Energy
from halolife_bench.sweep import energy
from halolife_bench.sweep.store import Store
from harness import ROOT
from sweeping import ONCE, TINY, column, sweep

CONFIG = """\
AccountingStorageEnforce = none
AccountingStorageType   = accounting_storage/slurmdbd
AcctGatherEnergyType    = acct_gather_energy/pm_counters
AcctGatherFilesystemType = acct_gather_filesystem/none
JobAcctGatherFrequency  = 30
JobAcctGatherType       = jobacct_gather/linux
"""
NODE = "Arch=x86_64 CoresPerSocket=12  CPUAlloc=0 CPUEfctv=24 CPUTot=24 CPULoad=3.14"
SACCT = """\
4|1798729977|1798729989|24|4610|node2|halolife-strong-slurm-2x1
4.batch|1798729977|1798729989|24|5956|node2|batch
4.0|1798729978|1798729979|4|54|node2|halolife
4.1|1798729979|1798729983|4|2280|node2|run-9706e95b
4.2|1798729984|1798729989|4|2276|node2|run-ca25418a
6|1798730016|1798730019|2|1251|node1|halolife-strong-slurm-1x1
6.batch|1798730016|1798730019|2|1729|node1|batch
6.0|1798730016|1798730019|2|1251|node1|run-df7f34c7
9|1798730028|1798730032|48|2966|node[2-3]|halolife-strong-slurm-2x12
9.batch|1798730028|1798730032|24|1987|node2|batch
9.0|1798730028|1798730032|48|2966|node[2-3]|run-313c936e
11|1798730038|1798730042|24|3097|node1|interactive
11.0|1798730038|1798730042|24|1928|node1|halolife-bench
11.1|1798730039|1798730042|2|1169|node1|run-bc56dfab-in-0
12|1798730042|1798730050|24|8967|node1|interactive
12.0|1798730042|1798730050|24|3973|node1|sh
12.1|1798730043|1798730049|2|2497|node1|run-59024271-in-0
12.2|1798730044|1798730049|2|2497|node1|run-ae59f040-in-0
12.3|1798730050|1798730050|2|0|node1|run-e6756b13-in-0
"""
STEP, COVERS = "4/run-9706e95b", "whole nodes, for the whole step with its start-up, by pm_counters"


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    """Sets what the commands print, with one text replaced by another, or what sacct does."""
    directory = tmp_path / "bin"
    directory.mkdir()
    monkeypatch.setenv("PATH", f"{directory}:{os.environ['PATH']}")
    monkeypatch.setattr(accounting, "LAG_PAUSES", [0, 0])

    def install(old="", new="", sacct=""):
        scripts = {
            "sacct": f'echo >>"$0.calls"\n{sacct}\nprintf %s "{SACCT}"',
            "scontrol": f'for last; do :; done\ncase $last in config) printf %s "{CONFIG}";;\n'
            f'*-3]) printf "NodeName=%s {NODE}\\n" node2 node3;;\n'
            f'*) echo "NodeName=$last {NODE}";; esac',
        }
        for name, text in scripts.items():
            (directory / name).write_text(f"#!/bin/sh\n{text.replace(old, new)}\n")
            (directory / name).chmod(0o755)
        return directory / "sacct.calls"

    install()
    return install


def test_one_query_gives_each_step_its_joules_or_the_cause(site):
    calls = site()
    expected = {
        STEP: (2280, COVERS),
        "4/run-ca25418a": (2276, COVERS),
        "9/run-313c936e": (2966, COVERS),
        "11/run-bc56dfab-in-0": (1169, COVERS),  # the step around it is the sweep's own shell
        "6/run-df7f34c7": (
            None,
            "the job lacked whole nodes, and their meters count other jobs too",
        ),
        "12/run-59024271-in-0": (None, "another step of the job ran on the same nodes"),
        "12/run-ae59f040-in-0": (None, "another step of the job ran on the same nodes"),
        "12/run-e6756b13-in-0": (None, "the step took under 2 s, too short for pm_counters"),
        "--allusers": (None, "job_step names no step"),
    }
    assert accounting.read(expected) == {step: (*it, True) for step, it in expected.items()}
    assert calls.read_text() == "\n"


@pytest.mark.parametrize(
    ("old", "new", "joules", "note"),
    [
        ("storage/slurmdbd", "storage/none", None, "keeps no accounting"),
        ("energy/pm_counters", "energy/none", None, "no energy plugin"),
        ("acct_gather_energy/pm_counters", "(null)", None, "no energy plugin"),  # since 23.11
        ("gather/linux", "gather/none", None, "JobAcctGatherType"),
        ("Enforce = none", "Enforce = associations,nosteps", None, "no records of steps"),
        ("pm_counters", "ipmi", None, "under 100 s, too short for ipmi"),
        ("pm_counters", "rapl", 2280, "the CPUs and memory of whole nodes"),
        ("|2280|", "|0|", None, "meter read 0"),
        ("|2280|", "||", None, "meter read 0"),
        ("|2280|", "|18446744073709550000|", None, "more than nodes can draw"),
        ("CPUTot=24", "CPUTot=32", 2280, COVERS),  # the site keeps cores for the system
        ("CPUEfctv=24 ", "", 2280, COVERS),  # before 22.05
        ("halolife-strong-slurm-2x1", "a|b", 2280, COVERS),
        ("1798729979|4|54|node2", "Unknown|4|54|node2", None, "another step"),
        ("1798729979|4|54|node2", "Unknown|4|54|node3", 2280, COVERS),
    ],
)
def test_other_sites_and_meters(site, old, new, joules, note):
    site(old, new)
    reading = accounting.read([STEP])[STEP]
    assert (reading.joules, reading.final) == (joules, True)
    assert note in reading.note


@pytest.mark.parametrize(
    "early",
    [
        "",
        "4|1|Unknown|24||node2|job\n4.1|1|Unknown|4|0|node2|run-9706e95b",
        "4|1|Unknown|0|0|node2|allocation\n4.1|1|9|4|2280|node2|run-9706e95b",
    ],
    ids=["nothing", "the step runs", "the job is pending"],
)
def test_records_that_lag_are_waited_for(site, early):
    site(sacct=f'[ $(wc -l <"$0.calls") -gt 2 ] || exec echo "{early}"')
    assert accounting.read([STEP])[STEP].joules == 2280
    site(sacct=f'exec echo "{early}"')
    assert accounting.read([STEP])[STEP] == accounting.NO_RECORD


def test_a_database_that_hangs_is_given_up(site, monkeypatch):
    monkeypatch.setattr(accounting, "PATIENCE_SECONDS", 1)
    site(sacct="exec sleep 600")
    began = time.monotonic()
    joules, note, final = accounting.read([STEP])[STEP]
    assert time.monotonic() - began < 100
    assert (joules, final) == (None, False)
    assert "no result after" in note


def test_a_sweep_keeps_its_rows_while_accounting_is_down_and_asks_again(site, tmp_path):
    out, table = tmp_path / "out", tmp_path / "out/strong-local.csv"
    sweep("strong", out, *TINY, *ONCE, "--workers", 1)
    assert column(table, "joules") == [""]
    assert column(table, "energy_note") == ["only runs that Slurm's srun starts are metered"]

    store = Store(out, storage.read_settings(out / table.stem))
    store.load()
    store.add([dataclasses.replace(store.runs[0], energy=Energy(None, None, energy.OPEN, STEP))])
    site(sacct="echo 'sacct: error: Connection refused' >&2; exit 1")
    store.gather()
    assert (column(table, "status"), column(table, "joules")) == (["ok"], [""])
    assert "Connection refused" in column(table, "energy_note")[0]
    assert "asks for them again" in energy.notice(store.runs)

    site()
    done = sweep("strong", out, *TINY, *ONCE, "--workers", 1, env={"PATH": os.environ["PATH"]})
    assert column(table, "joules") == ["2280"]
    assert float(column(table, "updates_per_joule")[0]) == pytest.approx(96 * 200 * 20 / 2280)
    assert "2,280 J" in done.stdout
    assert f"Joules: {COVERS}." in done.stdout


def numbers(*energies):
    """The table of a sweep whose runs have these cells in turn."""
    made = report_data.scaling("strong", {1: 2.0, 2: 1.0})
    runs = sorted(made.runs, key=lambda run: run.point.workers)
    runs = [dataclasses.replace(run, energy=it) for run, it in zip(runs, energies, strict=True)]
    table = tables.numbers(dataclasses.replace(made, runs=runs))
    return [dict(zip(table.header, row, strict=True)) for row in table.rows], table.caption


def test_the_report_has_medians_and_the_cause_of_each_gap():
    metered = [Energy(joules, 6e9 / joules, COVERS) for joules in (100, 900, 200)]
    (one, two), caption = numbers(*metered, Energy(), *[Energy(energy_note="too dark")] * 2)
    assert (one["Joules"], one["Million updates/J"], one["Without joules"]) == ("200", "30", "")
    assert two["Joules"] == two["Million updates/J"] == "-"
    assert two["Without joules"] == "an earlier release made the run; too dark"
    assert COVERS in caption

    (one, _), caption = numbers(*[Energy(energy_note="too dark")] * 6)
    assert (one["Joules"], caption) == ("-", "No joules: too dark.")


def test_a_table_without_the_columns_loads_and_gets_none_in_the_report():
    old = storage.load(ROOT / "tests/fixtures/old-tables")[0]
    assert {run.energy for run in old.runs} == {Energy()}
    assert "Joules" not in tables.numbers(old).header
