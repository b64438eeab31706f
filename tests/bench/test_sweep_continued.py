"""Adding to a sweep that has begun, also to one of version 1.0, and what a sweep would cost."""

import dataclasses
import json
import re
import shutil

import pytest

from halolife_bench import environment, machine, storage
from halolife_bench.records import Board
from halolife_bench.settings import Settings
from halolife_bench.sweep.summary import advice_on_short_runs
from harness import ROOT, build
from sweeping import ONCE, TINY, column, refusal, rows, sweep

OLD = ROOT / "tests/fixtures/studies-v1"


def test_points_variants_and_repeats_are_added(tmp_path):
    table = tmp_path / "strong-local.csv"
    for more, added in [
        (["--workers", 2], [("2", "", "1", "1")]),
        (["--workers", "1,2"], [("1", "", "1", "1")]),
        (["--workers", 1, "--kernel", "auto,portable"], [("1", "portable", "1", "1")]),
        (["--workers", 1, "--seed", "1,2", "--balance", "on"], [("1", "", "2", "1")]),
        (["--workers", 1, "--repeats", 2], [("1", "", "1", "2")]),
        (["--workers", 1, "--warmup"], []),
    ]:
        before = rows(table) if table.exists() else []
        done = sweep("strong", tmp_path, *TINY, *ONCE, *more)
        assert rows(table)[: len(before)] == before
        new = rows(table)[len(before) :]
        assert [(r["ranks"], r["asked_kernel"], r["seed"], r["repeat"]) for r in new] == added
    assert done.stdout.count("Gcell/s") == 4
    assert "begun with seed 1,2, not 3" in refusal("strong", tmp_path, *TINY, "--seed", 3)
    assert "workers, not --nodes" in refusal("strong", tmp_path, *TINY, "--nodes", 1)


def test_other_variables_are_refused_by_name(tmp_path):
    arguments, tuned = [*TINY, *ONCE, "--workers", 1], {"UCX_TLS": "self, sm"}
    sweep("strong", tmp_path, *arguments, env=tuned)
    assert "UCX_TLS='self, sm'" in column(tmp_path / "strong-local.csv", "environment")[0]
    assert "UCX_TLS=self, sm, not UCX_TLS unset" in refusal("strong", tmp_path, *arguments)
    other = tuned | {"OMP_WAIT_POLICY": "active"}
    assert "not OMP_WAIT_POLICY=active" in refusal("strong", tmp_path, *arguments, env=other)


def test_variables_that_only_name_a_launch_are_left_out(monkeypatch):
    before = environment.tuning()
    for name in (
        *("OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"),
        *("OMPI_MCA_orte_tmpdir_base", "PRTE_MCA_plm_slurm_args", "FI_PSM2_UUID"),
    ):
        monkeypatch.setenv(name, "17")
    assert environment.tuning() == before


def test_tables_of_version_1_0_load_with_what_was_asked():
    (delay, strong) = storage.load(OLD)
    assert {(p.asked_threads, p.asked_kernel) for p in strong.timed()} == {(2, "portable")}
    assert {(p.asked_threads, p.asked_balance) for p in delay.timed()} == {(None, "off")}


@pytest.mark.parametrize(
    ("study", "arguments", "added"),
    [
        ("strong", ["--workers", "1,2", "--threads", 2, "--kernel", "portable"], 2),
        ("delay", ["--cores", 2, "--max-delay", 16], 2),
    ],
)
def test_a_sweep_of_version_1_0_goes_on(study, arguments, added, tmp_path):
    shutil.copytree(OLD, tmp_path, dirs_exist_ok=True)
    table, settings = tmp_path / f"{study}-local.csv", tmp_path / f"{study}-local/settings.json"
    stored = json.loads(settings.read_text()) | {"cpu": machine.cpu_name()}
    settings.write_text(json.dumps(stored))
    assert f"begun with build {stored['build']}" in refusal(study, tmp_path, *TINY, *arguments)

    settings.write_text(json.dumps(stored | {"build": machine.sha256(build() / "halolife")[:12]}))
    before = storage.read(table, study)
    sweep(study, tmp_path, *TINY, *arguments, "--repeats", 2)
    after = storage.read(table, study)
    assert after[: len(before)] == before
    assert [run.repeat for run in after[len(before) :]] == [2] * added
    assert {run.point for run in after} == {run.point for run in before}


def test_a_sweep_of_version_1_1_goes_on(tmp_path):
    sweep("strong", tmp_path, *TINY, "--workers", 1, "--repeats", 1)
    settings = tmp_path / "strong-local/settings.json"
    stored = json.loads(settings.read_text())
    stored["builds"][""] |= {"balances": False, "skips": True}
    settings.write_text(json.dumps(stored))
    sweep("strong", tmp_path, *TINY, "--workers", 1, "--repeats", 2)
    assert [run.repeat for run in storage.read(tmp_path / "strong-local.csv", "strong")] == [1, 2]


def timed_run(**times):
    (_, strong) = storage.load(OLD)
    run = strong.runs[0]
    return dataclasses.replace(run, result=dataclasses.replace(run.result, **times))


@pytest.mark.parametrize(
    ("launcher", "seconds", "advice"),
    [
        (
            "local",
            [0.03, 1],
            "--generations 500 with another --out or --label would do, in about 5 s",
        ),
        ("local", [0.00011, 36], "leave out the shortest points, since .* would take 10 h"),
        ("local", [0.2], "^$"),
        ("smpi", [0.0001], "^$"),
    ],
)
def test_the_advice_on_short_runs_counts_its_cost(launcher, seconds, advice):
    settings = Settings("strong", launcher, 1, boards=[Board(96, 200, 100)])
    runs = [timed_run(evolve_s=each) for each in seconds]
    assert re.search(advice, advice_on_short_runs(settings, runs))


def test_the_advice_names_no_length_for_a_board_that_would_grow_with_it():
    settings = Settings("strong", "local", 1, boards=[Board(309, 309, 300, own_size=True)])
    assert "grows with them" in advice_on_short_runs(settings, [timed_run(evolve_s=0.0001)])


def test_a_dry_run_estimates_the_node_hours(tmp_path):
    by_nodes = [*TINY, "--launcher", "slurm", "--cores-per-node", 1, "--dry-run"]
    done = sweep("strong", tmp_path, *by_nodes, "--nodes", "1,2,4,...,64", "--repeats", 900)
    # So small a board costs only the 2 s of starting: 900 x 2 s x 127 nodes.
    assert re.search(
        r"6300 runs in 7 jobs, the longest of about 3\d min: about 6\d node-h", done.stderr
    )
    assert "the rate of one core here" in done.stderr
    assert "give --time" in done.stderr


def test_the_estimate_counts_what_is_missing_at_the_tables_pace(tmp_path):
    sweep("strong", tmp_path, *TINY, *ONCE, "--workers", 1)
    table = tmp_path / "strong-local.csv"
    (run,) = storage.read(table, "strong")
    slow = dataclasses.replace(run.result, evolve_s=7200.0, total_s=7200.0)
    slow = dataclasses.replace(run, result=slow, too_short=False, oversubscribed=False)
    storage.write(table, "strong", [slow])
    done = sweep("strong", tmp_path, *TINY, "--workers", "1,2", "--repeats", 2, "--dry-run")
    assert "1 of these runs are in" in done.stderr
    assert "3 runs in about 4 h: about 4 node-hours" in done.stderr
