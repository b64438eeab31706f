"""Which of Slurm's MPI plugins the scripts and the sweeps take, at sites with other defaults."""

# ruff: noqa: F811

import shlex

import pytest

from disturb import ENDLESS
from fmus import example
from harness import ROOT, build, result
from own_program import PATTERN, compile_solver
from private_slurm import running, stand_in
from slurm_jobs import submit  # noqa: F401
from sweeping import TINY, column

SMALL = ["--nodes=1", "--ntasks=2", "--cpus-per-task=1"]
SWEEP = ["halolife-bench", "sweep", "strong", *TINY, "--workers", 2, "--repeats", 2, "--out", "."]

# As on a Cray, where the ranks find each other under the site's default alone.
CRAY = '[[ $SLURM_MPI_TYPE$* != *pmi[x2]* ]] || { shift; set -- --mpi=none "$@"; }'


@pytest.fixture(scope="module")
def slurm(request):
    with running(mpi=request.param, gpus={"node1": 2}) as cluster:
        yield cluster


def site(*defaults):
    return pytest.mark.parametrize("slurm", defaults, indirect=True)


def install(directory, variant="release"):
    """This build as halolife, which notes each start that srun gives it in the file `starts`."""
    note = (
        '[[ $SLURM_PROCID == 0 && $SLURM_STEP_ID ]] && echo "${1/1/trial} ${SLURM_MPI_TYPE:-none}"'
    )
    script = f"real={build(variant)}/halolife; {note} >>{directory}/starts"
    stand_in(directory / "bin", "halolife", script)


def starts(directory):
    return (directory / "starts").read_text().splitlines()


def run_script(submit, name):
    submit(name, *([example("heating.json")] if name == "cosim" else TINY), options=SMALL).finish()


def sweep_in_a_job(slurm, directory, *options, **more):
    cluster = slurm.preferring(directory / "bin")
    cluster.execute(["salloc", *SMALL, *SWEEP, *options], cwd=directory, **more)


@site("none", "pmi2", "pmix", "cray_shasta")
@pytest.mark.parametrize("variant", ["release", "mpich"])
def test_each_mpi_gets_a_plugin_that_it_starts_with(variant, slurm, submit, tmp_path):
    install(tmp_path, variant)
    plugin = "pmix" if "Open MPI" in result("info", variant=variant)["mpi"] else "pmi2"
    job = submit("hybrid", *TINY, "--json", options=SMALL)
    job.finish()
    assert job.printed()[0]["ranks"] == 2
    assert "MPI" not in job.log()
    assert starts(tmp_path)[-1] == f"run {plugin}"


@site("none")
@pytest.mark.parametrize("name", ["long-run", "gpu", "cosim"])
def test_the_other_scripts_find_a_plugin_too(name, submit, tmp_path):
    install(tmp_path)
    run_script(submit, name)
    assert starts(tmp_path)[:2] == ["trial none", "trial pmix"]


@site("none")
def test_a_long_run_looks_again_if_the_controller_was_busy(submit, tmp_path):
    stand_in(tmp_path / "bin", "srun", "[[ $* == *--mpi=pmix* ]] && first 1 && busy")
    submit("long-run", *TINY, options=SMALL).finish()


@site("none")
def test_a_warning_during_a_trial_is_not_lost(slurm, submit, tmp_path):
    stand_in(tmp_path / "bin", "srun", "first 1 && scancel --batch --signal=USR1 $SLURM_JOB_ID")
    job = submit("long-run", 60, 70, ENDLESS, options=SMALL)
    slurm.wait_for(lambda: slurm.show(job.id)["Restarts"] == "1")


@site("none")
def test_a_sweep_looks_once_in_each_job(slurm, tmp_path):
    install(tmp_path)
    cluster = slurm.preferring(tmp_path / "bin")
    cluster.execute([*SWEEP, "--launcher", "slurm", "--shared", "--wait"], cwd=tmp_path)
    assert starts(tmp_path) == ["trial none", "trial pmix", "run pmix", "run pmix"]
    assert column(tmp_path / "strong-slurm.csv", "command")[1].startswith("srun --mpi=pmix ")


@site("cray_shasta")
def test_the_plugin_of_a_shells_step_is_not_the_users_choice(slurm, tmp_path):
    script = ["sbatch", "--parsable", *SMALL, ROOT / "slurm/hybrid.sbatch", *TINY]
    lines = [shlex.join(map(str, script)) + " >job", shlex.join(map(str, SWEEP))]
    slurm.interact(["srun", *SMALL, "--pty"], lines, tmp_path)
    assert slurm.wait((tmp_path / "job").read_text().strip())["JobState"] == "COMPLETED"


@site("pmix")
def test_a_default_that_works_is_left_alone(slurm, submit, tmp_path):
    stand_in(tmp_path / "bin", "srun", CRAY)
    for name in "hybrid", "long-run", "gpu", "cosim":
        run_script(submit, name)
    sweep_in_a_job(slurm, tmp_path)


@site("pmix")
def test_the_users_plugin_is_taken_even_if_it_fails(slurm, submit, tmp_path):
    install(tmp_path)
    env = {"SLURM_MPI_TYPE": "cray_shasta"}
    for name in "hybrid", "long-run":
        submit(name, *TINY, options=SMALL, env=env).finish("FAILED")
    sweep_in_a_job(slurm, tmp_path, "--repeats", 1, env=env, code=1)
    sweep_in_a_job(slurm, tmp_path, "--repeats", 1, "--mpi", "none", env=env, code=1)
    assert starts(tmp_path) == ["run cray_shasta"] * 3 + ["run none"]


@site("pmix")
def test_tasks_that_are_alone_are_told_each_mpis_plugin(slurm):
    command = ["srun", "--ntasks=2", "--mpi=none", build() / "halolife", *TINY]
    # Open MPI 4 aborts if it sees that srun started it.
    said = slurm.execute([*command[:3], "env", "-u", "SLURM_NODELIST", *command[3:]], code=2).stderr
    assert "MPI sees one" in said
    assert "cray_shasta for Cray MPICH" in said


@site("none")
@pytest.mark.parametrize("kind", ["openmpi", "mpich"])
def test_a_users_program_gets_a_plugin_for_one_rank_and_for_two(kind, slurm, tmp_path):
    compile_solver(tmp_path / "solver", kind)
    words = ["halolife-bench", "sweep", "strong", "--out", ".", "--workers", "1,2", "--repeats", 1]
    slurm.execute(["salloc", "--ntasks=2", *words, "--command", "./solver", *PATTERN], cwd=tmp_path)
    assert column(tmp_path / "strong-local.csv", "seconds") == ["0.008", "0.004"]
