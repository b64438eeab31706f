"""halolife in Slurm's interactive shells, and on nodes where Slurm binds no tasks."""

import json
import os
import pty
import shlex
import subprocess

import pytest

from disturb import cluster
from harness import ENVIRONMENT, execute, halolife, require, result
from private_slurm import running, slurm  # noqa: F401

RUN = "halolife 60 70 20 --json"


def typed(slurm, shell, commands, directory):  # noqa: F811
    """The JSON that each command prints when it is typed at a terminal."""
    lines = [
        f"timeout --foreground 60 {line} >{i}.out 2>{i}.err </dev/null"
        for i, line in enumerate(commands)
    ]
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(
        [*slurm.prefix, *shlex.split(shell)],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        cwd=directory,
        env=os.environ | ENVIRONMENT,
        start_new_session=True,
    ) as process:
        slurm.wait_for((directory / "ready").exists)
        os.write(keyboard, ("; ".join([*lines, "exit"]) + "\n").encode())
        process.wait(timeout=240)
    os.close(keyboard)
    os.close(terminal)
    outputs = [(directory / f"{i}.out").read_text() for i in range(len(commands))]
    assert all(outputs), [path.read_text() for path in sorted(directory.glob("*.err"))]
    return [json.loads(text) for text in outputs]


@pytest.mark.parametrize(
    "options", ["-n1 --mpi=none", "-n1 --mpi=pmix", "-n2 --mpi=pmix", "-n2 --mpi=pmi2"]
)
def test_commands_typed_in_a_shell_of_srun(slurm, options, tmp_path):  # noqa: F811
    (tmp_path / "rc").write_text("touch ready\n")
    tasks = int(options[2])
    commands = [RUN, RUN, f"srun --overlap --mpi=pmix -n{tasks} {RUN}", "halolife sync --json"]
    *runs, sync = typed(slurm, f"srun {options} --pty bash --rcfile rc", commands, tmp_path)
    digest = result(60, 70, 20)["digest"]
    assert [(run["ranks"], run["digest"]) for run in runs] == [(n, digest) for n in (1, 1, tasks)]
    assert sync["asset_steps"] == 4000


def test_a_command_in_a_shell_of_srun_on_a_cray(slurm, tmp_path):  # noqa: F811
    (tmp_path / "rc").write_text("touch ready\n")
    cray = shlex.join(f"{name}={value}" for name, value in cluster("cray").items())
    shell = "srun -n2 --mpi=cray_shasta --pty bash --rcfile rc"
    assert typed(slurm, shell, [f"env {cray} {RUN}"], tmp_path)[0]["ranks"] == 1


def test_a_launch_with_a_terminal_is_still_a_launch(slurm, tmp_path):  # noqa: F811
    (tmp_path / "wrapper").write_text(f"touch ready; {RUN} >>0.out; true\n")
    command = [*slurm.prefix, "srun", "-n2", "--pty", "bash", "wrapper"]
    execute(["script", "--quiet", "--return", "-c", shlex.join(command), "log"], cwd=tmp_path)
    assert json.loads((tmp_path / "0.out").read_text())["ranks"] == 2


@pytest.mark.parametrize("more", ["", "LaunchParameters=use_interactive_step"])
def test_commands_in_a_shell_of_salloc(more, tmp_path):
    launchers = ["", "", "srun", "mpirun"]
    lines = [f"{launcher} {RUN} >>runs" for launcher in launchers]
    with running(more=more) as private:
        private.interact(["salloc", "--ntasks=2"], lines, tmp_path)
    runs = [json.loads(line) for line in (tmp_path / "runs").read_text().splitlines()]
    assert [run["ranks"] for run in runs] == [1, 1, 2, 2]


def test_one_task_needs_no_pmix(slurm):  # noqa: F811
    assert json.loads(slurm.execute(["srun", "--mpi=none", *RUN.split()]).stdout)["ranks"] == 1


def test_help_comes_once_from_many_tasks(slurm):  # noqa: F811
    done = slurm.execute(
        ["srun", "-n3", "--mpi=none", "halolife", "--version"], env=cluster("no-mpi")
    )
    assert done.stdout == halolife("--version").stdout


@pytest.mark.parametrize(
    ("launcher", "threads"),
    [("srun -c1", 1), ("srun -c2", 2), ("srun --exclusive -n1 -c1", 1), ("salloc -c1", 1)],
)
def test_a_task_takes_no_more_cpus_than_it_was_given(slurm, launcher, threads, monkeypatch):  # noqa: F811
    require(len(os.sched_getaffinity(0)) > 1, "one CPU")
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    inner = ["srun"] * launcher.startswith("salloc")
    done = slurm.execute([*launcher.split(), *inner, "halolife", "900", "900", "1", "--json"])
    assert json.loads(done.stdout)["threads"] == threads
