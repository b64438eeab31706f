"""halolife-bench and the job scripts, in the shells of salloc and srun --pty."""

import json
import shlex

import pytest

from halolife_bench import machine
from harness import ROOT, build, require, result
from private_slurm import running, stand_in
from sweeping import TINY, column

pytestmark = pytest.mark.xdist_group("slurm")

SWEEP = shlex.join(map(str, ["halolife-bench", "sweep", "strong", *TINY, "--repeats", 1]))
SHELLS = {
    "salloc": ("salloc --nodes=2 --ntasks=2", {}),
    "salloc with a step": (
        "salloc --nodes=2 --ntasks=2",
        {"more": "LaunchParameters=use_interactive_step"},
    ),
    "one task": ("srun --cpus-per-task=2 --pty", {}),
    "one task without MPI": ("srun --cpus-per-task=2 --pty", {"mpi": "none"}),
    "two tasks": ("srun --nodes=2 --ntasks=2 --pty", {}),
    "two tasks without MPI": ("srun --nodes=2 --ntasks=2 --pty", {"mpi": "none"}),
}


@pytest.mark.parametrize("name", SHELLS)
def test_sweeps_run_with_srun_and_with_mpirun(name, tmp_path):
    shell, settings = SHELLS[name]
    lines = [f"{SWEEP} --workers 2 --out srun", f"{SWEEP} --workers 2 --out own --mpirun mpirun"]
    with running(**settings) as slurm:
        slurm.interact(shell.split(), lines, tmp_path)
    for out in "srun", "own":
        table = tmp_path / out / "strong-local.csv"
        assert column(table, "digest") == [result(96, 200, 20)["digest"]]
    assert column(tmp_path / "srun/strong-local.csv", "command")[0].startswith("srun --mpi=pmix ")


def test_the_other_commands_and_launchers_run(tmp_path):
    require(len(machine.cores()) >= 2, "two ranks need two cores")
    require((build() / "smpi").exists(), "SimGrid is not installed")
    stand_in(tmp_path / "bin", "likwid-perfctr", "exit 1")  # which takes long to find no counters
    stand_in(tmp_path / "bin", "likwid-bench", "env >likwid.env; exit 1")
    lines = [
        "halolife-bench profile --quick --ranks 2 --out profile",
        "halolife-bench speed --quick --pairs 1 --only ranks",
        f"{SWEEP} --workers 2 --out . --launcher smpi",
        f"{SWEEP} --workers 2 --out . --launcher slurm --shared --wait",
    ]
    with running() as slurm:
        shell = ["srun", "--nodes=2", "--ntasks=2", "--pty"]
        slurm.preferring(tmp_path / "bin").interact(shell, lines, tmp_path)
    assert json.loads((tmp_path / "profile/profile.json").read_text())["run"]["ranks"] == 2
    assert "SLURM_JOB_ID" not in (tmp_path / "likwid.env").read_text()
    for table in "strong-smpi-ethernet.csv", "strong-slurm.csv":
        assert column(tmp_path / table, "digest") == [result(96, 200, 20)["digest"]]


def test_scripts_that_are_submitted_there_run_as_jobs_of_their_own(tmp_path):
    submit = "sbatch --parsable --mem-per-cpu=100 --cpus-per-task=1"
    lines = [
        f"{submit} {ROOT}/slurm/{name}.sbatch 50 50 5 --json >{name}.id"
        for name in ("hybrid", "long-run")
    ]
    with running(mpi="none") as slurm:
        slurm.interact(["srun", "--ntasks=1", "--mem=500", "--pty"], lines, tmp_path)
        for name in "hybrid", "long-run":
            job = (tmp_path / f"{name}.id").read_text().strip()
            state = slurm.wait(job)["JobState"]
            log = (tmp_path / f"halolife-{name}-{job}.log").read_text()
            assert state == "COMPLETED", log
            assert json.loads(log[log.index("{") :].splitlines()[0])["ranks"] == 4
