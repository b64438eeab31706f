"""A real Slurm of four pretend 24-core nodes, in namespaces of its own.

A test module imports the `slurm` fixture, and so has a cluster to itself.
For a cluster with other settings, it makes a fixture of that name from `running`.
"""

import contextlib
import copy
import fcntl
import os
import pty
import re
import shlex
import shutil
import stat
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

import pytest

from harness import ENVIRONMENT, ROOT, build, execute, require

NODES = ["node1", "node2", "node3", "node4"]
PARTITION = "compute"
PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"
UNSHARE = ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]

CONFIGURATION = """\
ClusterName=private
SlurmctldHost=head(127.0.0.1)
SlurmUser=root
AuthInfo=socket={home}/munge.socket,cred_expire=5
StateSaveLocation={home}/state
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/%n/slurmd.pid
SlurmdSpoolDir={home}/%n/spool
TmpFS={home}/%n
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
MpiDefault={mpi}
MailProg=/bin/true
MessageTimeout=60
{more}
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
NodeName=DEFAULT Sockets=1 CoresPerSocket={cores} ThreadsPerCore={threads} RealMemory=16000
{nodes}
PartitionName={partition} Nodes=ALL Default=YES State=UP
"""

# The first process of the PID namespace. It ends when pytest closes its input or dies, and the
# kernel then ends every daemon and job. Open MPI needs an interface besides lo, and tells nodes
# apart by their host names.
INIT = """
set -e
ip link set lo up
ip link add fabric type veth peer name switch
ip address add 192.0.2.1/24 dev fabric
ip link set fabric up
ip link set switch up
mount --bind hosts /etc/hosts
mount -t tmpfs tmpfs /dev/shm
hostname head
munged --foreground --force --socket="$PWD/munge.socket" --key-file="$PWD/munge.key" \\
    --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" &
until [ -S munge.socket ]; do kill -0 $!; sleep 0.02; done
slurmctld -D &
for node; do
    mkdir "$node"
    unshare --uts sh -c "hostname $node && exec slurmd -D -N $node" &
done
touch started
read -r
"""


def stand_in(directory, name, script):
    """Puts a few lines of shell in the place of a command, which they have as $real.

    They go on to the real command unless they exit. `first N` is true N times, and `busy` fails
    as with a busy controller.
    """
    directory.mkdir(exist_ok=True)
    (directory / name).write_text(
        f"#!/bin/bash\nreal={shutil.which(name, path=f'{build()}:{PATH}')}\n"
        'first() { echo >>"$0.calls"; (($(wc -l <"$0.calls") <= $1)); }\n'
        f'busy() {{ echo "{name}: error: Socket timed out on send/recv operation" >&2; '
        'exit "${SLURM_EXIT_ERROR:-1}"; }\n'
        f'{script}\nexec "$real" "$@"\n'
    )
    (directory / name).chmod(0o755)


class Slurm:
    partition = PARTITION

    def __init__(self, home, process):
        self.home = home
        # The words before a command that let it reach this Slurm, and find the checkout's programs.
        self.prefix = [
            *("nsenter", f"--net=/proc/{process.pid}/ns/net", "env"),
            f"SLURM_CONF={home}/slurm.conf",
            f"PATH={build()}:{home}/bin:{PATH}",
            # Clusters that run at once have the same host names and job ids.
            f"OMPI_MCA_orte_tmpdir_base={home}/tmp",
            "OMPI_MCA_btl=self,vader,tcp",
            "OMPI_MCA_hwloc_base_binding_policy=none",
        ]

    def preferring(self, directory):
        """The same cluster, for a user whose PATH begins with this directory of stand-ins."""
        other = copy.copy(self)
        other.prefix = [re.sub("^PATH=", f"PATH={directory}:", word) for word in self.prefix]
        return other

    def execute(self, command, **options):
        """harness.execute, on this cluster's login node."""
        return execute([*self.prefix, *command], **options)

    def interact(self, command, lines, directory, env=None):
        """Runs these lines in the shell of salloc or srun --pty, and asserts that all succeed.

        Only the first task has the terminal, so the others end at once.
        """
        shell, log = directory / "shell", directory / "shell.log"
        start = ["#!/bin/bash -ex", "[[ ${SLURM_PROCID:-0} == 0 ]] || exit 0", "exec &>shell.log"]
        shell.write_text("\n".join([*start, *lines, "touch shell.done", ""]))
        shell.chmod(0o755)
        # salloc makes that step only when it is given no command, and then starts $SHELL.
        in_step = "use_interactive_step" in (self.home / "slurm.conf").read_text()
        in_step &= command[0] == "salloc"
        ours, theirs = pty.openpty()
        with open(ours), open(theirs):  # noqa: PTH123
            done = self.execute(
                [*command, *([] if in_step else [shell])],
                env={"SHELL": str(shell)} | (env or {}),
                cwd=directory,
                stdin=theirs,
                stdout=theirs,
                preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
                timeout=180,
                code=None,
            )
        assert (directory / "shell.done").exists(), done.stderr + log.read_text()

    def submit(self, *arguments, **options):
        """The id of the job that sbatch makes of these arguments."""
        return self.execute(["sbatch", "--parsable", *arguments], **options).stdout.strip()

    def show(self, job):
        """A job's fields, such as JobState, ExitCode and Restarts."""
        words = self.execute(["scontrol", "--oneliner", "show", "job", job]).stdout.split()
        return dict(word.split("=", 1) for word in words if "=" in word)

    def wait_for(self, condition, timeout=120, pause=0.1):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, (self.home / "log").read_text()[-4000:]
            time.sleep(pause)

    def wait(self, job, timeout=120):
        """A job's fields, once it has left the queue, with all its tasks if it is an array."""
        listing = ["squeue", "--noheader", "--format=%A %F"]
        self.wait_for(lambda: job not in self.execute(listing).stdout.split(), timeout, pause=0.3)
        return self.show(job)


def pretend_gpus(home, gpus):
    """Slurm wants a device file for each, which it never opens."""
    for number in range(max(gpus.values())):
        os.mknod(home / f"gpu{number}", stat.S_IFCHR | 0o600, Path(os.devnull).stat().st_rdev)
    files = {node: ",".join(f"{home}/gpu{n}" for n in range(gpus[node])) for node in gpus}
    lines = [f"NodeName={node} Name=gpu Type=pretend File={files[node]}\n" for node in gpus]
    (home / "gres.conf").write_text("".join(lines))


def configure(home, threads=1, mpi="pmix", more="", gpus=None):
    """Each node has 24 CPUs, of which `threads` share a core. `more` is lines of slurm.conf.

    `gpus` gives the number of GPUs of those nodes that have some.
    """
    nodes = {n: f"NodeName={n} NodeAddr=127.0.0.1 Port={7001 + i}" for i, n in enumerate(NODES)}
    if gpus:
        pretend_gpus(home, gpus)
        more += "\nGresTypes=gpu"
        nodes |= {node: f"{nodes[node]} Gres=gpu:pretend:{gpus[node]}" for node in gpus}
    settings = {"cores": 24 // threads, "threads": threads, "mpi": mpi, "more": more}
    settings["nodes"] = "\n".join(nodes.values())
    (home / "slurm.conf").write_text(
        CONFIGURATION.format(home=home, partition=PARTITION, **settings)
    )
    # With the default, a rank may crash in MPI_Init: see docs/guides/cluster.md.
    (home / "mpi.conf").write_text("PMIxCollFence=ring\n")
    (home / "hosts").write_text(f"127.0.0.1 localhost head {' '.join(NODES)}\n")
    (home / "munge.key").write_bytes(os.urandom(128))
    (home / "munge.key").chmod(0o600)
    (home / "state").mkdir()
    (home / "tmp").mkdir()
    (home / "bin").mkdir()
    bench = ["env", f"PYTHONPATH={ROOT}/bench", sys.executable, "-m", "halolife_bench"]
    (home / "bin/halolife-bench").write_text(f'#!/bin/sh\nexec {shlex.join(bench)} "$@"\n')
    (home / "bin/halolife-bench").chmod(0o755)


@pytest.fixture(scope="module")
def slurm():
    with running() as cluster:
        yield cluster


@contextlib.contextmanager
def running(**settings):
    """A cluster with these arguments of `configure`."""
    for program in ("munged", "slurmctld", "slurmd", "sbatch", "ip", "unshare", "nsenter"):
        require(shutil.which(program, path=PATH), f"a private Slurm needs {program}")
    probe = execute([*UNSHARE, "true"], code=None)
    require(probe.returncode == 0, f"a private Slurm needs root's namespaces: {probe.stderr}")

    # pytest's own directories are too deep for the paths of sockets.
    with tempfile.TemporaryDirectory(prefix="slurm-") as name:
        home = Path(name)
        configure(home, **settings)
        with (
            (home / "log").open("w") as log,
            subprocess.Popen(
                [*UNSHARE, "bash", "-c", INIT, "init", *NODES],
                cwd=home,
                env=ENVIRONMENT | {"PATH": PATH, "SLURM_CONF": str(home / "slurm.conf")},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            ) as process,
        ):
            cluster = Slurm(home, process)
            cluster.wait_for(lambda: (home / "started").exists() or process.poll() is not None)
            require(process.poll() is None, f"Slurm didn't start: {(home / 'log').read_text()}")
            idle = ["sinfo", "--noheader", "--responding", "--Node", "--format=%N %t"]
            idle += [f"--partition={PARTITION}"]
            cluster.wait_for(
                lambda: cluster.execute(idle, code=None).stdout.count(" idle\n") == len(NODES)
            )
            yield cluster
