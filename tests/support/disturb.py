"""Ways to disturb a running halolife: signals from outside, faults from inside, a small disk."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from harness import ENVIRONMENT, ROOT, build, exclusive, execute, mpirun, only_build, require

# This rule never settles, so a digest tells every generation from every other.
CHAOS = ["--rule", "B34/S34", "--boundary", "torus"]
ENDLESS = 10**15


class Background:
    def __init__(self, process, scratch):
        self.process, self.scratch = process, scratch

    def wait_for(self, condition, timeout=60):
        deadline = time.monotonic() + timeout
        while not condition():
            assert self.process.poll() is None, self.process.communicate()
            assert time.monotonic() < deadline, "the run never got there"
            time.sleep(0.001)

    def members(self, *any_of):
        """The living processes of the job. Launchers give ranks sessions of their own."""
        found = []
        for path in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                settings = set((path / "environ").read_text(errors="replace").split("\0"))
                if f"TMPDIR={self.scratch}" in settings and (not any_of or settings & set(any_of)):
                    found.append(int(path.name))
        return found

    def rank(self, number):
        (pid,) = self.members(f"OMPI_COMM_WORLD_RANK={number}", f"PMI_RANK={number}")
        return pid

    def kill(self):
        self.process.kill()  # it may not have its environment yet
        while pids := self.members():
            for pid in reversed(pids):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)

    def finish(self, code):
        out, err = self.process.communicate(timeout=60)
        assert self.process.returncode == code, f"{self.process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(self.process.args, code, out, err)


@contextlib.contextmanager
def background(*arguments, ranks=None, variant="release", env=None, **options):
    """A halolife that runs during the block, and no longer."""
    command = [*mpirun(ranks), build(variant) / "halolife", *arguments]
    with (
        tempfile.TemporaryDirectory() as scratch,  # for what a killed MPI leaves behind
        subprocess.Popen(
            [str(word) for word in command],
            env=os.environ
            | ENVIRONMENT
            | (env or {})
            | {"TMPDIR": scratch, "OMPI_MCA_btl_vader_backing_directory": scratch},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
            **{"stderr": subprocess.PIPE} | options,
        ) as process,
    ):
        job = Background(process, scratch)
        try:
            yield job
        finally:
            job.kill()


def preloadable(name):
    """A library made of tests/support/NAME.c."""
    source = ROOT / f"tests/support/{name}.c"
    with exclusive(f"{name}-{only_build() or 'release'}.so") as library:
        if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
            mpicc = "mpicc.mpich" if only_build() == "mpich" else "mpicc"
            flags = ["-Wall", "-Werror", "-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64"]
            execute([mpicc, "-shared", "-fPIC", *flags, source, "-o", library])
    return library


def cluster(name, faulty=None):
    """The environment of a run on one of the clusters of cluster.c, perhaps with a fault too."""
    faulty = faulty or {}
    libraries = f"{preloadable('cluster')} {faulty.get('LD_PRELOAD', '')}"
    return faulty | {"LD_PRELOAD": libraries.strip(), "CLUSTER": name}


def file_fault(name):
    """The environment of a run with one of the faults of file_faults.c."""
    return {"LD_PRELOAD": str(preloadable("file_faults")), "FAULT": name}


def fault(at, *, call=1, rank=0, signal=0):
    """The environment of a run with one of the faults of faults.c."""
    settings = {"FAULT_AT": at, "FAULT_CALL": call, "FAULT_RANK": rank, "FAULT_SIGNAL": int(signal)}
    return {"LD_PRELOAD": str(preloadable("faults"))} | {k: str(v) for k, v in settings.items()}


@contextlib.contextmanager
def small_disk(mount_point, kilobytes):
    """The path of a tmpfs that is mounted in a private namespace, and goes with it."""
    mount_point.mkdir()
    script = f'mount -t tmpfs -o size={kilobytes}k tmpfs "$0" && echo mounted && read -r'
    command = ["unshare", "--map-root-user", "--mount", "bash", "-c", script, mount_point]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        require(holder.stdout.readline(), "a full disk needs a private mount namespace")
        yield Path(f"/proc/{holder.pid}/root") / mount_point.relative_to("/")


def contents(directory):
    """All that is under a directory, and for each file what would show that it was touched."""
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_ino)
        if path.is_file()
        else (None,)
        for path in directory.rglob("*")
    }
