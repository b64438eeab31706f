"""slurm/long-run.sbatch on a real Slurm: it ends with the right board, whatever happens to it."""

# ruff: noqa: F811

import re

import pytest

from disturb import CHAOS, preloadable
from harness import ROOT, result
from private_slurm import slurm, stand_in  # noqa: F401
from slurm_jobs import submit  # noqa: F401

LONG_RUN = [300, 200, 6000, *CHAOS, "--halo-depth", 8]


@pytest.fixture
def long_run(submit, tmp_path):
    """Submits a run that crawls, and so can't finish, until the file `crawl` is removed."""
    (tmp_path / "crawl").touch()
    crawl = {"LD_PRELOAD": str(preloadable("faults")), "FAULT_CRAWL": str(tmp_path / "crawl")}
    crawl |= {"SLURM_MPI_TYPE": "pmix"}  # no trial, so the stand-ins see only the run

    def start(*options, arguments=("--stats", "s.csv", "--output", "final.pbm"), env=None):
        options = ["--cpus-per-task=1", *options]
        words = [*LONG_RUN, *arguments, "--json"]
        return submit("long-run", *words, options=options, env=crawl | (env or {}))

    return start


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


def test_a_pattern_on_the_plane_is_saved_as_its_live_cells(submit, tmp_path):
    run = ["--input", ROOT / "examples/acorn.rle", "--generations"]
    stats = ["--stats", "s.csv", "--stats-every", 64]
    options, env = ["--cpus-per-task=1"], {"SLURM_MPI_TYPE": "pmix"}
    job = submit("long-run", *run, 10**9, *stats, "--json", options=options, env=env)
    job.slurm.wait_for(lambda: (tmp_path / "s.csv").exists())
    warn(job)
    job.slurm.wait_for(lambda: "resuming from" in job.log())
    job.slurm.execute(["scancel", job.id])
    assert job.finish("CANCELLED")["Restarts"] == "1"
    (saved,) = tmp_path.glob("checkpoint-*")
    assert saved.name == f"checkpoint-{job.id}.rle.gz"
    generation = result("run", "--input", saved, "--generations", 0)["generation"]
    ends = [
        result("run", *run, generation + 9, *more, "--output", name, cwd=tmp_path)
        for name, more in (("a.rle", ["--checkpoint", saved, "--resume"]), ("b.rle", []))
    ]
    assert ends[0]["generations_advanced"] == 9
    assert (tmp_path / "a.rle").read_text() == (tmp_path / "b.rle").read_text()


def test_a_long_run_that_is_refused_is_not_requeued(submit):
    job = submit("long-run", 5, 5, "5x", options=["--cpus-per-task=1"])
    fields = job.finish("FAILED")
    assert (fields["ExitCode"], fields["Restarts"]) == ("2:0", "0")
    assert len(re.findall("GENERATIONS must be", job.log())) == 1


def warn(job, task=""):
    job.slurm.execute(["scancel", "--signal=USR1", "--batch", job.id + task])


def wait_for_restart(job, task=""):
    def settled():
        fields = job.slurm.show(job.id + task)
        return fields["Restarts"] != "0" or fields["JobState"] in ("FAILED", "TIMEOUT")

    job.slurm.wait_for(settled)
    assert job.slurm.show(job.id + task)["Restarts"] != "0", job.log()


def test_a_task_of_an_array_requeues_itself_alone(long_run, tmp_path):
    job = long_run("--array=1-3", "--nodes=1", arguments=["--seed", "%a", "--stats", "%a.csv"])
    for task in "123":
        job.slurm.wait_for((tmp_path / f"{task}.csv").exists)
    assert job.slurm.show(f"{job.id}_3")["JobId"] == job.id
    job.slurm.execute(["scancel", f"{job.id}_1"])
    warn(job, "_3")
    wait_for_restart(job, "_3")
    (tmp_path / "crawl").unlink()
    job.slurm.wait(job.id)

    tasks = [job.slurm.show(f"{job.id}_{task}") for task in "123"]
    ends = [(task["JobState"], task["Restarts"]) for task in tasks]
    assert ends == [("CANCELLED", "0"), ("COMPLETED", "0"), ("COMPLETED", "1")]
    for seed, task in enumerate(tasks[1:], 2):
        digest = result(*LONG_RUN, "--seed", seed)["digest"]
        assert digest in (tmp_path / f"halolife-long-run-{task['JobId']}.log").read_text()
        assert (tmp_path / f"checkpoint-{task['JobId']}.pbm").exists()


def test_a_busy_controller_and_a_sites_variables_only_delay_it(long_run, tmp_path):
    stand_in(tmp_path / "bin", "srun", "first 1 && busy")
    # Of the script's calls, the first to show the job fails, and then the first to requeue it.
    failing = "[[ $SLURM_JOB_ID && $1 != update ]] && first 3 && [[ ! -e shown || $1 != show ]]"
    stand_in(tmp_path / "bin", "scontrol", f"{failing} && touch shown && busy")
    job = long_run(env={"SBATCH_NO_REQUEUE": "1"})
    wait_for_progress(job, tmp_path)
    warn(job)
    wait_for_restart(job)
    check_ending(job, tmp_path, restarts=1)
    assert job.log().count("Socket timed out") == 3


def test_a_job_that_is_cancelled_just_before_its_requeue_stays_cancelled(long_run, tmp_path):
    cancel = '[[ $1 == requeue ]] && { trap "" TERM; scancel "$SLURM_JOB_ID"; }'
    stand_in(tmp_path / "bin", "scontrol", cancel)
    job = long_run()
    wait_for_progress(job, tmp_path)
    warn(job)
    job.slurm.wait_for(lambda: job.slurm.show(job.id)["JobState"] in ("CANCELLED", "PENDING"))
    assert job.slurm.show(job.id)["Restarts"] == "0"


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("srun", "kill -USR1 $PPID; exec sleep 60"),
        ("srun", "trap 'exit ${SLURM_EXIT_ERROR:-1}' USR1; kill -USR1 $PPID; sleep 60 & wait"),
        ("srun", "trap 'lost=1' USR1; kill -USR1 $PPID; until [[ $lost ]]; do sleep 0.1; done"),
        ("halolife", "scancel --batch --signal=USR1 $SLURM_JOB_ID; exec sleep 60"),
    ],
    ids=["kills srun", "cancels the waiting step", "is dropped by srun", "kills the ranks"],
)
def test_a_warning_before_the_run_has_begun_requeues_it(command, script, long_run, tmp_path):
    stand_in(tmp_path / "bin", command, script)
    job = long_run()
    wait_for_restart(job)


def test_it_outlives_a_killed_rank_and_a_failed_node(long_run, tmp_path):
    stand_in(tmp_path / "bin", "halolife", "first 4 && kill -KILL $$")
    job = long_run()
    wait_for_progress(job, tmp_path)
    node = "NodeName=" + job.slurm.show(job.id)["BatchHost"]
    job.slurm.execute(["scontrol", "update", node, "State=DOWN", "Reason=test"])
    job.slurm.execute(["scontrol", "update", node, "State=RESUME"])
    (tmp_path / "crawl").unlink()
    assert job.finish()["Restarts"] == "1"
    assert job.printed()[-1]["digest"] == result(*LONG_RUN)["digest"]


def test_without_requeueing_it_ends_and_says_how_to_go_on(long_run, tmp_path):
    job = long_run("--no-requeue")
    wait_for_progress(job, tmp_path)
    warn(job)
    assert job.finish("FAILED")["ExitCode"] == "75:0"
    assert f"Go on from checkpoint-{job.id}.pbm" in job.log()


@pytest.mark.slow
def test_it_goes_on_after_a_time_limit_without_a_warning(long_run, tmp_path):
    job = long_run("--time=1", env={"SBATCH_SIGNAL": "CONT@1"})
    wait_for_progress(job, tmp_path)
    wait_for_restart(job)
    check_ending(job, tmp_path, restarts=1)
