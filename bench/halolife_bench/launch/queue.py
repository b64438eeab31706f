"""Our jobs in Slurm's queue: submitting each exactly once, finding and cancelling them."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from halolife_bench import program
from halolife_bench.launch import controller


@dataclass(frozen=True)
class Job:
    reason: str  # why it waits
    script: str


class Queue:
    def __init__(self, directory: Path, options: list[str]) -> None:
        """The directory holds the scripts, and the options are the user's own for sbatch."""
        self.directory = directory
        self.ids_path = directory / "ids"
        self.submitted: list[str] = []
        self.earlier: set[str] | None = None
        self.clusters = clusters(options)

    def jobs(self, *options: str) -> dict[str, Job]:
        """Our jobs that wait or run. A job whose id never reached us is known by its script."""
        if not self.directory.exists():
            return {}
        ours = self.ids_path.read_text().split() if self.ids_path.exists() else []
        # squeue --jobs fails on a job that Slurm has forgotten.
        listing = controller.ask(
            *("squeue", "--all", "--noheader", f"--user={os.getuid()}", "--format=%F|%r|%o"),
            *self.clusters,
            *options,
        )
        return {
            job: Job(reason, script)
            for job, reason, script in re.findall(r"^(\d+)\|(.*?)\|(.*)$", listing, re.MULTILINE)
            if job in ours or Path(script).parent == self.directory
        }

    def submit(self, script: Path, options: list[str]) -> None:
        if self.earlier is None:
            self.earlier = set(self.jobs("--states=all"))
        unanswered = False

        def once() -> str:
            nonlocal unanswered
            # The controller may have accepted a job, though sbatch gave up on its answer.
            if unanswered:
                for job, found in self._new("--states=all").items():
                    if found.script == str(script):
                        return job
            unanswered = True
            answer = program.output(["sbatch", "--parsable", *options, script])
            # A site's wrapper may print lines of its own.
            if ids := re.findall(r"^(\d+)(?:;\S+)?$", answer, re.MULTILINE):
                return str(ids[-1])
            raise program.CommandError(f"it printed no job id, but {answer.strip()!r}")

        self.submitted.append(controller.patiently(once))
        self.ids_path.write_text(" ".join(self.submitted))

    def cancel_doubles(self) -> None:
        """Slurm may serve a timed-out request even after its retry, and so queue a job twice."""
        self._cancel([job for job in self._new() if job not in self.submitted])

    def cancel_all(self) -> None:
        self._cancel(self.submitted)
        self.cancel_doubles()

    def _new(self, *options: str) -> dict[str, Job]:
        if self.earlier is None:
            return {}
        return {job: found for job, found in self.jobs(*options).items() if job not in self.earlier}

    def _cancel(self, jobs: list[str]) -> None:
        if jobs:
            controller.ask("scancel", "--quiet", *self.clusters, *jobs)


def clusters(options: list[str]) -> list[str]:
    """The option that leads squeue and scancel to the cluster where sbatch goes."""
    names = [os.environ.get(f"{prefix}_CLUSTERS") for prefix in ("SBATCH", "SLURM")]
    names += re.findall(r"(?:^| )(?:--clusters?[= ]|-M ?)(\S+)", " ".join(options))
    return [f"--clusters={name}" for name in names if name][-1:]
