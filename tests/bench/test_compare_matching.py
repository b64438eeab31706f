"""halolife-bench compare: what it reads, and which points and runs it sets against each other."""

import dataclasses
import os
import shutil

import pytest

from comparing import by_name, compare, point, refusal, result, runs, save
from halolife_bench import storage
from halolife_bench.compare import ratios
from harness import ROOT

OLD = ROOT / "tests/fixtures/old-tables"  # from before the later columns
ONE, NEW = point(), point(program="new")
DRIFT = [1, 3, 2, 5, 4, 9]


def test_two_builds_of_one_sweep_are_compared_in_pairs(tmp_path):
    slower = [
        time * factor for time, factor in zip(DRIFT, [1.1, 1.1, 1.1, 1.1, 1.2, 3], strict=True)
    ]
    found = result(save(tmp_path, runs({NEW: slower, ONE: DRIFT})), "--max-slowdown=5%", code=1)
    assert (found["a"], found["b"]) == (f"{tmp_path}, build first", f"{tmp_path}, build new")
    (only,) = found["points"]
    assert (only["method"], only["verdict"]) == ("paired", "slower")
    assert [only["ratio"], *only["interval"]] == pytest.approx([1.1, 1.1, 3])
    assert found["notes"] == []


def test_a_build_that_is_compared_with_itself_is_said(tmp_path):
    found = result(save(tmp_path, runs({ONE: 1, NEW: 1}, machine={"build": "abc"})))
    assert found["notes"] == ["both builds have one checksum, so a program is compared with itself"]
    assert found["differences"] == []


def test_a_failed_run_loses_its_own_pair_only(tmp_path):
    save(tmp_path, runs({ONE: [1, None, *DRIFT[2:]], NEW: DRIFT}))
    found = result(tmp_path)
    (only,) = found["points"]
    assert "with 6 pairs or more" in found["notes"][1]
    assert only["a_seconds"] == only["b_seconds"] == [1, 2, 5, 4, 9]


def test_a_variant_that_was_added_later_has_no_pairs(tmp_path):
    later = [
        dataclasses.replace(run, started=run.started.replace("2026", "2027"))
        for run in runs({NEW: DRIFT})
    ]
    found = result(save(tmp_path, runs({ONE: DRIFT}) + later))
    assert found["points"][0]["method"] == "unpaired"
    assert "didn't take turns" in found["notes"][0]


def test_by_chooses_the_setting_and_the_order(tmp_path):
    kernels = {"avx512": 1, "avx2": 2, "portable": 8}
    seconds = {point(n, asked_kernel=k): t / n**t for k, t in kernels.items() for n in (1, 2)}
    save(tmp_path, runs(seconds))
    found = result(tmp_path, "--by", "kernel=avx2,avx512")
    assert by_name(found, "ratio") == pytest.approx(
        {"strong: workers 1": 0.5, "strong: workers 2": 1}
    )
    assert by_name(result(tmp_path, "--by", "workers"), "ratio")["strong: kernel avx2"] == (
        pytest.approx(0.25)
    )
    for by in ("kernel", "kernel=avx2", "kernel=avx2,neon", "kernel=avx2,avx2"):
        assert "is avx512 or avx2 or portable: choose two" in refusal(tmp_path, "--by", by)
    assert "--by can be workers, kernel" in refusal(tmp_path)


def test_a_value_may_hold_a_comma(tmp_path):
    save(tmp_path, runs({point(slow_ranks="1,2"): 1, point(slow_ranks="3"): 2}))
    assert result(tmp_path, "--by", "slow-ranks=3,1,2")["mean_ratio"] == pytest.approx(0.5)


def test_two_sweeps_of_one_directory_are_told_apart_by_label_and_are_not_pairs(tmp_path):
    sweeps = [runs({ONE: t}, series={"label": name}) for name, t in (("old", 1), ("new", 3))]
    (only,) = result(save(tmp_path, *sweeps), "--by", "label=old,new")["points"]
    assert (only["method"], only["ratio"]) == ("unpaired", pytest.approx(3))


def test_variants_and_sweeps_meet_their_like(tmp_path):
    def study(name, order, label):
        seconds = {point(asked_kernel=kernel): len(kernel) for kernel in order}
        slurm = runs({p: 9 * t for p, t in seconds.items()}, series={"launcher": "slurm"} | label)
        return save(tmp_path / name, runs(seconds, series=label), slurm, runs({ONE: 50}, "weak"))

    a = study("a", ["avx2", "portable"], {"label": "monday"})
    found = result(a, study("b", ["portable", "avx2"], {"label": "friday"}))
    assert list(by_name(found, "ratio").values()) == pytest.approx([1] * 5)


def test_a_setting_that_each_side_keeps_fixed_may_differ_and_is_said(tmp_path):
    a = save(tmp_path / "a", runs({point(4): 1, point(8): 1}))
    packed = {point(n // 4, threads=4, asked_threads=4): n for n in (4, 8)}
    found = result(a, save(tmp_path / "b", runs(packed)))
    assert list(by_name(found, "ratio").values()) == pytest.approx([4, 8])
    assert found["differences"] == [{"what": "threads", "a": ["1"], "b": ["4"]}]


@pytest.mark.parametrize(
    "other",
    [
        *({"rows": 999}, {"cols": 9}, {"generations": 7}, {"rule": "B36/S23"}, {"seed": 2}),
        *({"boundary": "torus"}, {"density": 0.25}, {"input": "a.rle", "input_sha256": "ab" * 32}),
    ],
)
def test_unlike_workloads_are_never_paired(tmp_path, other):
    a, b = save(tmp_path / "a", runs({ONE: 1})), save(tmp_path / "b", runs({point(**other): 1}))
    line = refusal(a, b, "--max-slowdown", "5%")
    assert "no point is on both sides" in line
    assert str(next(iter(other.values()))) in line.partition("B has")[2]


def test_an_input_is_known_by_its_contents(tmp_path):
    def study(name, file, sha):
        return save(tmp_path / name, runs({point(input=file, input_sha256=sha * 64): 1}))

    a = study("a", "gun.rle", "a")
    assert result(a, study("b", "renamed.rle", "a"))["mean_ratio"] == pytest.approx(1)
    assert "gun.rle (bbbbbbbb)" in refusal(a, study("c", "gun.rle", "b"))
    assert "never compared" in refusal(a, "--by", "input")


def test_the_tables_of_an_earlier_release_meet_new_ones(tmp_path):
    for sweep in storage.load(OLD):
        machine = dataclasses.replace(sweep.runs[0].machine, build="abc", environment="OMP_X=1")
        save(tmp_path, [dataclasses.replace(run, machine=machine) for run in sweep.runs])
    found = result(OLD, tmp_path)
    assert by_name(found, "ratio") == pytest.approx(
        {"strong: workers 1": 1, "strong: workers 2": 1, "sync: assets 2": 1}
    )
    assert found["points"][0]["a_seconds"][0] == 0.679598252
    assert {"what": "$OMP_X", "a": ["not recorded"], "b": ["1"]} in found["differences"]


def test_an_old_table_of_threaded_ranks_meets_the_variant_with_its_threads(tmp_path):
    old = runs({ONE: 1, point(2, threads=2): 1})
    new = {point(4): 5, point(2, threads=2, asked_threads=2): 3, point(asked_threads=2): 3}
    found = result(save(tmp_path / "a", old), save(tmp_path / "b", runs(new)))
    assert list(by_name(found, "ratio").values()) == pytest.approx([3, 3])
    assert found["only_b"] == ["strong: workers 4, threads 1"]


def test_a_table_may_be_named_alone_and_have_any_name(tmp_path):
    table = shutil.copy(OLD / "sync-local.csv", tmp_path / "baseline.txt")
    found = result(table, OLD)
    assert list(by_name(found, "name")) == ["sync: assets 2"]
    assert found["only_b"] == ["strong: workers 1", "strong: workers 2"]


def test_traced_runs_are_left_out(tmp_path):
    (traced,) = runs({ONE: [100]})
    save(tmp_path, [*runs({ONE: [1]}), dataclasses.replace(traced, repeat=0, trace="traces")])
    assert result(tmp_path, tmp_path)["points"][0]["a_seconds"] == [1]


def test_bad_input_gets_one_line(tmp_path, monkeypatch):
    good = save(tmp_path / "good", runs({ONE: 1}))
    assert "No such file" in refusal(good, tmp_path / "absent")
    assert "holds no runs" in refusal(tmp_path, good)
    assert "no header row" in refusal(good, ROOT / "README.md")
    os.mkfifo(tmp_path / "pipe")
    assert "save the table first" in refusal(tmp_path / "pipe", good)
    assert "give a second study" in refusal(good)
    assert "repeat twice" in refusal(good, save(tmp_path / "doubled", 2 * runs({ONE: 1})))
    compare(good, good)
    with monkeypatch.context() as patch:
        patch.setattr(ratios, "MOST_REPEATS", 5)
        assert "the limit of 5 repeats" in refusal(good, good)
    shutil.copy(good / "strong-local.csv", good / "strong-local (copy).csv")
    assert "have the same point" in refusal(good, good)
