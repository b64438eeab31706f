"""GPU jobs on a real Slurm. Two of its nodes have two pretend GPUs each, which PoCL plays."""

# ruff: noqa: F811

import pytest

from devices import pretend
from harness import result
from private_slurm import running, stand_in
from slurm_jobs import submit  # noqa: F401
from sweeping import ONCE, rows

BOARD = ["--rows", 96, "--cols", 200, "--generations", 20]

# PoCL doesn't heed Slurm's variable as a GPU's driver does.
DRIVER = """
case $CUDA_VISIBLE_DEVICES in
'') export OCL_ICD_VENDORS=/nonexistent ;;
0,1) export POCL_DEVICES="pthread pthread" ;;
esac
"""


@pytest.fixture(scope="module")
def slurm():
    with running(gpus={"node3": 2, "node4": 2}) as cluster:
        yield cluster


@pytest.fixture(autouse=True)
def driver(tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    stand_in(tmp_path / "bin", "halolife", DRIVER)


def shapes(table):
    found = rows(table)
    assert {run["digest"].strip("'") for run in found} == {result("run", *BOARD)["digest"]}
    return [(run["asked_kernel"], run["ranks"], run["nodes"], run["devices"]) for run in found]


def test_the_script_gives_each_rank_a_gpu(submit):
    job = submit("gpu", *BOARD, "--json", env={"SLURM_GPUS": "1"})  # as in salloc's shell
    job.finish()
    (run,) = job.printed()
    assert (run["kernel"], run["nodes"], run["ranks"], run["devices"]) == ("opencl", 2, 4, 4)
    assert run["digest"] == result("run", *BOARD)["digest"]


def test_the_script_suits_rocm(submit, tmp_path):
    """Slurm sets both of ROCm's variables, and the driver's threads need a core."""
    stand_in(tmp_path / "bin", "halolife", "echo $SLURM_CPUS_PER_TASK >>cpus")
    env = pretend(gpus="AB", rocm=1) | {"POCL_DEVICES": "pthread pthread"}
    env |= {"HALOLIFE_PASS_DEPTH": "2"}
    job = submit("gpu", *BOARD, "--json", options=["--nodes=1", "--ntasks=2"], env=env)
    job.finish()
    assert [rank["device"] for rank in job.printed()[0]["per_rank"]] == ["A", "B"]
    assert set((tmp_path / "cpus").read_text().split()) == {"2"}


def test_a_long_run_takes_gpus(submit):
    size = ["--nodes=1", "--cpus-per-task=2", "--gpus-per-task=1"]
    job = submit("long-run", *BOARD, "--kernel", "opencl", "--json", options=size)
    job.finish()
    assert [(run["ranks"], run["devices"]) for run in job.printed()] == [(2, 2)]


def test_a_sweep_as_jobs_from_a_login_node_without_a_device(slurm, tmp_path):
    words = ["halolife-bench", "sweep", "strong", "--launcher", "slurm", "--out", tmp_path]
    words += [*BOARD, *ONCE, "--kernel", "auto,opencl", "--workers", 3, "--wait"]
    slurm.preferring(tmp_path / "bin").execute(words)
    assert shapes(tmp_path / "strong-slurm.csv") == [
        ("auto", "3", "1", "0"),
        ("opencl", "3", "2", "3"),
    ]
    assert ">GPU-hours<" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("asked", ["--gpus-per-task=1", "--gpus=4"])
def test_a_sweep_inside_a_job_follows_its_gpus(slurm, submit, tmp_path, asked):
    no_report = f"[[ $1 == sweep ]] || exit 0; real={slurm.home}/bin/halolife-bench"
    stand_in(tmp_path / "bin", "halolife-bench", no_report)
    points = ["--kernel", "auto,opencl", "--workers", 5, "--gpus", "3,5"]
    submit("strong", "study", *BOARD, *ONCE, *points, options=["--ntasks=4", asked]).finish()
    assert shapes(tmp_path / "study/strong-local.csv") == [
        ("opencl", "3", "2", "3"),
        ("auto", "5", "1", "0"),
        ("opencl", "5", "2", "4"),
    ]
    assert "--cpus-per-task=2" in rows(tmp_path / "study/strong-local.csv")[0]["command"]
