"""halolife-bench and the job scripts, in the shells of salloc and srun --pty."""

import itertools
import json
import os
import re
import shlex
import sys

import pytest

from halolife_bench import environment, machine
from harness import ROOT, build, require, result
from private_slurm import running, stand_in
from sweeping import TINY, column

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
    start = "srun --mpi=pmix " if "mpi" in settings else "srun --ntasks=2 "
    assert column(tmp_path / "srun/strong-local.csv", "command")[0].startswith(start)


def test_the_users_settings_of_a_plugin_are_kept_and_slurms_are_not(monkeypatch):
    own = {f"SLURM_PMIX_{name}": "1" for name in ("DIRECT_CONN_UCX", "TIMEOUT", "FENCE_BARRIER")}
    own |= {"SLURM_PMIX_FENCE": "ring", "SLURM_PMI_KVS_NO_DUP_KEYS": "1"}
    with running() as slurm:
        listings = [
            slurm.execute(["srun", f"--mpi={plugin}", "env", "-0"], env=own).stdout
            for plugin in ("pmix", "pmi2", "cray_shasta")
        ]
        listings += [slurm.execute(["salloc", "env", "-0"], env=own).stdout]
    for listing, command in itertools.product(listings, ["srun", "sbatch", "mpirun"]):
        variables = dict(entry.split("=", 1) for entry in listing.split("\0")[:-1])
        monkeypatch.setattr(os, "environ", variables)
        kept = environment.of(command)
        assert {k: v for k, v in kept.items() if re.match("(SLURM_)?(PMI|PALS)(?!X_MCA)", k)} == own


def test_the_other_commands_and_launchers_run(tmp_path):
    require(len(machine.cores()) >= 2, "two ranks need two cores")
    require((build() / "smpi").exists(), "SimGrid is not installed")
    stand_in(tmp_path / "bin", "likwid-perfctr", "exit 1")  # which takes long to find no counters
    stand_in(tmp_path / "bin", "likwid-bench", "env >likwid.env; exit 1")
    speed = f"env PYTHONPATH={ROOT}/bench:{ROOT}/tools {sys.executable} -m speed"
    lines = [
        "halolife-bench profile --quick --ranks 2 --out profile",
        f"{speed} --quick --pairs 1 --only ranks",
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


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("hybrid", "50 50 5"),
        ("long-run", "50 50 5"),
        ("strong", "study --rows 50 --cols 50 --generations 5 --workers 2 --repeats 1"),
    ],
)
def test_a_script_that_is_submitted_there_is_a_job_of_its_own(name, arguments, tmp_path):
    sbatch = "sbatch --parsable --mem-per-cpu=100 --cpus-per-task=1 --output=log"
    lines = [
        "export SLURM_CPU_BIND=mask_cpu:0x100",  # as on nodes that bind their tasks
        f"{sbatch} {ROOT}/slurm/{name}.sbatch {arguments} >job",
    ]
    stand_in(tmp_path / "bin", "srun", "[[ $SLURM_CPU_BIND != mask_cpu:0x100 ]] || exit 1")
    with running(more="LaunchParameters=use_interactive_step") as slurm:
        slurm.preferring(tmp_path / "bin").interact(["salloc", "--mem=500"], lines, tmp_path)
        state = slurm.wait((tmp_path / "job").read_text().strip())["JobState"]
    assert state == "COMPLETED", (tmp_path / "log").read_text()
    written = tmp_path / ("study/strong-local.csv" if name == "strong" else "log")
    assert result(50, 50, 5)["digest"] in written.read_text()
