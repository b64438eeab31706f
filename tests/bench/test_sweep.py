"""halolife-bench sweep with the local launcher, on the real program and the real mpirun."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from halolife_bench import machine, storage
from halolife_bench.values import show_size
from harness import ENVIRONMENT, ROOT, execute, result
from sweeping import (
    ONCE,
    PACKAGE,
    TINY,
    column,
    command,
    planned,
    refusal,
    rows,
    sweep,
    values,
    wrapper,
)


@pytest.mark.quick
def test_strong_records_every_run(tmp_path):
    one_core = {"preexec_fn": lambda: os.sched_setaffinity(0, machine.cores()[:1])}
    done = sweep("strong", tmp_path, *TINY, "--workers", "1,3", "--repeats", 2, **one_core)
    found = rows(tmp_path / "strong-local.csv")
    assert [(r["repeat"], r["ranks"], r["cores"], r["oversubscribed"]) for r in found] == [
        ("1", "1", "1", "no"),
        ("1", "3", "1", "yes"),
        ("2", "1", "1", "no"),
        ("2", "3", "1", "yes"),
    ]
    digest = result(96, 200, 20)["digest"]
    assert set(column(tmp_path / "strong-local.csv", "digest")) == {digest}
    assert "oversubscribed" in done.stdout
    assert found[0]["too_short"] == "yes"
    assert "too short to time well; --generations" in done.stderr
    assert result("info")["mpi"] == found[0]["mpi"]
    assert json.loads(execute(["bash", "-c", found[1]["command"]]).stdout)["digest"] == digest


def test_the_defaults_are_the_published_studies(tmp_path):
    board = "-np", "--rows", "--cols", "--generations"
    assert values(planned("strong", tmp_path, *ONCE), *board) == [
        (str(n), "12800", "12800", "100") for n in range(1, 25)
    ]
    assert values(planned("weak", tmp_path, *ONCE), *board) == [
        (str(n), f"{n}000", "24000", "100") for n in range(1, 25)
    ]
    sync = values(planned("sync", tmp_path), "--step", "--max-delay", "--assets", "--work")
    assert {(*point[:3], point[3].split(":")[0]) for point in sync} > {
        ("10ms", f"{delay}ms", str(assets), work)
        for delay in (10, 20, 40, 80, 100)
        for assets in (1, 2, 4, 8, 10)
        for work in ("busy", "sleep")
    }
    assert list(tmp_path.iterdir()) == []


def test_hybrid_tries_every_split_and_depth(tmp_path):
    sweep("hybrid", tmp_path, *TINY, *ONCE, "--cores", 2, "--halo-depth", "3")
    found = rows(tmp_path / "hybrid-local.csv")
    assert [(r["varied"], r["ranks"], r["threads"]) for r in found] == [
        ("split", "2", "1"),
        ("split", "1", "2"),
        ("halo_depth", "2", "1"),
    ]
    assert found[2]["halo_depth"] == "3"


def test_each_worker_gets_a_core_of_its_own(tmp_path):
    cores = min(2, len(machine.cores()))
    for words in planned("hybrid", tmp_path, *ONCE, "--cores", cores, "--halo-depth", 1)[:-1]:
        threads = words[words.index("--threads") + 1]
        info = execute([*words[: words.index("run")], "info", "--json", "--threads", threads])
        cpus = [c for rank in json.loads(info.stdout)["placement"] for c in rank["thread_cpus"]]
        assert len(cpus) == cores
        bound = len(os.sched_getaffinity(0)) == os.cpu_count()
        assert len(set(cpus)) == (cores if bound else 1)


def test_sync_keeps_traces_apart_from_timed_runs(tmp_path):
    small = ["--assets", 3, "--max-delay", "20ms", "--work", "none", "--steps", "3ms"]
    sweep("sync", tmp_path, *small, *ONCE, "--duration", "0.3s", "--cores", 1)
    (found,) = storage.load(tmp_path)
    steps = {point.varied: repeats[0].asset_steps for point, repeats in found.timed().items()}
    assert steps == {"max_delay": 90, "step": 100, "cores": 90}
    ((traced, directory),) = found.traces()
    assert len(list(directory.glob("asset-*-measure.csv"))) == 3
    assert [run for run in found.runs if "--trace" in run.command] == [traced]


def test_delay_runs_with_and_without_noise(tmp_path):
    sweep("delay", tmp_path, *TINY, *ONCE, "--cores", 2, "--max-delay", 16)
    (found,) = storage.load(tmp_path)
    assert [(run.point.noise, run.result.max_delay) for run in found.runs] == [
        (0, 16),
        (0.3, 16),
        (0.3, 16),
    ]
    assert ["noise.py" in run.command for run in found.runs] == [False, True, True]
    assert len(list(found.traces()[0][1].iterdir())) == 3  # two traces, and the timeline


def test_another_noise_is_added_to_a_delay_sweep_and_named(tmp_path):
    words = [*TINY, *ONCE, "--cores", 2, "--max-delay", 16]
    sweep("delay", tmp_path, *words)
    done = sweep("delay", tmp_path, *words, "--noise", "0.3,0.00001")
    (found,) = storage.load(tmp_path)
    assert [run.point.noise for run in found.runs if run.repeat] == [0, 0.3, 0.00001]
    assert "noisy (0.3)" in done.stdout
    assert "noisy (0.00001)" in done.stdout


def test_noise_pauses_its_child_and_passes_on_the_exit_code():
    resumed = "trap 'exit 7' CONT; while :; do sleep 0.01; done"
    noise = ROOT / "bench/halolife_bench/sweep/noise.py"
    execute([sys.executable, noise, 0.5, 0.001, "bash", "-c", resumed], code=7, timeout=30)


def test_noise_ends_with_its_child_however_rare_and_long_its_pauses():
    noise = ROOT / "bench/halolife_bench/sweep/noise.py"
    execute([sys.executable, noise, 0.000001, 1000, "bash", "-c", "exit 7"], code=7, timeout=30)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_sweep_goes_on(tmp_path, number):
    gate, table = tmp_path / "gate", tmp_path / "weak-local.csv"
    script = f'[[ $3 == 192 && ! -e {gate} ]] && echo $$ >{gate} && exec sleep 100; exec $real "$@"'
    arguments = [*TINY, *ONCE, "--workers", "1,2", "--threads", 2]
    arguments += wrapper(tmp_path / "held", script)
    with subprocess.Popen(
        command("weak", tmp_path, *arguments),
        env=os.environ | ENVIRONMENT | PACKAGE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (gate.exists() and gate.read_text()):
            assert process.poll() is None
            time.sleep(0.02)
        assert "another sweep is writing" in refusal("weak", tmp_path, *arguments)
        process.send_signal(number)
        assert "interrupted; the same command goes on" in process.communicate()[1]
    assert process.returncode == 130
    command_line = Path(f"/proc/{gate.read_text().strip()}/cmdline")
    assert not command_line.exists() or command_line.read_text() == ""
    (first,) = rows(table)

    assert "1 of 2 runs are in" in sweep("weak", tmp_path, *arguments).stderr
    assert rows(table)[0] == first
    assert column(table, "rows") == ["96", "192"]


def test_other_settings_are_not_mixed_in(tmp_path):
    arguments = [*TINY, "--workers", 1]
    table = tmp_path / "strong-local.csv"
    sweep("strong", tmp_path, *arguments, *ONCE)
    before = table.read_text()
    assert "begun with cols 200, not 201" in refusal("strong", tmp_path, *arguments, "--cols", 201)
    other_build = wrapper(tmp_path / "other", 'exec $real "$@"')
    assert "begun with build" in refusal("strong", tmp_path, *arguments, *other_build)
    assert table.read_text() == before

    sweep("strong", tmp_path, *arguments, "--repeats", 2)
    assert table.read_text().startswith(before)
    assert column(table, "repeat") == ["1", "2"]

    sweep("strong", tmp_path, *arguments, *ONCE, "--cols", 201, "--label", "=Wide/../one")
    assert rows(tmp_path / "strong-local-wide-one.csv")[0]["label"] == "'=Wide/../one"


def test_a_failed_point_is_recorded_and_tried_again(tmp_path):
    mended, table = tmp_path / "mended", tmp_path / "weak-local.csv"
    script = f'[[ $3 == 96 && ! -e {mended} ]] && set -- "$@" --rule B0/S; exec $real "$@"'
    arguments = [*TINY, *ONCE, "--workers", "1,2", *wrapper(tmp_path / "faulty", script)]
    assert "1 of 2 runs failed" in sweep("weak", tmp_path, *arguments, code=1).stderr
    failed, good = rows(table)
    assert (failed["status"], failed["evolve_s"], good["status"]) == ("failed", "", "ok")
    assert failed["error"].startswith("exit 2: halolife: ")

    mended.touch()
    sweep("weak", tmp_path, *arguments)
    assert column(table, "status") == ["ok", "ok"]
    assert rows(table)[1] == good


def test_a_run_past_the_timeout_has_failed(tmp_path):
    endless = ["--rows", 500, "--cols", 500, "--generations", 2_000_000_000, "--workers", 1]
    sweep("strong", tmp_path, *endless, *ONCE, "--timeout", "500ms", code=1)
    assert column(tmp_path / "strong-local.csv", "error") == ["no result after 0.5 s"]


def test_digests_must_agree(tmp_path):
    script = '[[ $* == *"--threads 2"* ]] && set -- "$@" --seed 2; exec $real "$@"'
    arguments = ["--workers", "1,2", "--threads", 2, *wrapper(tmp_path / "wrong", script)]
    done = sweep("strong", tmp_path, *TINY, *ONCE, *arguments, code=1)
    assert "96 x 200 for 20 generations disagree on the digest" in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("strong --rows 5x", "'5x' is not a whole number"),
        ("strong --workers 0", "'0' is not a whole number"),
        ("strong --workers 4-2", "runs backwards"),
        ("strong --workers 1-2000000000", "limit of 10000"),
        ("strong --repeats 1000000", "limit of a sweep"),
        ("strong --workers 3 --threads 2", "whole ranks"),
        ("strong --kernel sse", "sse"),
        ("strong --partition x", "is for --launcher slurm"),
        ("strong --assets 2", "unknown option '--assets'"),
        ("strong --halolife /nowhere", "no such program"),
        ("strong --mpirun true", "not of halolife's MPI"),
        ("weak --rows 2000000000", "the limit is"),
        ("sync --step 10", "not a time with a unit"),
        ("sync --max-delay 5ms", "less than the step"),
        ("sync --work lazy", "is not none, busy:T"),
        ("sync --launcher smpi", "can't run threads"),
        ("delay --max-delay 4", "less than the halo depth"),
        ("strong --rows 10,000", "write numbers without one"),
        ("strong --workers 1,2,5,...,9", "neither equal steps nor equal factors"),
        ("strong --rows 1-200 --cols 1-200", "limit of a sweep"),
        ("strong --seed 18446744073709551616", "from 0 to 18446744073709551615"),
        ("strong --density 0,5", "'5' is not a share"),
        ("strong --rule B3/S23,B0/S", "B0"),
        ("strong --boundary klein", "not dead or torus"),
        ("strong --input /nowhere", "not a file"),
        ("strong --input -", "not a file"),
        ("strong --input a --seed 0", "--input can't go with --seed"),
        ("strong --sizes 100 --rows 100", "--sizes can't go with --rows"),
        ("strong --nodes 1 --workers 1", "--nodes can't go with --workers"),
        ("strong --nodes 1,2", "this machine is one"),
        ("strong --nodes 1,2 --launcher slurm", "give --cores-per-node"),
        ("strong --nodes 1 --launcher slurm --cores-per-node 8 --threads 3", "whole ranks of 3"),
        ("strong --nodes 2 --launcher slurm --sbatch=-N4", "places the ranks too"),
        ("hybrid --launcher slurm --cores 8192", "give --cores-per-node"),
        ("strong -- --seed=2", "give it before --"),
        ("strong -- --ranks 4", "set by the sweep"),
        ("strong -- --trace here", "set by the sweep"),
        ("strong -- --checkpoint c.pbm --resume", "would change which generations"),
        ("strong -- 10 10 10", "'10' is not an option"),
        ("strong -- --stats", "needs a value"),
        ("strong -- --stats-every 5", "needs --stats"),
        ("sync --halolife a,b", "runs one build"),
        ("delay --noise 30", "between 0 and 1"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_written(tmp_path, words, cause):
    study, *arguments = words.split()
    assert cause in refusal(study, tmp_path, *arguments)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("size", "text"),
    [
        (999, "999 bytes"),
        (999_600, "1 MB"),
        (4.186e13, "41.9 TB"),
        (3e14, "300 TB"),
        (2e24, "2000 ZB"),
    ],
)
def test_sizes_are_written_as_people_write_them(size, text):
    assert show_size(size) == text
