"""Sweeps in a job whose CPUs are hardware threads, two to a core."""

import shlex

import pytest

from harness import result
from private_slurm import running
from sweeping import PACKAGE, TINY, column, command


@pytest.fixture(scope="module")
def slurm():
    with running(threads=2) as cluster:
        yield cluster


def test_workers_beyond_the_cores_get_hardware_threads(slurm, tmp_path):
    workers = ["--workers", "8,16,32", "--threads", 8, "--repeats", 1]
    words, log = command("strong", tmp_path, *TINY, *workers), tmp_path / "log"
    size = ["--nodes=1", "--ntasks=24", f"--output={log}"]
    site = {"SINFO_PARTITION": "other"}
    job = slurm.submit(*size, "--wrap", shlex.join(words), env=PACKAGE | site)
    assert slurm.wait(job)["ExitCode"] == "0:0", log.read_text()
    table = tmp_path / "strong-local.csv"
    assert column(table, "digest") == [result(96, 200, 20)["digest"]] * 3
    bindings = [line.split("--cpu-bind=")[1].split()[0] for line in column(table, "command")]
    assert bindings == ["cores", "threads", "none"]
    assert column(table, "oversubscribed")[1:] == ["yes", "yes"]


@pytest.mark.parametrize(
    "size", ["--ntasks=24", "--ntasks=12 --threads-per-core=1", "--ntasks=12 --hint=nomultithread"]
)
def test_a_job_knows_its_cores_from_the_login_node(size, slurm, tmp_path):
    words = command("hybrid", tmp_path, "--repeats", 1, "--halo-depth", 1, "--dry-run")
    lines = [f"{shlex.join(words)} >plan"]
    slurm.interact(["salloc", "--nodes=1", *size.split()], lines, tmp_path, env=PACKAGE)
    first = (tmp_path / "plan").read_text().splitlines()[0].split()
    assert {"--ntasks=12", "--cpu-bind=cores"} <= set(first)
