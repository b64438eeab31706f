"""Sweeps with --kernel opencl, on PoCL's devices and as plans for a cluster."""

import os
import re
import sys

import pytest

from halolife_bench import machine
from halolife_bench.launch import resources
from harness import build, execute, require, result
from private_slurm import stand_in
from sweeping import ONCE, PACKAGE, planned, refusal, rows, sweep

OPENCL = ["--kernel", "opencl"]
BOARD = ["--rows", 96, "--cols", 200, "--generations", 20, *ONCE]
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}
NO_DEVICE = {"OCL_ICD_VENDORS": "/nonexistent"}
PARTITIONS = """\
cpu* 24 1 24 (null) (null)
gpu 64 2 32 (null) gpu:a100:4(S:0-1)
gpu 48 2 24 (null) gpu:h100:2(S:0),mps:200"""


def bench(*arguments, **options):
    return execute([sys.executable, "-m", "halolife_bench", *arguments], env=PACKAGE, **options)


@pytest.fixture
def login_node(tmp_path):
    """The variables of one that has no device, and whose Slurm has those partitions."""
    stand_in(tmp_path / "bin", "sinfo", f"echo '{PARTITIONS}'; exit")
    return NO_DEVICE | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}


def jobs(tmp_path, env, *arguments):
    """The script of each job by its name, and the estimate."""
    planning = [*BOARD, "--launcher", "slurm", "--dry-run"]
    done = sweep("strong", tmp_path, *planning, *arguments, env=env)
    scripts = done.stdout.split("#!/bin/bash")[1:]
    return {re.search(r"name=halolife-strong-slurm-(\S+)", s)[1]: s for s in scripts}, done.stderr


def test_a_sweep_beside_a_cpu_kernel_and_its_continuation(tmp_path):
    both = ["--kernel", "auto,opencl", "--workers", 2, "--threads", 2, "--gpus", 2]
    done = sweep("strong", tmp_path, *BOARD, *both, env=TWO_DEVICES)
    cpu, gpu = rows(tmp_path / "strong-local.csv")
    assert [(r["ranks"], r["threads"], r["devices"]) for r in (cpu, gpu)] == [
        ("1", "2", "0"),
        ("2", "1", "2"),
    ]
    assert ",caches,devices,device,device_memory_bytes," in ",".join(gpu)
    assert (gpu["kernel"], gpu["digest"]) == ("opencl", cpu["digest"])
    assert gpu["device"] == result(96, 200, 1, *OPENCL)["per_rank"][0]["device"]
    assert f"ran on {gpu['device']}" in done.stdout
    assert int(gpu["device_memory_bytes"]) > 0

    # By default, as many as there are. The table has the point of two already.
    sweep("strong", tmp_path, *BOARD, *OPENCL, env=TWO_DEVICES)
    assert [r["devices"] for r in rows(tmp_path / "strong-local.csv")] == ["0", "2", "1"]

    sweep("strong", tmp_path, *BOARD, "--workers", 1)  # must not make it forget the device
    other = refusal("strong", tmp_path, *BOARD, *OPENCL, env={"POCL_DEVICES": "basic"})
    assert f"was begun with device {gpu['device']!r}" in other


def test_mpirun_gives_the_driver_a_core_if_there_is_one(tmp_path):
    cores = len(machine.cores())
    require(cores > 1 and len(os.sched_getaffinity(0)) == os.cpu_count(), "mpirun would not bind")
    few, many = planned("strong", tmp_path, *BOARD, *OPENCL, "--gpus", f"1,{cores}")
    assert {"slot:PE=2", "core:2"} & {*few}
    assert {"slot:PE=1", "core:1"} & {*many}


def test_ranks_that_share_a_device_are_oversubscribed(tmp_path):
    for label in ["one", "--", "--device", 1], ["two"]:
        sweep("strong", tmp_path, *BOARD, *OPENCL, "--gpus", 2, "--label", *label, env=TWO_DEVICES)
    (one,), (two,) = (rows(tmp_path / f"strong-local-{label}.csv") for label in ("one", "two"))
    assert (one["devices"], one["oversubscribed"]) == ("1", "yes")
    assert (two["devices"], two["oversubscribed"]) == (
        "2",
        "no" if int(two["cores"]) > 1 else "yes",
    )
    compared = bench("compare", tmp_path, "--by", "label", code=None).stdout
    assert re.search(r"devices used\D+1\D+2", compared)


def test_only_the_jobs_of_opencl_ask_for_gpus(tmp_path, login_node):
    site = ["--gpu-sbatch=--partition=gpu", "--gpu-sbatch=--gpus-per-task=a100:1"]
    scripts, _ = jobs(tmp_path, login_node, "--kernel", "auto,opencl", "--nodes", "1,2", *site)
    assert list(scripts) == ["24x1", "4xgpu", "48x1", "8xgpu", "report"]
    assert "--nodes=2\n#SBATCH --ntasks-per-node=4\n" in scripts["8xgpu"]
    assert re.search(r"srun .*--gpus-per-task=1 .*--threads 1 --kernel opencl", scripts["8xgpu"])
    for name, script in scripts.items():
        assert ("#SBATCH --gpus-per-task=1" in script) == name.endswith("gpu")
        assert (script.count("--cpus-per-task=2") == 2) == name.endswith("gpu")
        assert ("--partition=gpu" in script) == name.endswith("gpu")


@pytest.mark.parametrize(("option", "hours"), [([], "6"), (["--shared"], "3.5")])
def test_the_estimate_counts_the_gpus_that_are_held(tmp_path, login_node, option, hours):
    more = ["--gpus-per-node", 4, "--repeats", 900, *option]
    scripts, estimate = jobs(tmp_path, login_node, *OPENCL, *more)
    assert list(scripts) == ["1xgpu", "2xgpu", "4xgpu", "report"]
    # So small a board costs only the 2 s of starting: half an hour for each job.
    assert f"about 1.5 node-hours and {hours} GPU-hours" in estimate


@pytest.mark.parametrize(
    ("study", "arguments", "cause"),
    [
        ("strong", OPENCL, "finds no device here"),
        ("strong", [*OPENCL, "--launcher", "smpi"], "a simulated cluster has no GPUs"),
        ("hybrid", ["--kernel", "auto,opencl"], "the hybrid study can't use opencl"),
        ("delay", OPENCL, "the delay study can't use opencl"),
        ("weak", [*OPENCL, "--threads", 4], "--threads is for CPU kernels"),
        ("size", ["--gpus", 1], "--gpus is for --kernel opencl"),
        ("strong", [*OPENCL, "--launcher", "slurm"], "no such GPUs in the partition"),
        (
            "strong",
            [*OPENCL, "--launcher", "slurm", "--partition", "gpu", "--nodes", 1],
            "nodes of 2 and 4 GPUs: give --gpus-per-node",
        ),
    ],
)
def test_refusals(tmp_path, login_node, study, arguments, cause):
    assert cause in refusal(study, tmp_path / "out", *arguments, env=login_node)
    assert not (tmp_path / "out").exists()


def test_a_profile_is_of_cpus(tmp_path):
    done = bench("profile", "--out", tmp_path, "--halolife", build() / "halolife", *OPENCL, code=2)
    assert "are a CPU's" in done.stderr


@pytest.mark.parametrize(
    ("gres", "count"),
    [
        ("(null)", 0),
        ("gpu:4", 4),
        ("gpu:2(IDX:0,3)", 2),
        ("gpu:(null):3(IDX:0-2)", 3),
        ("gpu:a100:2(S:0,1),shard:a100:16(S:0-1),gpu:1g.10gb:7(S:1)", 9),
        ("gpumem:no_consume:80G,mps:400", 0),
    ],
)
def test_slurms_spellings(gres, count):
    assert resources.gpus(gres) == count
