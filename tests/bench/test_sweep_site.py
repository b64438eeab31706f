"""The slurm launcher at a site with a busy controller, or with defaults in the environment."""

import os

import pytest

from harness import result
from private_slurm import running, stand_in
from sweeping import PACKAGE, TINY, column, command, sweep

ONE_RUN = [*TINY, "--launcher", "slurm", "--repeats", 1, "--workers", 1]
HELD = "--sbatch=--hold"


@pytest.fixture(scope="module")
def slurm():
    with running(more="PartitionName=other Nodes=ALL") as cluster:
        yield cluster


@pytest.fixture
def cluster(slurm, tmp_path):
    yield slurm.preferring(tmp_path / "bin")
    slurm.execute(["scancel", "--user=root"])


def submit(cluster, out, *arguments, env=None, **options):
    words = command("strong", out, *ONE_RUN, *arguments)
    return cluster.execute(words, env=PACKAGE | (env or {}), **options)


def ids(out):
    return (out / "strong-slurm/jobs/ids").read_text().split()


def pending(cluster):
    listing = ["squeue", "--noheader", "--states=PENDING", "--sort=i", "--format=%i"]
    return cluster.execute(listing).stdout.split()


@pytest.mark.parametrize(
    "sbatch",
    [
        "first 1 && busy",
        'first 1 && "$real" "$@" >/dev/null && busy',
        'first 1 && busy; [[ $* == *1x1.sbatch ]] && "$real" "$@" >/dev/null',
        'echo "Your budget is 5 hours"; "$real" "$@"; echo "Have a nice day"; exit',
    ],
    ids=["lost", "accepted", "accepted late", "with a wrapper's words"],
)
def test_each_job_is_queued_once(sbatch, cluster, tmp_path):
    stand_in(tmp_path / "bin", "sbatch", sbatch)
    submit(cluster, tmp_path, HELD)
    run, report = ids(tmp_path)
    assert pending(cluster) == [run, report]
    assert cluster.show(report)["Dependency"].startswith(f"afterany:{run}(")


def test_a_job_is_known_though_its_id_was_never_saved(cluster, tmp_path):
    stand_in(tmp_path / "bin", "sbatch", 'first 1 && "$real" "$@" && kill -KILL $PPID && exit')
    submit(cluster, tmp_path, HELD, code=-9)
    assert "still in the queue" in submit(cluster, tmp_path, HELD).stderr
    assert len(pending(cluster)) == 1


def test_waiting_outlasts_failures_and_a_sites_variables(cluster, tmp_path):
    failures = 'first 1 && busy; [[ $(wc -l <"$0.calls") == [567] ]] && exit 1'
    stand_in(tmp_path / "bin", "squeue", failures)
    stand_in(tmp_path / "bin", "srun", "first 1 && busy")
    site = {"SQUEUE_STATES": "FAILED", "SLURM_LABELIO": "1", "SLURM_STDOUTMODE": "/dev/null"}
    site |= {"SBATCH_ARRAY_INX": "1-2", "SBATCH_EXPORT": "NONE"}
    done = submit(cluster, tmp_path, "--wait", env=site)
    assert "no answer from Slurm" in done.stderr
    assert "still waiting, though squeue failed" in done.stderr
    assert column(tmp_path / "strong-slurm.csv", "digest") == [result(96, 200, 20)["digest"]]
    assert "ArrayJobId" not in cluster.show(ids(tmp_path)[0])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--partition=compute", "--time=7", "--sbatch=--account=a"], ["compute", "00:07:00", "a"]),
        ([], ["other", "00:03:00", "site"]),
    ],
)
def test_options_beat_a_sites_defaults(options, expected, cluster, tmp_path):
    site = {"SBATCH_PARTITION": "other", "SBATCH_TIMELIMIT": "3", "SBATCH_ACCOUNT": "site"}
    submit(cluster, tmp_path, HELD, *options, env=site)
    for job in map(cluster.show, ids(tmp_path)):
        assert [job["Partition"], job["TimeLimit"], job["Account"]] == expected


def test_squeues_filters_hide_no_job(cluster, tmp_path):
    site = {"SQUEUE_PARTITION": "other", "SQUEUE_NAMES": "another"}
    submit(cluster, tmp_path, HELD, env=site)
    assert "still in the queue" in submit(cluster, tmp_path, HELD, env=site).stderr
    assert len(pending(cluster)) == 2


def test_scancels_filters_spare_no_job(cluster, tmp_path):
    stand_in(tmp_path / "bin", "scancel", "first 1 && busy")
    too_wide = ["--workers", "1,48", "--threads", 48, "--sbatch=--begin=now+1hour"]
    too_wide += ["--cores-per-node", 48]
    done = submit(cluster, tmp_path, *too_wide, env={"SCANCEL_PARTITION": "other"}, code=2)
    assert "sbatch refused" in done.stderr
    assert pending(cluster) == []


def test_jobs_are_looked_for_on_the_cluster_that_got_them(tmp_path):
    """Several clusters need Slurm's database, so these are mocks."""
    script = tmp_path / "strong-slurm/jobs/1x1.sbatch"
    stand_in(tmp_path / "bin", "sbatch", "echo '7;far'; exit")
    listing = f'[[ $* == *--clusters=far* && -e {script} ]] && echo "7|None|{script}"; exit 0'
    stand_in(tmp_path / "bin", "squeue", listing)
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "SBATCH_CLUSTERS": "far"}
    sweep("strong", tmp_path, *ONE_RUN, env=env)
    assert "still in the queue: jobs 7" in sweep("strong", tmp_path, *ONE_RUN, env=env).stderr


@pytest.mark.parametrize(("options", "expected"), [([], "pmix_v4"), (["--mpi=pmi2"], "pmi2")])
def test_the_sites_mpi_type_is_the_default(options, expected, tmp_path):
    env = {"SLURM_MPI_TYPE": "pmix_v4"}
    scripts = sweep("strong", tmp_path, *ONE_RUN, *options, "--dry-run", env=env).stdout
    assert f"srun --mpi={expected} " in scripts
