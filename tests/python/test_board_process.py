"""halolife.Board among its process's signals, threads, forks and MPI."""

import os
import sys
import textwrap

import pytest

from harness import ROOT, build, execute, mpirun, result

PRELUDE = """
import ctypes, gc, os, signal, sys, threading, time
import numpy as np
import halolife
from halolife import Board

def digest_after(generations, seed=1, threads=2):
    board = Board.soup(256, 256, seed=seed, torus=True, threads=threads)
    board.advance(generations)
    return board.digest

def soon(action, *arguments):
    threading.Timer(0.1, action, arguments).start()

def press_ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)

def mpi_has_started():
    started = ctypes.c_int()
    halolife._library.load().MPI_Initialized(ctypes.byref(started))
    return bool(started.value)
"""


def run(script, ranks=None, **options):
    env = {"PATH": f"{build()}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT / "python")}
    command = [*mpirun(ranks), sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    return execute(command, env=env | {"OPENBLAS_NUM_THREADS": "1"}, **options)


def digest_after(generations, seed=1):
    options = ["--seed", seed, "--boundary", "torus", "--threads", 1]
    return result(256, 256, generations, *options)["digest"]


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_leaves_a_sound_board(threads):
    """The timer's thread runs only because the GIL is released."""
    script = f"""
        board = Board.soup(256, 256, torus=True, threads={threads})
        soon(press_ctrl_c)
        try:
            board.advance(10**18)
        except KeyboardInterrupt:
            reached = board.generation
        board.advance(5)
        print(reached, board.generation, board.digest, mpi_has_started())
    """
    reached, generation, digest, mpi = run(script).stdout.split()
    assert 0 < int(reached) == int(generation) - 5
    assert (digest, mpi) == (digest_after(generation), "False")


def test_ctrl_c_on_the_plane_and_a_second_one_that_does_not_wait(tmp_path):
    script = """
        open("glider.rle", "w").write("bo$2bo$3o!")
        board = Board.load("glider.rle")
        soon(press_ctrl_c)
        try:
            board.advance(10**15)
        except KeyboardInterrupt:
            rows, cols = board.bounding_box
            assert abs(board.origin[0] + cols.start - board.generation / 4) < 2
            print(board.population, board.shape[0] > 2e9, flush=True)

        os.mkfifo("silent")
        soon(lambda: (press_ctrl_c(), soon(press_ctrl_c)))
        Board.load("silent")
    """
    done = run(script, cwd=tmp_path, code=-2)
    assert done.stdout == "5 True\n"
    assert done.stderr.count("KeyboardInterrupt") == 2


def test_threads_with_boards_of_their_own_and_with_one_for_all():
    script = """
        from concurrent.futures import ThreadPoolExecutor

        shared = Board.soup(256, 256, torus=True, threads=2)

        def work(seed):
            for _ in range(10):
                shared.advance(3)
                shared[:9], shared.population
            return digest_after(100, seed, threads=1 + seed % 2)

        with ThreadPoolExecutor(4) as pool:
            digests = list(pool.map(work, [1, 2] * 4))
        print(shared.digest, *digests)
        threading.Thread(target=shared.advance, args=[10**18], daemon=True).start()
        time.sleep(0.05)
    """
    wanted = [digest_after(240), *[digest_after(100, seed) for seed in (1, 2)] * 4]
    assert run(script).stdout.split() == wanted


def test_a_dropped_board_frees_its_memory():
    script = """
        def megabytes():
            pages = int(open("/proc/self/statm").read().split()[1])
            return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

        gc.disable()
        digest_after(1)
        before = megabytes()
        for drop_elsewhere in False, True, False:
            held = [Board.soup(20000, 20000, threads=2)]
            held[0].advance(1)
            try:
                held[0].save("no format")
            except halolife.InputError:
                pass
            assert megabytes() > before + 45
            if drop_elsewhere:
                held.append(held)
                del held
                (thread := threading.Thread(target=gc.collect)).start()
                thread.join()
            else:
                del held
            assert megabytes() < before + 15, megabytes() - before
    """
    assert run(script).stderr == ""


def test_forked_workers_use_new_inherited_and_pickled_boards():
    script = """
        import multiprocessing

        inherited, busy = (Board.soup(256, 256, torus=True, threads=n) for n in (2, 1))
        inherited.advance(10)
        threading.Thread(target=busy.advance, args=[10**18], daemon=True).start()
        while busy._solo.lock.acquire(blocking=False):
            busy._solo.lock.release()
            time.sleep(0.01)

        def work(sent):
            for board in inherited, sent:
                board.advance(20)
            try:
                busy.population
            except halolife.Error as error:
                return sent, inherited.digest, digest_after(30), error

        with multiprocessing.get_context("fork").Pool(1) as pool:
            back, *digests, error = pool.apply(work, [inherited])
        print(back.digest, *digests, inherited.generation, error)
    """
    lost = "this board was in use when the process forked, and is lost here"
    assert run(script).stdout == f"{digest_after(30)} " * 3 + f"10 {lost}\n"


def test_each_rank_has_its_own_boards_before_during_and_after_time_sync():
    script = """
        class Life(halolife.Asset):
            def step(self, time):
                board.advance(10)

        board = Board.soup(256, 256, torus=True, threads=2)
        assert not mpi_has_started()
        rank, ranks = halolife.world()
        with halolife.Sync([Life(f"life{rank}", 1)], 1) as sync:
            sync.run(3)
        halolife._library.load().halolife_world_leave()
        board.advance(rank)
        os.write(1, f"{board.digest}\\n".encode())
        del board
        kept_at_exit = Board.soup(9, 9)
    """
    done = run(script, 2)
    assert (set(done.stdout.split()), done.stderr) == ({digest_after(30), digest_after(31)}, "")
