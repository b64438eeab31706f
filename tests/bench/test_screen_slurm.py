"""halolife-bench screen under a real Slurm, whose pretend nodes all have this machine's cores."""

import sys

import pytest

from halolife_bench import machine
from halolife_bench.screen.node import DIGEST
from harness import ROOT
from private_slurm import NODES, slurm  # noqa: F401
from screening import planted
from sweeping import PACKAGE, START, column, rows

FIRST = machine.cores()[0]


@pytest.fixture
def screen(slurm, tmp_path):  # noqa: F811
    def run(*words, cases=None, code=1):
        program = planted(tmp_path / "bin", cases or {})
        command = ["halolife-bench", "screen", "--out=out", "--max-time=1ms", *program]
        return slurm.execute(
            [*command, *words], cwd=tmp_path, code=code, env={"TMPDIR": str(tmp_path)}
        )

    return run


def screened(directory):
    return sorted(set(column(directory / "out/screen-1/cores.csv", "node")))


def test_sbatch_takes_the_list_from_a_partitions_screen(screen, slurm, tmp_path):  # noqa: F811
    cases = {"node1:*": "took 1.1", f"node2:{FIRST}": "took 1 0123456789abcdef"}
    cases[f"node3:{FIRST}"] = '[[ -e $0.ran ]] || { : >$0.ran; $real "$@" >$0.json || exit; }'
    cases["node3:*"] = "until [[ -s $0.json ]]; do sleep 0.05; done"  # or a slow start looks hung
    done = screen("--launcher=slurm", "--partition=compute", cases=cases)
    assert screened(tmp_path) == NODES
    assert f"node2 cpu {FIRST}: wrong: " in done.stdout
    table = rows(tmp_path / "out/screen-1/cores.csv")
    assert {row["verdict"] for row in table if row["node"] == "node1"} == {"slow"}
    assert DIGEST in (tmp_path / "bin/halolife.json").read_text()
    option = done.stdout.splitlines()[-1]
    assert option == "--exclude=node1,node2"
    job = slurm.submit(option, "--nodes=2", "--output=/dev/null", "--wrap=true")
    assert slurm.wait(job)["NodeList"] == "node[3-4]"


def test_busy_and_drained_nodes_are_left_out(screen, slurm, tmp_path):  # noqa: F811
    job = slurm.submit("--nodelist=node1", "--output=/dev/null", "--wrap=sleep 100")
    slurm.wait_for(lambda: slurm.show(job)["JobState"] == "RUNNING")
    slurm.execute(["scontrol", "update", "NodeName=node4", "State=drain", "Reason=test"])
    try:
        done = screen("--launcher=slurm", code=0)
        refused = screen("--launcher=slurm", "--nodelist=node4", code=2)
    finally:
        slurm.execute(["scancel", job])
        slurm.execute(["scontrol", "update", "NodeName=node4", "State=resume"])
    assert "not screened: node1 is mix; node4 is drain" in done.stderr
    assert screened(tmp_path) == ["node2", "node3"]
    assert "no node is left to screen" in refused.stderr


def test_a_node_that_fails_is_named_and_the_others_go_on(screen, tmp_path):
    cases = {"node3:*": "kill -KILL $(ps -o ppid= $PPID)"}  # the node's own process
    done = screen("--launcher=slurm", "--nodelist=node[2-3]", cases=cases)
    assert "node3: silent: srun: error: node3: task 1: Killed" in done.stdout
    assert done.stdout.endswith("--exclude=node3\n")
    assert screened(tmp_path) == ["node2", "node3"]


def test_the_job_script_screens_its_own_nodes(slurm, tmp_path):  # noqa: F811
    program = planted(tmp_path / "bin", {f"node3:{FIRST}": "took 1.1"})
    options = ["--nodes=3", "--nodelist=node[1-3]", "--cpus-per-task=2"]
    arguments = ["out", "--max-time=1ms", "--nodelist=node2 node3", *program]
    job = slurm.submit(*options, ROOT / "slurm/screen.sbatch", *arguments, cwd=tmp_path)
    assert slurm.wait(job)["ExitCode"] == "1:0"
    assert (tmp_path / f"halolife-screen-{job}.log").read_text().endswith("--exclude=node3\n")
    assert screened(tmp_path) == ["node2", "node3"]


def test_python_imports_from_the_users_path_and_not_from_here(slurm, tmp_path):  # noqa: F811
    (tmp_path / "statistics.py").write_text("raise SystemExit('the screen imported this')")
    program = planted(tmp_path / "bin", {"*": "echo $PYTHONPATH >$0.path"})
    words = ["screen", "--out=out", "--max-time=1ms", "--launcher=slurm", "--nodelist=node[1-2]"]
    path = {"PYTHONPATH": f"{PACKAGE['PYTHONPATH']}:/site"}
    slurm.execute([sys.executable, "-c", START, *words, *program], cwd=tmp_path, env=path)
    assert (tmp_path / "bin/halolife.path").read_text().endswith(":/site\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--partition=none", "no node in the partition none"),
        ("--nodelist=node[4-5]", "not in the default partition: node5"),
        ("--salloc=--mem=1T", "salloc: error: "),
    ],
)
def test_a_refusal_is_no_finding(words, cause, screen):
    assert cause in screen("--launcher=slurm", words, code=2).stderr
