"""Limits that sites set: on mapped memory, on stacks and threads, and too few CPUs."""

import functools
import json
import os
import re
import sys
from pathlib import Path

import pytest

from disturb import CHAOS, preloadable
from fmus import Folder, probe
from harness import ROOT, build, execute, in_mount_namespace, mpirun, require, result

MB = 10**6
# It is full and still, so it changes to tiles that take as much as its 72 MB of rows.
STILL = [24000, 24000, 128, "--rule", "B/S012345678", "--halo-depth", 16, "--json"]
NAMES = {"as": "ulimit -v", "data": "ulimit -d", "commit": "vm.overcommit_memory=2"}


def under(limit, size, arguments, tmp_path=None, ranks=None, **options):
    """Strict overcommit is only imitated: the kernel doesn't enforce it."""
    command = ["prlimit", f"--stack={8 << 20}", build() / "halolife", *arguments]
    if limit != "commit":
        command.insert(1, f"--{limit}={size}")
        return execute([*mpirun(ranks), *command], **options)
    others = 5000 * MB
    lines = Path("/proc/meminfo").read_text().splitlines()
    files = {
        "meminfo": "\n".join(line for line in lines if not line.startswith("Commit"))
        + f"\nCommitLimit: {(size + others) >> 10} kB\nCommitted_AS: {others >> 10} kB",
        "sys/vm/overcommit_memory": 2,
        "sys/vm/admin_reserve_kbytes": 0,
        "sys/vm/user_reserve_kbytes": 0,
    }
    script = ""
    for name, text in files.items():
        (tmp_path / Path(name).name).write_text(f"{text}\n")
        script += f'mount --bind "$1/{Path(name).name}" /proc/{name}\n'
    words = [tmp_path, *mpirun(ranks), *command]
    return in_mount_namespace(script + 'exec "${@:2}"', words, **options)


def mapped_at_start(limit):
    """With MPI and the room for buffers, as the refusal of a board of known size tells."""
    return mapped_by_build(limit, build())


@functools.cache
def mapped_by_build(limit, _directory):
    board = [100_000, 40_000, 1, "--threads", 1, "--skip", "off"]
    need = re.search(r"needs (\d+) MB", under(limit, 400 * MB, board, code=2).stderr)
    return int(need[1]) * MB - result(*board, "--dry-run")["memory_per_rank_bytes"] + 24 * MB


@pytest.mark.parametrize("limit", ["as", "data"])
@pytest.mark.parametrize("threads", [1, 3])
def test_tiles_need_room_for_both_forms_and_none_for_arenas(limit, threads):
    run = [*STILL, "--threads", threads]
    start = mapped_at_start(limit) + (threads - 1) * (8 << 20)
    tight, ample = (json.loads(under(limit, start + mb * MB, run).stdout) for mb in (105, 210))
    assert tight["digest"] == ample["digest"]
    assert tight["computed_share"] == 1 > ample["computed_share"]


def test_strict_overcommit_counts_both_forms_in_all_ranks(tmp_path):
    shares = [
        json.loads(under("commit", mb * MB, [*STILL, "--threads", 1], tmp_path, 2).stdout)
        for mb in (170, 280)
    ]
    assert shares[0]["computed_share"] == 1 > shares[1]["computed_share"]


@pytest.mark.parametrize("limit", NAMES)
def test_a_refusal_names_the_limit_and_the_least_that_the_board_needs(limit, tmp_path):
    board = [100_000, 80_000, 1, "--threads", 1]
    message = under(limit, 600 * MB, board, tmp_path, code=2).stderr
    assert re.search(r"needs 1\.[0-4]\d* GB", message), message
    assert NAMES[limit] in message


@pytest.mark.parametrize("limit", ["as", "data"])
def test_rows_move_and_strips_change_form_up_to_the_limit(limit):
    board = [12000, 24000, 16, *CHAOS, "--halo-depth", 2, "--threads", 3, "--balance", "on"]
    expected = result(*board, "--skip", "off")["digest"]
    moves = []
    for megabytes in (75, 125, 240):
        size = mapped_at_start(limit) + megabytes * MB
        command = ["prlimit", f"--{limit}={size}", f"--stack={8 << 20}"]
        command += [build() / "tests/life/backends/adaptive/halolife-restless", *board, "--json"]
        reply = json.loads(execute(command, env={"TILED_STEPS": "2"}).stdout)
        assert reply["digest"] == expected
        moves.append(reply["moves"])
    assert moves[0] == 0 < moves[-1]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_strip_that_is_refused_its_tiles_halfway_stays_dense(threads):
    board = [12000, 12000, 24, *CHAOS, "--halo-depth", 2, "--threads", threads, "--balance", "off"]
    program = build() / "tests/life/backends/adaptive/halolife-restless"
    done = execute([*preloaded(REALLOCS=250), program, *board, "--json"])
    assert done.stderr == "refused\n"
    assert json.loads(done.stdout)["digest"] == result(*board, "--skip", "off")["digest"]


@pytest.mark.parametrize("limit", NAMES)
def test_too_many_threads_are_named_as_the_cause(limit, tmp_path):
    message = under(limit, 4000 * MB, [2000, 2000, 1, "--threads", 1024], tmp_path, code=2).stderr
    assert re.search(r"1024 threads need 8\.\d+ GB of memory for their stacks", message)
    assert NAMES[limit] in message
    assert "use fewer threads, or a smaller OMP_STACKSIZE" in message


@pytest.mark.parametrize("bind", [{}, {"OMP_PROC_BIND": "close"}], ids=["unbound", "bound"])
@pytest.mark.also_mpich
def test_omp_stacksize_counts_once(bind):
    """With OMP_PROC_BIND, the threads start before the board is planned."""
    run = [2000, 2000, 1, "--threads", 2]
    under("as", 2000 * MB, run, env=bind | {"OMP_STACKSIZE": "1048576"})
    message = under("as", 2000 * MB, run, env=bind | {"OMP_STACKSIZE": "2 g"}, code=2).stderr
    assert "2 threads need 2.15 GB of memory for their stacks" in message


@pytest.mark.also_mpich
def test_threads_that_start_early_take_no_arenas_from_the_board():
    """LLVM's OpenMP calls malloc in each."""
    run = [50000, 50000, 1, "--threads", 8, "--dry-run"]
    under("as", mapped_at_start("as") + 450 * MB, run, env={"OMP_PROC_BIND": "close"})


def test_our_own_threads_need_little_stack(tmp_path):
    """An eighth of what they have under ulimit -s unlimited."""
    run = [3000, 3000, 300, "--density", 0.04, "--threads", 64, "--output", tmp_path / "end.pbm"]
    env = {"OMP_STACKSIZE": "256K", "OMP_PROC_BIND": "close"}
    reply = json.loads(under("as", 600 * MB, [*run, "--json"], env=env).stdout)
    assert reply["computed_share"] < 1


def test_too_many_fmus_are_named_as_the_cause(tmp_path):
    folder = Folder(tmp_path)
    folder.write([probe(f"a{i}") for i in range(100)])
    message = under("data", 600 * MB, folder.arguments(), env=folder.env, code=2).stderr
    assert "100 assets' threads need 847 MB of memory for their stacks" in message
    assert "ulimit -d allows 600 MB" in message
    assert "use fewer assets" in message


def test_arenas_leave_room_for_what_fmus_allocate(tmp_path):
    folder = Folder(tmp_path)
    folder.write([probe(f"a{i}", act="allocate", at=0.01) for i in range(12)])
    for options in [], ["--in-process"]:
        under("as", mapped_at_start("as") + 500 * MB, folder.arguments(*options), env=folder.env)


def with_stack(size):
    words = ["prlimit", f"--stack={size}"]
    require(execute([*words, "true"], code=None).returncode == 0, "the stack has a hard limit")
    return words


@pytest.mark.parametrize("size", ["unlimited", 1 << 20])
def test_an_fmu_has_a_large_stack_whatever_the_limit(tmp_path, size):
    folder = Folder(tmp_path)
    for act, options in ("deep", []), ("stack", ["--in-process"]):
        folder.write([probe("a", act=act, at=0.01)])
        command = [*with_stack(size), build() / "halolife", *folder.arguments(*options)]
        execute(command, env=folder.env)


STACK_OF_AN_ASSET = """
import ctypes, halolife

libc = ctypes.CDLL(None)
libc.pthread_self.restype = ctypes.c_void_p

class Asset(halolife.Asset):
    def step(self, time):
        attributes, size = ctypes.create_string_buffer(256), ctypes.c_size_t()
        libc.pthread_getattr_np(ctypes.c_void_p(libc.pthread_self()), attributes)
        libc.pthread_attr_getstacksize(attributes, ctypes.byref(size))
        print(size.value)

halolife.Sync([Asset("a", 1)], max_delay=1).run(1)
"""


@pytest.mark.parametrize(("size", "expected"), [("unlimited", 8 << 20), (32 << 20, 32 << 20)])
def test_the_stack_of_a_python_asset(size, expected):
    env = {"PATH": f"{build()}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT / "python")}
    done = execute([*with_stack(size), sys.executable, "-c", STACK_OF_AN_ASSET], env=env)
    assert int(done.stdout) >= expected


def preloaded(**settings):
    settings["LD_PRELOAD"] = preloadable("limits")
    return ["env", *(f"{name}={value}" for name, value in settings.items())]


def on_cpus(count):
    own = sorted(os.sched_getaffinity(0))
    require(len(own) >= count, f"it needs {count} CPUs")
    return ["taskset", "-c", ",".join(map(str, own[:count]))]


def spin_share(cpus, ranks, command, **settings):
    """Of all that limits.c has counted in a job on that many CPUs."""
    done = execute(
        [*mpirun(ranks), *on_cpus(cpus), *preloaded(**settings), *command],
        env={"OMPI_MCA_mpi_yield_when_idle": "0"},
    )
    counts = re.findall(r"spins: (\d+) of (\d+)", done.stderr)
    assert len(counts) == ranks, done.stderr
    return sum(int(spins) for spins, _ in counts) / sum(int(waits) for _, waits in counts)


def small_run(threads):
    return [build() / "halolife", 186, 71, 8, "--rule", "B2/S0", "--threads", threads]


@pytest.mark.parametrize("program", ["halolife", "library"])
@pytest.mark.also_mpich
def test_openmp_spins_only_with_a_cpu_for_each_thread(program):
    command = small_run(2) if program == "halolife" else [build() / "examples/r_pentomino"]
    assert spin_share(2, 2, command, WATCH="team") < 0.5
    assert spin_share(2, 1, command, WATCH="team") > 0.5


@pytest.mark.also_mpich
def test_openmp_spins_if_the_user_says_so():
    assert spin_share(2, 2, small_run(2), WATCH="team", OMP_WAIT_POLICY="active") > 0.5


def test_an_oversubscribed_run_needs_no_more_threads_than_its_own():
    """OpenMP would end the process if it were refused an idle thread."""
    execute([*mpirun(2), *on_cpus(2), *preloaded(MORE_THREADS=2), *small_run(2)])


@pytest.mark.parametrize("cpus", [1, 2])
def test_ranks_that_share_their_cpus_offer_them_while_they_wait(cpus):
    assert spin_share(cpus, 2, [*small_run(cpus), "--stop-when-settled"], WATCH="polls") < 0.1
