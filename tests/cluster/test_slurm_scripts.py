"""Every script in slurm/, submitted to a real Slurm."""

# ruff: noqa: F811

import contextlib
import csv
import itertools
import json
import os
import re
import signal
from pathlib import Path

import pytest

from fmus import Folder, example, loop, wait_until
from halolife_bench import machine
from harness import halolife, require, result
from private_slurm import slurm, stand_in  # noqa: F401
from slurm_jobs import submit  # noqa: F401


def test_hybrid(submit):
    job, plain = submit("hybrid", "--seed", 5, 1000, 1000, 50, "--json"), submit("hybrid")
    plain.finish()
    assert result(12800, 12800, 100)["digest"] in plain.log()
    assert "4 ranks x 6 threads on 2 nodes" in plain.log()
    assert job.finish()["NumNodes"] == "2"
    (run,) = job.printed()
    assert (run["nodes"], run["ranks"], run["threads"]) == (2, 4, 6)
    assert run["digest"] == result(1000, 1000, 50, "--seed", 5)["digest"]


def test_an_ensemble_requeues_itself_and_ends_with_its_report(submit, tmp_path):
    lists = ["--sizes", "8,16", "--seeds", "1-3e5", "--boundary", "torus", "--generations", 1000]
    options = ["--cpus-per-task=1", "--ntasks-per-node=1"]
    job, saved = submit("ensemble", "out", *lists, options=options), tmp_path / "out/checkpoint"
    job.slurm.wait_for(lambda: saved.exists() and saved.stat().st_size > 4096)
    job.slurm.execute(["scancel", "--signal=USR1", job.id])
    assert job.finish()["Restarts"] == "1"
    assert "resuming from out/checkpoint" in job.log()
    alone = halolife("ensemble", *lists, "--summary", "-", cwd=tmp_path).stdout
    assert (tmp_path / "out/summary.csv").read_text() == alone
    assert list(tmp_path.glob("out/**/*.png"))


def test_cosim(submit, tmp_path):
    job = submit("cosim", options=["--nodes=2"])
    job.finish()
    assert "2 on 2 ranks" in job.log()
    halolife("cosim", example("heating.json"), "--output", tmp_path / "alone.csv")
    assert (tmp_path / f"heating-{job.id}.csv").read_text() == (tmp_path / "alone.csv").read_text()


def test_a_sweep_of_a_parameter(submit, tmp_path):
    arguments = [example("heating.json"), "tank.volume", 0.1, 0.4, "--", "--duration", "1s"]
    array, plain = submit("cosim-sweep", *arguments, options=["--array=1-3"]), submit("cosim-sweep")
    plain.finish()
    assert len(list(tmp_path.glob(f"sweep-{plain.id}/*.csv"))) == 3
    array.slurm.wait(array.id)
    logs = "".join(path.read_text() for path in tmp_path.glob("*.log"))
    assert "task 3 has no value; submit with --array=1-2" in logs
    swept = {path.name: path.read_text() for path in tmp_path.glob(f"sweep-{array.id}/*")}
    alone = ["cosim", example("heating.json"), "--duration", "1s", "--output", "-", "--set"]
    assert swept == {
        f"{n}-{value}.csv": halolife(*alone, f"tank.volume={value}").stdout
        for n, value in [(1, 0.1), (2, 0.4)]
    }
    assert len(set(swept.values())) == 2


@pytest.mark.parametrize("blow", ["one rank", "all processes", "scancel"])
def test_nothing_of_an_fmu_outlives_its_job(submit, slurm, tmp_path, blow):
    """The second is what a site with cgroups makes of the first, and only the script mends it."""
    folder = Folder(tmp_path)
    loop(folder, 3, "" if blow == "all processes" else "daemon", 0, "1000h")
    if blow == "one rank":
        stand_in(tmp_path / "bin", "srun", '[[ $* != *"rm -rf"* ]] || exit 0')
    job = submit("cosim", *folder.arguments()[1:], env=folder.env)
    slurm.wait_for(folder.has_rows)
    named = {pid: Path(words[0]).name for pid, words in folder.processes().items()}
    ranks, hosts = ([p for p in named if named[p] == name] for name in ("halolife", "fmu-host"))
    victims = {"one rank": ranks[:1], "all processes": hosts + ranks, "scancel": []}[blow]
    for number, pid in itertools.product([signal.SIGSTOP, signal.SIGKILL], victims):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)
    if blow == "scancel":
        slurm.execute(["scancel", job.id])
    job.finish("CANCELLED" if blow == "scancel" else "FAILED")
    assert ("stopped by SIGTERM" in job.log()) == (blow == "scancel")
    wait_until(lambda: not folder.processes())
    assert not list(folder.scratch.glob("halolife*"))


def table(directory):
    (path,) = directory.glob("*.csv")
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("study", "rows"), [("strong", [60, 60]), ("weak", [60, 180])])
def test_scaling(study, rows, submit, tmp_path):
    board = ["--rows", 60, "--cols", 500, "--generations", 10]
    submit(study, "my study", *board, "--workers", "1,3", "--repeats", 1).finish()
    runs = table(tmp_path / "my study")
    assert [run["ranks"] for run in runs] == ["1", "3"]
    assert [run["digest"] for run in runs] == [result(n, 500, 10)["digest"] for n in rows]
    assert all(run["command"].startswith("srun ") for run in runs)
    assert (tmp_path / "my study/report.html").exists()


def test_a_sweep_with_failed_points_fails_but_has_its_report(submit, tmp_path):
    vast = ["--rows", 10**8, "--cols", 10**8]
    job = submit("strong", "study", *vast, "--workers", 1, "--repeats", 1)
    assert job.finish("FAILED")["ExitCode"] == "1:0"
    assert "B of memory" in (tmp_path / "study/report.html").read_text()


@pytest.mark.parametrize("study", ["strong", "weak", "sync"])
def test_a_sweep_that_is_refused_says_only_why(study, submit):
    job = submit(study, "study", "--repeats", "5x")
    assert job.finish("FAILED")["ExitCode"] == "2:0"
    assert "5x" in job.log().splitlines()[-1]


def test_sync(submit, tmp_path):
    points = ["--assets", 2, "--max-delay", "20ms", "--steps", "10ms", "--work", "none"]
    submit("sync", "study", *points, "--quick", "--cores", 1, "--repeats", 1).finish()
    assert {run["violations"] for run in table(tmp_path / "study")} == {"0"}
    assert (tmp_path / "study/report.html").exists()


def test_profile(submit, tmp_path):
    submit("profile", "study", "--quick", options=["--cpus-per-task=1"]).finish()
    regions = {row["region"]: float(row["seconds"]) for row in table(tmp_path / "study")}
    assert regions["interior"] > 0
    assert (tmp_path / "study/roofline.png").exists()


def test_profile_has_room_for_several_ranks(submit, tmp_path):
    require(len(machine.cores()) >= 2, "two ranks need two cores")
    stand_in(tmp_path / "bin", "likwid-perfctr", "exit 1")  # which takes long to find no counters
    stand_in(tmp_path / "bin", "likwid-bench", "exit 1")
    submit("profile", "study", "--quick", "--ranks", 2, options=["--cpus-per-task=1"]).finish()
    assert json.loads((tmp_path / "study/profile.json").read_text())["run"]["ranks"] == 2


def test_each_task_of_an_array_has_its_own_arguments(submit, tmp_path):
    size = ["--array=3,4", "--nodes=1", "--cpus-per-task=1"]
    submit("hybrid", 50, 50, 5, "--seed", "%a", "--output", "%a.pbm", options=size).finish()
    for seed in 3, 4:
        result(50, 50, 5, "--seed", seed, "--output", tmp_path / "whole.pbm")
        assert (tmp_path / f"{seed}.pbm").read_bytes() == (tmp_path / "whole.pbm").read_bytes()


@pytest.mark.parametrize("name", ["strong", "weak", "sync", "profile"])
def test_each_task_of_an_array_has_its_own_study(name, submit, tmp_path):
    stand_in(tmp_path / "bin", "halolife-bench", 'echo "$@" >>calls; exit')
    submit(name, "study", options=["--array=3,4"]).finish()
    directories = set(re.findall(r"study\S*", (tmp_path / "calls").read_text()))
    assert directories == {"study/task-3", "study/task-4"}


@pytest.mark.parametrize("name", ["hybrid", "long-run"])
def test_a_run_is_not_led_astray_by_a_sites_variables(name, submit):
    site = {"SRUN_EXPORT_ENV": "NONE"}
    job = submit(name, 50, 50, 5, "--json", options=["--cpus-per-task=3"], env=site)
    job.finish()
    assert [(run["ranks"], run["threads"]) for run in job.printed()] == [(4, 3)]
