"""Each instance has a process: nothing in one reaches another, and none outlives the run."""

import itertools
import os
import platform
import shutil
import signal
import sys
from pathlib import Path

import pytest

from fmus import link, loop, probe, wait_until
from harness import build, execute, in_mount_namespace

ONCE = ("<CoSimulation", '<CoSimulation canBeInstantiatedOnlyOncePerProcess="true"')


def test_instances_share_no_state_on_any_ranks(folder):
    folder.edit("probe3.fmu", 3, ONCE)
    folder.write([probe("a")], record=["a.drawn"])
    folder.run()
    alone = folder.columns()["a.drawn"]
    folder.write([probe(name) for name in "abc"], record=["*.steps", "*.drawn"])
    for ranks in None, 2:
        folder.run(ranks=ranks)
        assert list(folder.columns().values())[1:] == [list(range(11))] * 3 + [alone] * 3
    folder.run("--in-process")
    assert list(folder.columns().values())[1:4] == [list(range(11))] * 3


def test_instances_are_created_one_at_a_time(folder):
    folder.write([probe(f"a{i}") for i in range(8)])
    assert folder.run(env={"PROBE_LOCK": str(folder.path / "lock")}).stderr == ""


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize(
    ("act", "words"),
    [
        ("crash", "crashed with SIGSEGV (Segmentation fault)"),
        ("abort", "crashed with SIGABRT (Aborted): last words"),
        ("killed", "was killed by SIGKILL (Killed)"),
        ("terminated", "crashed with SIGTERM (Terminated)"),
        ("exit", "called exit(0)"),
        ("hang", "stalled for longer than --stall-timeout, and was killed"),
    ],
)
def test_an_fmu_that_dies_is_named_and_the_others_end_in_order(folder, act, words, ranks):
    loop(folder, 2, act, 0.05)
    patience = ["--stall-timeout", "2s"] * (act == "hang")
    lines = folder.run("--fmu-log", *patience, code=1, ranks=ranks).stderr.splitlines()
    assert f"halolife: a failed in its step from 40ms: fmi2DoStep {words}" in lines
    assert folder.columns()["b.out"] == list(range(1, 42))
    ends = [line for line in lines if line.endswith(("Terminate", "FreeInstance"))]
    wanted = itertools.product("bc", ["Terminate", "FreeInstance"])
    wanted = [f"halolife: {name}: {call}" for name, call in wanted]
    assert ends == wanted if ranks is None else sorted(ends) == sorted(wanted)


def test_deaths_before_and_after_the_steps(folder):
    folder.output.write_text("earlier")
    folder.write([probe("a"), probe("b", act="init-crash")])
    assert folder.failure(ranks=2) == (
        "b failed to initialise: fmi3ExitInitializationMode crashed with SIGBUS (Bus error)"
    )
    assert folder.output.read_text() == "earlier"

    folder.write([probe("a", act="terminate-hang"), probe("b")])
    done = folder.run("--stall-timeout", "2s", "--fmu-log", code=1)
    assert "b: FreeInstance\nhalolife: a failed to end: fmi3Terminate stalled" in done.stderr
    assert len(folder.columns()["time"]) == 11

    folder.write([probe("a", act="unload-crash")])
    assert "a: warning: at its end, its process crashed with SIGABRT" in folder.run().stderr


def test_a_slow_start_of_many_is_no_stall(folder):
    folder.write([probe(f"a{i}") for i in range(300)], duration="10ms")
    lock = {"PROBE_LOCK": str(folder.path / "lock")}  # for which each takes 2 ms
    assert folder.run("--stall-timeout", "600ms", env=lock).stderr == ""


def test_in_process_an_exit_or_a_stall_is_still_no_success(folder):
    loop(folder, 3, "exit", 0.05)
    command = [build() / "halolife", *folder.arguments("--in-process")]
    done = execute(command, env=folder.env, code=1)
    assert done.stderr == "halolife: an FMU has ended the process, by calling exit(0)\n"
    for act, ranks in ("hang", None), ("init-hang", 2):
        loop(folder, 3, act, 0.05)
        done = folder.run("--in-process", "--stall-timeout", "1s", code=1, ranks=ranks)
        assert "asset 0 (a) stalled" in done.stderr
        assert folder.columns()["b.out"] == list(range(1, 42))


def test_a_thread_of_the_fmu_may_log_at_any_time(folder):
    folder.write(
        [probe("a", act="background", nap=1e-3), probe("b")], [link("a.out", "b.in")], "1s"
    )
    assert set(folder.run().stderr.splitlines()) == {"halolife: a: background"}


def test_what_an_fmu_starts_and_writes_goes_with_the_run(folder):
    """Also for a user who is bound by a directory's permissions."""
    folder.write([probe("a", act="daemon")])
    bound = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    assert execute([*bound, build() / "halolife", *folder.arguments()], env=folder.env).stderr == ""
    assert not folder.leftovers()


def test_an_fmu_and_its_fork_may_both_log(folder):
    folder.write([probe("a", act="fork", at=0.05)])
    assert folder.run("--stall-timeout", "10s").stderr.splitlines() == ["halolife: a: twin"] * 400


def hosts(folder):
    """Their ids, by the asset's name."""
    found = folder.processes().items()
    return {words[1]: pid for pid, words in found if words[0] == "fmu-host" and len(words) > 4}


@pytest.mark.parametrize(
    ("victim", "ranks"), [("rank", None), ("group", None), ("rank", 2), ("mpirun", 2)]
)
def test_nothing_outlives_kill_9(folder, victim, ranks):
    loop(folder, 3, "daemon", 0, "1000h")
    with folder.start(ranks=ranks) as run:
        wait_until(folder.has_rows)
        processes = folder.processes()
        assert sorted(hosts(folder)) == ["a", "b", "c"]
        assert "sleep" in [words[0] for words in processes.values()]
        rank = next(pid for pid, words in processes.items() if words[0].endswith("/halolife"))
        os.kill({"rank": rank, "group": -run.pid, "mpirun": run.pid}[victim], signal.SIGKILL)
        run.communicate(timeout=60)
    wait_until(lambda: not folder.processes())
    assert not [*folder.scratch.glob("halolife*"), *folder.scratch.glob("probe*")]
    assert folder.columns()["b.out"][-1] == len(folder.columns()["time"])


@pytest.mark.parametrize(
    ("number", "words"), [(signal.SIGTERM, "stopped by SIGTERM"), (signal.SIGKILL, "c failed in")]
)
def test_a_signal_to_the_process_of_an_fmu(folder, number, words):
    loop(folder, 3, "", 0, "1000h")
    with folder.start() as run:
        wait_until(folder.has_rows)
        os.kill(hosts(folder)["c"], number)
        assert words in run.communicate(timeout=60)[1]
    assert run.returncode == 1
    assert not folder.leftovers()


def test_a_killed_keeper_ends_the_run(folder):
    loop(folder, 3, "", 0, "1000h")
    with folder.start("--stall-timeout", "1h") as run:
        wait_until(folder.has_rows)
        [(keeper, words)] = [own for own in folder.processes().items() if len(own[1]) == 3]
        os.kill(keeper, signal.SIGKILL)
        assert "was killed by SIGKILL" in run.communicate(timeout=60)[1]
    assert "halolife" not in " ".join(words)  # so `pkill -f halolife` spares it
    assert run.returncode == 1
    wait_until(lambda: not folder.leftovers())


def test_an_fmu_is_no_part_of_the_mpi_job(folder):
    loop(folder, 3, "", 0, "1000h")
    with folder.start(ranks=2) as run:
        wait_until(folder.has_rows)
        home = Path(f"/proc/{hosts(folder)['a']}")
        environment, maps = (home / "environ").read_bytes(), (home / "maps").read_text()
        run.send_signal(signal.SIGUSR1)
        run.communicate(timeout=60)
    assert b"_RANK=" not in environment
    assert "libmpi" not in maps


def test_a_copy_of_halolife_needs_no_other_file(folder):
    folder.write([probe("a")])
    execute([shutil.copy(build() / "halolife", folder.path), *folder.arguments()], env=folder.env)
    assert len(folder.columns()["time"]) == 11


def test_a_tmpdir_where_no_program_may_run(folder):
    folder.write([probe("a")])
    script = 'mount -t tmpfs -o noexec tmpfs "$TMPDIR"; "$@" || echo $?; ls -A "$TMPDIR"'
    done = in_mount_namespace(script, [build() / "halolife", *folder.arguments()], env=folder.env)
    assert done.stdout == "1\n"
    assert "TMPDIR can name another place, where programs may run" in done.stderr


COUNTER = """
import pythonfmu

total = 0.0

class Counter(pythonfmu.Fmi2Slave):
    def __init__(self, **settings):
        super().__init__(**settings)
        self.y = 0.0
        self.register_variable(pythonfmu.Real("y", causality=pythonfmu.Fmi2Causality.output))

    def do_step(self, time, step):
        global total
        self.y = total = total + 1
        return True
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="pythonfmu has no library for it")
def test_an_fmu_from_pythonfmu_finds_its_python(folder):
    (folder.path / "counter.py").write_text(COUNTER)
    execute([sys.executable, "-m", "pythonfmu", "build", "-f", "counter.py"], cwd=folder.path)
    folder.write([{"name": name, "fmu": "Counter.fmu", "step": "50ms"} for name in "ab"])
    folder.scratch = folder.scratch.rename(folder.path / "tmp")  # pythonfmu can't decode a URI
    folder.env["TMPDIR"] = str(folder.scratch)
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    assert folder.run(env=path).stderr == ""
    assert folder.columns() == {"time": [0, 0.05, 0.1], "a.y": [0, 1, 2], "b.y": [0, 1, 2]}
    assert "it needs a python3 in PATH" in folder.refusal(env={"PATH": "/nowhere"})
