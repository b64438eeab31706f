"""The speed table's arithmetic and command. No test asserts a speed."""

import csv
import gzip
import platform
import sys
import zipfile

import pytest

from harness import ROOT, build, execute
from speed import golly, rules
from speed.balance import rate_per_core
from speed.outcome import Case, Worst, measure


def run_speed(tmp_path, *arguments, code=0, **env):
    command = [sys.executable, "-m", "speed", "--quick", "--pairs", 1, *arguments]
    env |= {"PYTHONPATH": f"{ROOT}/bench:{ROOT}/tools"}
    return execute([*command, "--halolife", build() / "halolife"], env=env, cwd=tmp_path, code=code)


def test_ratio_is_the_median_of_pairs_taken_in_turn():
    calls = []

    def meter(name, values):
        return lambda: (calls.append(name), values.pop(0))[1]

    case = Case("a", meter("a", [2e9, 9e9, 4e9]), "b", meter("b", [1e9, 3e9, 8e9]), 2.5)
    outcome = measure(case, 3)
    assert "".join(calls) == "abbaab"
    assert (outcome.rate, outcome.against_rate) == (4, 3)
    assert (outcome.ratio, outcome.lowest, outcome.highest) == (2, 0.5, 3)
    assert outcome.row().endswith("| 2.5 | **no** |")


def test_no_figure_of_a_row_has_an_exponent():
    outcome = measure(Case("a", lambda: 3.184e15, "b", lambda: 2e12, 1000), 1)
    assert "| 3,184,000 " in outcome.row()
    assert "| b, 2,000 | 1,592 (1,592 to 1,592) |" in outcome.row()
    assert outcome.row().endswith("| 1,000 | yes |")


def test_a_row_for_several_cases_names_the_worst():
    cases = [
        Case(name, lambda rate=rate: rate, "b", lambda: 4) for rate, name in enumerate("zyx", 1)
    ]
    outcome = measure(Worst("slowest", lambda: [cases[1], cases[0], cases[2]]), 1)
    assert (outcome.case, outcome.ratio) == ("slowest: z", 0.25)


def test_the_random_rules_are_always_the_same_and_lack_b0():
    drawn = rules.random_rules(50)
    assert drawn == rules.random_rules(50)
    assert len(set(drawn)) == 50
    assert not any(rule.startswith("B0") for rule in drawn)


def test_the_rules_of_a_collection_come_from_every_kind_of_file(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "a.rle").write_text("#C rule = B1/S\nx = 1, y = 1, rule = B2-a/S12:T20,20\r\no!")
    (tmp_path / "deep/b.mc.gz").write_bytes(gzip.compress(b"[M2]\n#R B36/S23\n"))
    (tmp_path / "c.mcl").write_text("#MCell 4.20\n#RULE 23/38\n")
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        archive.writestr("d.rle", "x = 1, y = 1, rule = WireWorld\nA!")
    assert golly.rules_in(tmp_path) == ["23/38", "B2-a/S12", "B36/S23", "WireWorld"]


def test_whole_table_with_a_peer(tmp_path, tmp_path_factory):
    done = run_speed(tmp_path, "--peer", "=x|y=echo rate {generations}e9", "--out", "out", code=2)
    assert "no such program" in done.stderr
    patterns = tmp_path_factory.mktemp("patterns")
    for rule in ("B013/S01", "WireWorld"):
        (patterns / f"{rule[0]}.rle").write_text(f"x = 1, y = 1, rule = {rule}\no!\n")
    peer = ["--peer", "x|y=echo rate {generations}e9"]
    done = run_speed(tmp_path, *peer, "--patterns", patterns, "--out", "out")
    assert "the slowest rule of Golly's patterns: B013/S01 |" in done.stdout
    assert "--quick sizes" in done.stdout
    assert r"| x\|y, 10 |" in done.stdout
    with (tmp_path / "out/speed.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {
        "baseline",
        "bgolly",
        "QuickLife",
        "Conway",
        "lifetimes.c",
        "NumPy",
        "one in 30 ms",
        "one in 500 ms",
        "'--skip off",  # so that a spreadsheet takes it as text
        "dd with fsync",
        "barrier omp 2",
        "1.5 cores",
        "both alone",
        "real",
        "the bare clock",
        "lockstep",
        *["HELICS", "libcosim"] * (platform.machine() == "x86_64"),
    } <= {r["against"] for r in rows}
    assert all(
        float(r["ratio"]) == pytest.approx(float(r["rate"]) / float(r["against_rate"]))
        for r in rows
    )
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_peer_for_the_plane_gets_each_pattern(tmp_path):
    peer = """copy=sh -c 'head -1 "$0" >>seen; echo $1 >>seen' {pattern} {generations}"""
    assert "| copy, " in run_speed(tmp_path, "--only", "plane", "--plane-peer", peer).stdout
    seen = (tmp_path / "seen").read_text().splitlines()
    assert seen[:4] == ["x = 36, y = 9", "10", "x = 256, y = 256, rule = B3/S23", "10"]


def test_a_peer_without_a_rate_fails_its_row(tmp_path):
    done = run_speed(tmp_path, "--only", "mute", "--peer", "mute=echo done", code=1)
    assert "ends in 'done'" in done.stderr


@pytest.mark.parametrize(("busy_first", "cores"), [(True, 1.875), (False, 1.625)])
def test_a_core_counts_half_while_the_busy_loop_runs(busy_first, cores):
    run = {"cell_updates_per_second": 60, "seconds": {"setup": 0.5, "evolve": 4}}
    assert rate_per_core(run, 1.5, busy_first) == pytest.approx(60 / cores)


def test_the_gpu_rows_run_on_any_device_if_asked_for(tmp_path):
    peer = ["--gpu-peer", "other=echo {rows}e12"]
    run_speed(tmp_path, "--only", "gpu", *peer, "--out", "out")
    with (tmp_path / "out/speed.csv").open() as file:
        rows = {(row["case"], row["against"]): row for row in csv.DictReader(file)}
    assert float(rows["GPU, 12800 x 12800", "other"]["against_rate"]) == 256
    assert float(rows["GPU, two ranks that share it", "65536 x 65536"]["target"]) == 0.9
    assert all(row["device"] for row in rows.values())
    done = run_speed(tmp_path, "--only", "gpu", code=2, OCL_ICD_VENDORS=str(tmp_path))
    assert "no such row or group on this machine" in done.stderr
