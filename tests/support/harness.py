"""Builds of the project, and running them with and without mpirun."""

import contextlib
import fcntl
import functools
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

CLANG = {"CC": "ccache clang"}
SANITIZED = ["-Db_lundef=false", "-Dbuildtype=debugoptimized", "-Doptimization=1"]
# A report needs only lines, and ends the program. That makes the code smaller and faster.
SANITIZED += ["-Dc_args=-gline-tables-only -fno-sanitize-recover=all"]
BUILDS = {
    "release": ({}, []),
    "asan": (CLANG, ["-Db_sanitize=address,undefined", *SANITIZED]),
    "tsan": (CLANG, ["-Db_sanitize=thread", *SANITIZED]),
    "mpich": (CLANG, ["-Dmpi=mpich", "-Dsmpi=disabled", "-Dlikwid=disabled"]),
    "no-opencl": ({}, ["-Dopencl=disabled", "-Dsmpi=disabled", "-Dtests=disabled"]),
}

ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_orte_execute_quiet": "1",
    "OMPI_MCA_pml": "ob1",  # halves the start-up
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_ess_singleton_isolated": "1",
    # For tests that run side by side, which no job can know of. test_limits.py turns it off.
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",  # or a job that fails lingers for two seconds
    # PoCL would take mpirun's SIGUSR1, and the search for other devices doubles the start-up.
    "HWLOC_COMPONENTS": "-opencl,-gl,-pci,-linuxio",
    "HWLOC_PLUGINS_BLACKLIST": "hwloc_gl,hwloc_pci,hwloc_xml_libxml",
    "XDG_CACHE_HOME": str(ROOT / "build" / "cache"),  # for the simulation's calibration, and PoCL
    "PYTHONDONTWRITEBYTECODE": "",  # or each start of halolife-bench compiles it again
    # LeakSanitizer would misread the size of glibc's thread-local blocks, and crash now and again.
    "ASAN_OPTIONS": "abort_on_error=1:print_suppressions=0:intercept_tls_get_addr=0",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
    "TSAN_OPTIONS": "ignore_noninstrumented_modules=1:halt_on_error=1",
}


# What Open MPI 5 itself says of a failed job or write, which can't be turned off.
OPEN_MPI_5_NOTICE = re.compile(
    r"^-{70,}\n(prterun |A system call failed during shared memory)(?s:.*?)\n-{70,}\n"
    r"|^.*(mca_fbtl_posix_|PMIX ERROR: PMIX_ERR_UNREACH|\[warn\] Epoll).*\n",
    re.M,
)


def execute(command, *, env=None, timeout=120, code=0, **options):
    """Runs a command to its end, and asserts its exit code unless `code` is None."""
    command = [str(word) for word in command]
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **options}
    with subprocess.Popen(
        command,
        env=os.environ | ENVIRONMENT | (env or {}),
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
        **options,
    ) as process:
        try:
            out, err = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGTERM)  # mpirun passes this on to its ranks
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(3)
            process.kill()
            raise
    assert "LeakSanitizer" not in err, f"{command}:\n{err}"
    assert code in (None, process.returncode), f"{command}: {process.returncode}\n{out}\n{err}"
    return subprocess.CompletedProcess(
        command, process.returncode, out, OPEN_MPI_5_NOTICE.sub("", err)
    )


@contextlib.contextmanager
def exclusive(name):
    """Keeps the other test processes out of a shared directory under build/."""
    (ROOT / "build").mkdir(exist_ok=True)
    with (ROOT / "build" / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield ROOT / "build" / name


def only_build():
    """The name of the build that stands for all others, if there is one."""
    return os.environ.get("HALOLIFE_BUILD")


def build(name="release"):
    """The directory of an up-to-date build."""
    return _build(only_build() or name)


@functools.cache
def _build(name):
    env, options = BUILDS[name]
    with exclusive(name) as directory:
        if not (directory / "build.ninja").exists():
            execute(["meson", "setup", directory, ROOT, "-Dwerror=true", *options], env=env)
        ninja(directory)
    return directory


def ninja(directory, *targets, env=None):
    huge_pages = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}  # they speed the compilers up
    execute(["ninja", "-C", directory, *targets], env=huge_pages | (env or {}), timeout=900)


def build_target(target, variant="release"):
    """The path of a program that isn't built by default."""
    directory = build(variant)
    with exclusive(directory.name):
        ninja(directory, target)
    return directory / target


def mpirun(ranks):
    """The words before a program that start it on this many ranks; None starts it directly."""
    if ranks is None:
        return []
    if only_build() == "mpich":
        return ["mpirun.mpich", "-np", str(ranks)]
    return ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", str(ranks)]


def mpirun_each(commands):
    """The words that start one rank for each of these commands."""
    words = [word for command in commands for word in (":", "-np", 1, *command)]
    return [*mpirun(1), *words[3:]]


def beside_a_busy_loop():
    """The words before a program that make it share one CPU with another."""
    script = 'while :; do :; done >&- 2>&- & "$@"; code=$?; kill $!; exit $code'
    return ["taskset", "-c", min(os.sched_getaffinity(0)), "sh", "-c", script, "sh"]


def halolife(*arguments, ranks=None, variant="release", **options):
    return execute([*mpirun(ranks), build(variant) / "halolife", *arguments], **options)


def result(*arguments, **options):
    """The JSON result of a halolife command."""
    return json.loads(halolife(*arguments, "--json", **options).stdout)


@functools.cache
def usable_kernels():
    """The names of this CPU's kernels, from the fastest to the reference."""
    return tuple(result("info")["kernels"])


def refusal(*arguments, code=2, **options):
    """The one line with which a halolife command fails."""
    done = halolife(*arguments, code=code, **options)
    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr.strip()


def require(condition, reason):
    """Skips a test that this user or machine can't run. In CI that is a failure."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def in_mount_namespace(script, arguments=(), **options):
    """Runs a bash script, as root or a pretend one, whose mounts no other process sees."""
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    require(execute([*unshare, "true"], code=None).returncode == 0, "no private mount namespace")
    return execute([*unshare, "bash", "-ec", script, "bash", *arguments], **options)
