"""The slurm launcher, and the local one inside a job, on a real Slurm."""

import shlex
import sys

import pytest

from harness import execute, result
from own_program import PATTERN, compile_solver, outputs
from private_slurm import slurm  # noqa: F401
from sweeping import PACKAGE, START, TINY, column, command, refusal, rows, sweep

SLURM = ["--launcher", "slurm", "--repeats", 1]
AWKWARD = 'it\'s "a" $(touch x) `touch y` #50%j;'


@pytest.fixture
def cluster(slurm):  # noqa: F811
    return slurm


def submit(cluster, study, out, *arguments, **options):
    return cluster.execute(command(study, out, *SLURM, *arguments), env=PACKAGE, **options)


def jobs(directory):
    return (directory / "jobs" / "ids").read_text().split()


def test_jobs_measure_and_then_report(cluster, tmp_path):
    out = tmp_path / AWKWARD
    site = ["--partition", cluster.partition, "--account", AWKWARD, "--label", AWKWARD]
    # 26 workers take two nodes.
    submit(cluster, "strong", out, *TINY, *site, "--workers", "1,26", "--threads", 13, "--wait")
    (table,) = out.glob("*.csv")
    assert column(table, "digest") == [result(96, 200, 20)["digest"]] * 2
    assert column(table, "label") == [AWKWARD] * 2
    assert all(row["host"].startswith("node") for row in rows(table))
    assert (out / "report.html").exists()

    _, wide, report = jobs(out / table.stem)
    assert cluster.show(wide)["NumNodes"] == "2"
    assert (out / table.stem / "jobs" / f"report-{report}.log").exists()
    account = cluster.execute(["squeue", "-h", "-t", "all", "-j", wide, "-o", "%a"]).stdout
    assert account.strip() == AWKWARD


def test_the_report_follows_a_failed_job_and_the_sweep_goes_on(cluster, tmp_path):
    arguments = [*TINY, "--workers", "1,2", "--sbatch=--hold"]
    table, directory = tmp_path / "weak-slurm.csv", tmp_path / "weak-slurm"
    submit(cluster, "weak", tmp_path, *arguments)
    one, two, report = jobs(directory)
    assert "still in the queue" in submit(cluster, "weak", tmp_path, *arguments).stderr
    assert jobs(directory) == [one, two, report]

    cluster.execute(["scancel", two])
    cluster.execute(["scontrol", "release", f"{one},{report}"])
    assert cluster.wait(report)["ExitCode"] == "1:0"
    good, lost = rows(table)
    assert (good["status"], lost["status"]) == ("ok", "failed")
    assert "its job ended without it" in lost["error"]
    assert (tmp_path / "report.html").exists()

    assert "Submitted 1 runs" in submit(cluster, "weak", tmp_path, *arguments).stdout
    again, report = jobs(directory)
    cluster.execute(["scontrol", "release", f"{again},{report}"])
    assert cluster.wait(report)["ExitCode"] == "0:0"
    assert rows(table)[0] == good
    assert column(table, "status") == ["ok", "ok"]


def test_a_refused_job_takes_the_others_with_it(cluster, tmp_path):
    arguments = [*TINY, "--workers", "1,48", "--threads", 48, "--sbatch=--begin=now+1hour"]
    assert (
        "doesn't fit a node of 24" in submit(cluster, "strong", tmp_path, *arguments, code=2).stderr
    )
    arguments += ["--cores-per-node", 48]
    done = submit(cluster, "strong", tmp_path, *arguments, code=2)
    assert "sbatch refused" in done.stderr
    (first,) = jobs(tmp_path / "strong-slurm")
    assert cluster.wait(first)["JobState"] == "CANCELLED"


def test_a_job_that_can_never_start_is_named(cluster, tmp_path):
    done = submit(cluster, "strong", tmp_path, *TINY, "--workers", 5, "--sbatch=--nodes=5")
    stuck, report = jobs(tmp_path / "strong-slurm")
    cluster.execute(["scancel", report, stuck])
    assert f"job {stuck} can't start (Partition" in done.stderr


def test_the_local_launcher_works_inside_a_job(cluster, tmp_path):
    words = command("strong", tmp_path, *TINY, "--repeats", 1, "--workers", "1,2,3")
    log = tmp_path / "log"
    size = ["--nodes=2", "--ntasks=2", f"--output={log}"]
    job = cluster.submit(*size, "--wrap", shlex.join(words), env=PACKAGE)
    assert cluster.wait(job)["ExitCode"] == "0:0", log.read_text()
    table = tmp_path / "strong-local.csv"
    assert column(table, "digest") == [result(96, 200, 20)["digest"]] * 3
    assert column(table, "oversubscribed") == ["no", "no", "yes"]


def test_a_users_program_runs_by_nodes_with_its_own_mpi(cluster, tmp_path):
    """Under this site's default plugin, each rank of MPICH would be a job of its own."""
    compile_solver(tmp_path / "solver", "mpich")
    (tmp_path / "statistics.py").write_text("raise SystemExit('the job imported this')")
    words = ["sweep", "weak", "--out", "out", *SLURM, "--wait", "--nodes", "1,2", *PATTERN]
    words += ["--cores-per-node", 2, "--threads", 2, "--sbatch=--chdir=/", "--sizes", 100]
    words += ["--command", "./solver {size} 'on {nodes} $(touch x)'"]
    (site := tmp_path / "site").mkdir()  # as a module provides numpy
    (site / "sitecustomize.py").write_text("print('found the site')")
    path = f"{PACKAGE['PYTHONPATH']}:mine:{site}"
    cluster.execute([sys.executable, "-c", START, *words], env={"PYTHONPATH": path}, cwd=tmp_path)
    table = tmp_path / "out/weak-slurm.csv"
    assert column(table, "seconds") == ["0.008", "0.004"]
    assert column(table, "nodes") == ["1", "2"]
    said = f"ranks 2, threads 2, path {path}: [400] [on 2 $(touch x)]"
    assert said in outputs(table.with_suffix(""))[1]
    assert "found the site" in next(table.parent.glob("*/jobs/report-*.log")).read_text()
    assert "Weak scaling: measured on 1 to 2 nodes" in (table.parent / "report.html").read_text()


def test_a_dry_run_prints_the_scripts(tmp_path):
    site = ["--partition", "big", "--modules", "gcc/12,$(date)", "--time", "5:00"]
    scripts = sweep("strong", tmp_path, *SLURM, *site, "--workers", "1,8", "--dry-run").stdout
    assert scripts.count("#SBATCH --partition=big\n") == 3
    assert scripts.count("module load gcc/12 || exit\nmodule load '$(date)' || exit\n") == 3
    assert "srun --ntasks=8 " in scripts
    execute(["bash", "-n", "-c", scripts])
    assert list(tmp_path.iterdir()) == []


def test_a_name_cannot_start_a_line_of_the_script(tmp_path):
    assert "not one line" in refusal("strong", tmp_path, *SLURM, "--account", "a\nrm x")


def test_a_step_can_be_found_by_its_name_and_says_why_it_has_no_joules(cluster, tmp_path):
    bench = ["halolife-bench", "sweep", "strong", "--out", tmp_path, "--repeats", 1, "--workers", 1]
    listing = ["--command", "squeue --steps --format=%i/%j"]
    done = cluster.execute(["salloc", *bench, *listing])
    (row,) = rows(tmp_path / "strong-local.csv")
    job, name = row["job_step"].split("/")
    (output,) = (tmp_path / "strong-local/output").iterdir()
    assert f"{job}.0/{name}\n" in output.read_text()
    assert (row["status"], row["joules"]) == ("ok", "")
    assert "Joules: this Slurm keeps no accounting." in done.stdout
