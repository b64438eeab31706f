"""The Python module, in processes of its own, as each starts MPI."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest

from harness import ENVIRONMENT, ROOT, build, execute, mpirun

PRELUDE = """
import sys, time
import numpy as np
import halolife

class Made(halolife.Asset):
    def __init__(self, name, step_size, act=lambda self, time: None, **ports):
        super().__init__(name, step_size, **ports)
        self.act = act

    def step(self, time):
        self.act(self, time)

def refusal(call, kind=halolife.Error):
    try:
        call()
    except kind as error:
        return str(error)

rank, ranks = halolife.world()
"""


def environment():
    path = f"{build()}:{os.environ['PATH']}"
    return {"PATH": path, "PYTHONPATH": str(ROOT / "python"), "OPENBLAS_NUM_THREADS": "1"}


def command(script, ranks=None):
    return [*mpirun(ranks), sys.executable, "-c", PRELUDE + textwrap.dedent(script)]


def run(script, ranks=None, **options):
    return execute(command(script, ranks), env=environment(), **options)


def test_the_example_gives_what_the_one_in_c_does_at_any_max_delay():
    example = [sys.executable, ROOT / "examples/plant_controller.py"]
    alone = execute([*example, "0.005"], env=environment()).stdout
    assert execute([*mpirun(3), *example, "2"], env=environment()).stdout == alone
    in_c = execute([build() / "examples/plant_controller"]).stdout
    temperatures = [[float(line.split()[2]) for line in out.splitlines()] for out in (alone, in_c)]
    assert len(temperatures[0]) == 10
    assert temperatures[0] == pytest.approx(temperatures[1], rel=1e-12)


@pytest.mark.quick
def test_arrays_cross_ranks_by_the_rule_over_two_runs():
    script = """
        seen = []

        def write(self, time):
            self.outputs["grid"][1] += 1
            if time == 0.03:
                self.finish()

        ports = {"grid": np.zeros((3, 2), np.int16).T}
        assets = [
            Made("reader", 0.002, lambda self, _: seen.append(self.inputs["grid"]), inputs=ports),
            Made("writer", 0.003, write, outputs=ports),
        ]
        with halolife.Sync(assets[rank::ranks], 1) as sync:
            sync.connect("writer.grid", "reader.grid", 0.005)
            sync.run(0.011)
            assert sync.run(0.05).steps == 25 + 10
        if rank == 0:
            wanted = [min(max(2 * step - 5, 0) // 3, 10) for step in range(25)]
            assert [grid.tolist() for grid in seen] == [[[0] * 3, [n] * 3] for n in wanted]
            print("checked")
    """
    assert run(script, 2).stdout == "checked\n"


def test_an_exception_comes_back_with_its_traceback():
    script = """
        def divide(self, time):
            return 1 / (time - 0.5)

        assets = [Made("sound", 0.01), Made("broken", 0.1, divide)]
        with halolife.Sync(assets[rank::ranks], 1) as sync:
            sync.run(1e9)
    """
    alone = run(script, code=1).stderr
    assert "in divide\n" in alone
    assert alone.splitlines()[-1].startswith("ZeroDivisionError")
    together = run(script, 2, code=1).stderr
    assert "in divide" in together
    assert "asset 1 (broken) failed in its step to 500ms: ZeroDivisionError(" in together


@pytest.mark.parametrize("death", ["raise OSError", "sys.exit"])
def test_a_rank_that_dies_alone_ends_the_job(death):
    script = f"""
        if rank == 1:
            {death}("al" + "one")
        halolife.Sync([Made("a", 1)], 1)
    """
    assert "alone" in run(script, 2, code=1).stderr


def test_a_new_sync_starts_again():
    script = """
        asset = Made("a", 1, lambda self, time: time == 3 and self.finish())
        for _ in range(2):
            with halolife.Sync([asset], 1) as sync:
                print(sync.run(9).steps)
        with halolife.Sync([Made("a", 1, lambda self, _: setattr(self, "outputs", {}))], 1) as sync:
            assert refusal(lambda: sync.run(1), AttributeError)
            print(refusal(lambda: sync.run(1)))
    """
    assert run(script).stdout == "3\n3\na run has failed; make a new Sync to start again\n"


def test_mistakes_a_stop_and_a_stall(tmp_path):
    script = f"""
        def connected(output, input):
            assets = [Made("a", 1, outputs={{"y": [0.0, 0]}}), Made("b", 1, inputs={{"x": [0, 0]}})]
            with halolife.Sync(assets, 1) as sync:
                sync.connect(output, input)
                return refusal(lambda: sync.run(1))

        print(connected("a.y", "b.x"))
        print(connected("a.z", "b.x"))
        print(refusal(lambda: halolife.Sync([Made("a", 1)], 0.5)))
        print(refusal(lambda: halolife.Sync([Made("a", 1 / 60)], 1), ValueError))
        print(refusal(lambda: Made("a", 1, outputs={{"y": None}}), TypeError))
        whole = Made("a", 1, outputs={{"y": np.int8(0)}})
        for value in 0.5, np.int64(300):
            print(refusal(lambda: whole.outputs.__setitem__("y", value), ValueError))

        stopper = Made("a", 1, lambda _, time: time == 7 and sync.stop())
        with halolife.Sync([stopper], 1, trace={str(tmp_path)!r}) as sync:
            print(sync.run(1e9).steps)
        print(refusal(lambda: sync.run(1)))
        sleeper = Made("a", 1, lambda *_: time.sleep(600))
        with halolife.Sync([sleeper], 1, stall_timeout=0.2) as sync:
            print(refusal(lambda: sync.run(1)))
    """
    wanted = [
        "float64[2]",
        "the nearest is a.y",
        "the smallest max delay that works is 1s",
        "is not a whole number of microseconds",
        "holds Python objects",
        "holds int8, and so can't take 0.5",
        "holds int8, and so can't take 300",
        "7",
        "this Sync is closed",
        "asset 0 (a) stalled",
    ]
    for words, line in zip(wanted, run(script).stdout.splitlines(), strict=True):
        assert words in line
    assert len((tmp_path / "asset-0-measure.csv").read_text().splitlines()) == 8


DROPPING = """
        import gc, os

        gc.disable()

        def threads():
            time.sleep(0.1)  # a joined thread is listed a moment longer
            return len(os.listdir("/proc/self/task"))

        def used(act=lambda *_: None, cycle=False):
            asset = Made(f"a{rank}", 1, act, inputs={"x": 0.0}, outputs={"y": 0.0})
            sync = halolife.Sync([asset], 1)
            sync.connect("a0.y", f"a{rank}.x")
            asset.sync = sync if cycle else None
            sync.run(2)
            return sync

        used().close()
        before = threads()
"""


def test_a_dropped_sync_ends_its_thread():
    script = """
        used()
        halolife.Sync([Made("never run", 1)], 1)
        used(cycle=True)
        gc.collect()
        assert threads() == before

        used(cycle=True)
        used(lambda *_: gc.collect()).close()
        used().close()
        assert threads() == before

        last = used()
        if not os.fork():
            del last
            os._exit(0)
        assert os.wait()[1] == 0
        halolife._library.load().halolife_world_leave()
        del last
    """
    assert run(DROPPING + script).stderr == ""


def test_ranks_drop_a_sync_at_different_moments():
    script = """
        kept = used()
        if rank:
            del kept
        for turn in range(9):
            used(lambda *_: turn % ranks == rank and gc.collect(), cycle=True)
        gc.collect()
        used().close()
        assert threads() == before + (rank == 0)
        kept = None
        used().close()
        assert threads() == before

        used(cycle=True)
        if rank:
            gc.collect()
        open_at_exit = used()
    """
    assert run(DROPPING + script, 3).stderr == ""


@pytest.mark.parametrize("nap", [0, 600])
def test_ctrl_c(nap):
    """It takes a second one to leave a step that doesn't end."""
    script = f"""
        def step(self, now):
            if now == 1:
                print("running", flush=True)
                time.sleep({nap})

        with halolife.Sync([Made("a", 1, step), Made("b", 1)], 1) as sync:
            sync.run(1e12)
    """
    env = os.environ | ENVIRONMENT | environment()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command(script), env=env, **pipes) as process:
        assert process.stdout.readline() == "running\n"
        process.send_signal(signal.SIGINT)
        if nap:
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1)
            process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[1].endswith("KeyboardInterrupt\n")
    assert process.returncode == -signal.SIGINT


def test_a_missing_library_and_a_wrong_launcher():
    missing = execute(command(""), env=environment() | {"HALOLIFE_LIBRARY": "libm.so.6"}, code=1)
    assert "put the halolife of this module's release on PATH" in missing.stderr
    wrong = execute(["mpirun.mpich", "-np", 2, *command("")], env=environment(), code=1)
    assert "the launcher started 2 tasks but MPI sees one" in wrong.stderr
