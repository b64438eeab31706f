"""Submitting the scripts of slurm/ to the private Slurm. Import its fixture with `submit`."""

import json

import pytest

from harness import ROOT


class Job:
    def __init__(self, cluster, directory, name, options, arguments, env):
        self.slurm = cluster
        script = ROOT / f"slurm/{name}.sbatch"
        self.id = cluster.submit(*options, script, *arguments, cwd=directory, env=env)
        self.log_path = directory / f"halolife-{name}-{self.id}.log"

    def log(self):
        return self.log_path.read_text() if self.log_path.exists() else ""

    def printed(self):
        lines = self.log().split("\n")[:-1]  # srun passes a long line on in pieces
        return [json.loads(line) for line in lines if line.startswith("{")]

    def finish(self, state="COMPLETED"):
        fields = self.slurm.wait(self.id)
        assert fields["JobState"] == state, self.log()
        return fields


@pytest.fixture
def submit(slurm, tmp_path):
    """The jobs find the stand-ins that a test has put into tmp_path/bin."""
    cluster, jobs = slurm.preferring(tmp_path / "bin"), []

    def submit(name, *arguments, options=(), env=None):
        jobs.append(Job(cluster, tmp_path, name, options, arguments, env))
        return jobs[-1]

    yield submit
    slurm.execute(["scancel", "--quiet", *(job.id for job in jobs)])
