"""Sweeps over several nodes, on a real Slurm."""

import os
import re
import shlex
import shutil
import sys

import pytest

import sweeping
from halolife_bench import storage
from halolife_bench.launch.request import Request, place
from harness import ROOT, build, result
from private_slurm import running, stand_in
from sweeping import ONCE, PACKAGE, TINY, column, command, rows, wrapper

SLURM = [*TINY, *ONCE, "--launcher", "slurm"]


@pytest.fixture(scope="module")
def slurm():
    with running() as cluster:
        yield cluster


def sweep(slurm, study, out, *arguments, env=None, **options):
    return slurm.execute(command(study, out, *arguments), env=PACKAGE | (env or {}), **options)


def logging_hosts(directory):
    """Each rank of a run leaves its node's name in a file that is named RANKS.RANK."""
    script = f"[[ $2 == --rows ]] && hostname >{directory}/$SLURM_STEP_NUM_TASKS.$SLURM_PROCID"
    return wrapper(directory / "halolife", f'{script}\nexec $real "$@"')


def blocks(directory, ranks):
    hosts = [(directory / f"{ranks}.{rank}").read_text() for rank in range(ranks)]
    return [list(dict.fromkeys(hosts)).index(host) for host in hosts]


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (Request(24, 1), (1, 24)),
        (Request(26, 1), (2, 13)),
        (Request(3, 16), (3, 1)),
        (Request(7, 6), (2, 4)),
        (Request(8, 1, nodes=4), (4, 2)),
        (Request(1, 1, nodes=4), (1, 1)),
    ],
)
def test_the_rule_for_nodes_of_24_cores(request_, expected):
    assert place(request_, 24) == expected


def test_a_sweep_by_nodes_asks_slurm_for_their_shape(slurm, tmp_path):
    lists = ["--nodes", "1,2", "--threads", "12,24", "--warmup", "--wait"]
    sweep(slurm, "weak", tmp_path, *SLURM, *lists, env={"UCX_TLS": "self"})
    found = rows(tmp_path / "weak-slurm.csv")
    assert [(r["asked_nodes"], r["nodes"], r["ranks"], r["threads"]) for r in found] == [
        ("1", "1", "2", "12"),
        ("1", "1", "1", "24"),
        ("2", "2", "4", "12"),
        ("2", "2", "2", "24"),
    ]
    assert found[2]["digest"].strip("'") == result(48 * 96, 200, 20)["digest"]
    assert all(
        " OMP_PLACES=cores " in r["command"] and "UCX_TLS=self" in r["environment"] for r in found
    )
    (log,) = (tmp_path / "weak-slurm/jobs").glob("48x1-*.log")
    assert ["warming up" in line for line in log.read_text().splitlines()] == [
        True,
        True,
        False,
        False,
    ]


def test_a_job_of_its_own_and_an_allocation_place_a_point_alike(slurm, tmp_path):
    points = ["--workers", "16,56", "--threads", 8]
    sweep(slurm, "strong", tmp_path, *SLURM, *points, *logging_hosts(tmp_path / "own"), "--wait")
    words = command("strong", tmp_path, *TINY, *ONCE, *points, *logging_hosts(tmp_path / "inside"))
    size = ["--nodes=4", "--exclusive", f"--output={tmp_path}/log"]
    job = slurm.submit(*size, "--wrap", shlex.join(words), env=PACKAGE)
    assert slurm.wait(job)["ExitCode"] == "0:0", (tmp_path / "log").read_text()
    for where, launcher in ("own", "slurm"), ("inside", "local"):
        assert column(tmp_path / f"strong-{launcher}.csv", "nodes") == ["1", "3"]
        assert blocks(tmp_path / where, 7) == [0, 0, 0, 1, 1, 1, 2]


def test_mpirun_places_a_point_alike(slurm, tmp_path):
    by_nodes = ["--nodes", "1,2", "--cores-per-node", 2, "--mpirun", "mpirun"]
    words = command("strong", tmp_path, *TINY, *ONCE, *by_nodes)
    size = ["--nodes=3", "--exclusive", f"--output={tmp_path}/log"]
    job = slurm.submit(*size, "--wrap", shlex.join(words), env=PACKAGE)
    assert slurm.wait(job)["ExitCode"] == "0:0", (tmp_path / "log").read_text()
    assert column(tmp_path / "strong-local.csv", "nodes") == ["1", "2"]


@pytest.mark.parametrize(
    ("cores", "threads"), [(48, [1, 2, 3, 4, 6, 8, 12, 24]), (8192, [1, 2, 4, 8])]
)
def test_hybrid_tries_only_splits_that_fit_a_node(cores, threads, slurm, tmp_path):
    scripts = sweep(slurm, "hybrid", tmp_path, *SLURM, "--cores", cores, "--dry-run").stdout
    asked = [line for line in scripts.splitlines() if line.startswith("#SBATCH --cpus-per-task")]
    assert [int(line.split("=")[1]) for line in asked] == threads


def test_variants_share_a_job_only_on_as_many_nodes(tmp_path):
    lists = ["--workers", 48, "--threads", "1,12,16", "--cores-per-node", 24, "--dry-run"]
    jobs = sweeping.sweep("strong", tmp_path, *SLURM, *lists).stdout.split("#!/bin/bash")[1:-1]
    assert [(re.findall(r"SBATCH --nodes=(.*)", job), job.count("job record")) for job in jobs] == [
        (["2"], 2),
        (["3"], 1),
    ]


def test_a_partition_of_unlike_nodes_needs_a_constraint(tmp_path):
    """A stand-in, since the private Slurm's nodes are alike."""
    listing = "fast* 24 1 24 (null)\nmixed 24 1 24 old,ib\nmixed 128 2 32 new,ib"
    stand_in(tmp_path / "bin", "sinfo", f"echo '{listing}'; exit")
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "SBATCH_PARTITION": "mixed"}
    arguments = [*SLURM, "--nodes", 2, "--dry-run"]
    assert "nodes of 24 and 64 cores" in sweeping.refusal("strong", tmp_path, *arguments, env=env)
    done = sweeping.sweep("strong", tmp_path, *arguments, "--sbatch=--constraint=new&ib", env=env)
    assert "#SBATCH --ntasks=128\n" in done.stdout


def test_the_engines_own_word_on_crowding_is_recorded(tmp_path):
    cpu = min(os.sched_getaffinity(0))
    script = f'exec taskset -c {cpu} $real "$@"'
    arguments = ["--workers", 2, "--threads", 2, *wrapper(tmp_path / "confined", script)]
    sweeping.sweep("strong", tmp_path, *TINY, *ONCE, *arguments)
    assert column(tmp_path / "strong-local.csv", "oversubscribed") == ["yes"]


def test_a_job_refuses_what_changed_while_it_waited(slurm, tmp_path):
    table, ids = tmp_path / "strong-slurm.csv", tmp_path / "strong-slurm/jobs/ids"
    arguments = [*SLURM, *wrapper(tmp_path / "halolife", 'exec $real "$@"'), "--sbatch=--hold"]

    def release():
        slurm.execute(["scontrol", "release", ",".join(ids.read_text().split())])
        slurm.wait(ids.read_text().split()[-1])

    sweep(slurm, "strong", tmp_path, *arguments, "--workers", 1)
    assert (
        "1 runs are new" in sweep(slurm, "strong", tmp_path, *arguments, "--workers", "1,2").stderr
    )
    other = sweep(slurm, "strong", tmp_path, *arguments, "--cols", 201, code=2)
    assert "begun with cols 200, not 201" in other.stderr
    release()
    sweep(slurm, "strong", tmp_path, *arguments, "--workers", "2,3")
    (tmp_path / "halolife").write_text((tmp_path / "halolife").read_text() + "# rebuilt\n")
    release()
    assert column(table, "status") == ["ok", "failed", "failed"]
    assert "at submission, and is" in column(table, "error")[1]


def test_a_row_has_the_variables_that_its_job_saw(slurm, tmp_path):
    def with_export(value, *arguments, **options):
        (tmp_path / "site.sh").write_text(f"[[ $SLURM_JOB_ID ]] && export UCX_TLS={value}\n")
        env = {"BASH_ENV": str(tmp_path / "site.sh")}
        return sweep(slurm, "strong", tmp_path, *SLURM, *arguments, "--wait", env=env, **options)

    with_export("self", "--workers", 1)
    done = with_export("sm", "--workers", 2, code=1)
    assert "UCX_TLS=self" in column(tmp_path / "strong-slurm.csv", "environment")[0]
    assert "the earlier jobs had UCX_TLS=self, not UCX_TLS=sm" in done.stderr


def test_queued_scripts_of_version_1_0_still_run(slurm, tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/studies-v1/delay-slurm", tmp_path / "delay-slurm")
    (tmp_path / "delay-slurm/traces").mkdir()
    paths = {"OUT": tmp_path, "BENCH": ROOT / "bench", "PYTHON": sys.executable}
    for script in sorted((tmp_path / "delay-slurm/jobs").iterdir()):
        for name, path in (paths | {"HALOLIFE": build() / "halolife"}).items():
            script.write_text(script.read_text().replace(f"@{name}@", str(path)))
        assert slurm.wait(slurm.submit(script))["ExitCode"] == "0:0"
    (found,) = storage.load(tmp_path)
    assert len(found.runs) == 6
    for run in found.runs:
        assert (run.point.asked_kernel, run.point.asked_max_delay) == (
            "portable",
            run.result.max_delay,
        )
        assert bool(run.point.noise) == ("noise.py" in run.command)
    assert len(found.traces()) == 2
