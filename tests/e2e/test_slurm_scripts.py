"""Every script in slurm/, submitted to a real Slurm."""

import csv
import json
import re

import pytest

from disturb import CHAOS, fault_library
from harness import ROOT, result
from private_slurm import slurm  # noqa: F401

pytestmark = pytest.mark.xdist_group("slurm")

LONG_RUN = [300, 200, 6000, *CHAOS, "--halo-depth", 8]


class Job:
    def __init__(self, cluster, directory, name, options, arguments, env):
        self.slurm = cluster
        script = ROOT / f"slurm/{name}.sbatch"
        self.id = cluster.submit(*options, script, *arguments, cwd=directory, env=env)
        self.log_path = directory / f"halolife-{name}-{self.id}.log"

    def log(self):
        return self.log_path.read_text() if self.log_path.exists() else ""

    def printed(self):
        return [json.loads(line) for line in self.log().splitlines() if line.startswith("{")]

    def finish(self, state="COMPLETED"):
        fields = self.slurm.wait(self.id)
        assert fields["JobState"] == state, self.log()
        return fields


@pytest.fixture
def submit(slurm, tmp_path):  # noqa: F811
    jobs = []

    def submit(name, *arguments, options=(), env=None):
        jobs.append(Job(slurm, tmp_path, name, options, arguments, env))
        return jobs[-1]

    yield submit
    slurm.execute(["scancel", "--quiet", *(job.id for job in jobs)])


def test_hybrid(submit):
    job, plain = submit("hybrid", "--seed", 5, 1000, 1000, 50, "--json"), submit("hybrid")
    plain.finish()
    assert result(12800, 12800, 100)["digest"] in plain.log()
    assert job.finish()["NumNodes"] == "2"
    (run,) = job.printed()
    assert (run["ranks"], run["threads"]) == (4, 6)
    assert run["digest"] == result(1000, 1000, 50, "--seed", 5)["digest"]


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


@pytest.fixture
def long_run(submit, tmp_path):
    """Submits a run that crawls, and so can't finish, until the file `crawl` is removed."""
    (tmp_path / "crawl").touch()
    env = {"LD_PRELOAD": str(fault_library()), "FAULT_CRAWL": str(tmp_path / "crawl")}
    files = ["--stats", "s.csv", "--output", "final.pbm", "--json"]
    return lambda *options: submit(
        "long-run", *LONG_RUN, *files, options=["--cpus-per-task=1", *options], env=env
    )


def wait_for_progress(job, directory):
    """Until the job has gone beyond its latest checkpoint."""
    stats, saved = directory / "s.csv", max((run["generation"] for run in job.printed()), default=0)
    job.slurm.wait_for(lambda: stats.exists() and f"\n{saved + 1}," in stats.read_text())


def check_ending(job, directory, restarts):
    (directory / "crawl").unlink()
    assert job.finish()["Restarts"] == str(restarts)
    runs = job.printed()
    assert [run["finished"] for run in runs] == [False] * restarts + [True]
    assert sum(run["generations_advanced"] for run in runs) == 6000
    whole = result(*LONG_RUN, "--stats", "whole.csv", "--output", "whole.pbm", cwd=directory)
    assert runs[-1]["digest"] == whole["digest"]
    assert (directory / "s.csv").read_text() == (directory / "whole.csv").read_text()
    assert (directory / "final.pbm").read_bytes() == (directory / "whole.pbm").read_bytes()


def test_a_long_run_requeues_itself_until_it_is_done(long_run, tmp_path):
    job = long_run()
    # First to the script, as the time limit's warning comes, then straight to the ranks.
    for stops, target in enumerate([["--batch"], []], 1):
        wait_for_progress(job, tmp_path)
        job.slurm.execute(["scancel", "--signal=USR1", *target, job.id])
        job.slurm.wait_for(lambda stops=stops: len(job.printed()) == stops)
    check_ending(job, tmp_path, restarts=2)


@pytest.mark.slow
def test_each_time_limit_warns_a_long_run(long_run, tmp_path):
    job = long_run("--time=5")  # so the warning is due at once; Slurm looks every 30 s
    job.slurm.wait_for(lambda: len(job.printed()) == 2)
    job.slurm.wait_for(lambda: job.slurm.show(job.id)["JobState"] == "PENDING")
    job.slurm.execute(["scontrol", "update", f"JobId={job.id}", "TimeLimit=60"])
    check_ending(job, tmp_path, restarts=2)


def test_a_cancelled_run_saves_its_work_and_stays_cancelled(long_run, tmp_path):
    job = long_run()
    wait_for_progress(job, tmp_path)
    job.slurm.execute(["scancel", job.id])
    assert job.finish("CANCELLED")["Restarts"] == "0"
    run = result(*LONG_RUN, "--checkpoint", tmp_path / f"checkpoint-{job.id}.pbm", "--resume")
    assert run["generations_advanced"] < 6000
    assert run["digest"] == result(*LONG_RUN)["digest"]


def test_a_long_run_that_is_refused_is_not_requeued(submit):
    job = submit("long-run", 5, 5, "5x", options=["--cpus-per-task=1"])
    fields = job.finish("FAILED")
    assert (fields["ExitCode"], fields["Restarts"]) == ("2:0", "0")
    assert len(re.findall("GENERATIONS must be", job.log())) == 1
