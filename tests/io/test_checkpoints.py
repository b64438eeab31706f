"""Checkpoints: when they are written, who may resume from them, and what they survive."""

import gzip
import json
import os
import random
import re
import signal
import time

import pytest

from disturb import CHAOS, ENDLESS, background, cluster, contents, fault, small_disk
from harness import build, execute, halolife, refusal, result

BOARD = ["run", "--rows", 200, "--cols", 333, *CHAOS]
SAVING = [*BOARD, "--checkpoint", "saved.pbm"]
WIDE = ["--cols", 5333]  # so that the second of two ranks has a page of the file to itself


@pytest.fixture(autouse=True)
def in_own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def unbroken(generations, *changes):
    return result(*BOARD, *changes, "--generations", generations, "--threads", 1)["digest"]


def saved(path="saved.pbm"):
    run = result("run", "--input", path, "--generations", 0)
    return run["generation"], run["digest"]


def check_resume(generation, *changes):
    run = result(*SAVING, *changes, "--generations", generation + 30, "--resume")
    assert (run["generations_advanced"], run["digest"]) == (30, unbroken(generation + 30, *changes))


def test_resume_with_other_ranks_threads_and_kernel():
    ways = [(None, 1, "auto"), (3, 2, "portable"), (2, 1, "reference"), (None, 3, "auto")]
    for part, (ranks, threads, kernel) in enumerate(ways, 1):
        engine = ["--threads", threads, "--kernel", kernel, "--verify"]
        command = [*SAVING, "--generations", 25 * part, "--resume", *engine]
        run = result(*command, ranks=ranks, variant="asan")
        assert (run["generation"], run["generations_advanced"]) == (25 * part, 25)
    assert run["digest"] == unbroken(100)


def test_resume_counts_from_the_inputs_generation(tmp_path):
    (tmp_path / "r.rle").write_text("#CXRLE Gen=1000\nb2o$2o$bo!\n")
    command = ["run", "--input", "r.rle", "--generations", 1103, "--output", "out.rle"]
    halolife(*command)
    expected = (tmp_path / "out.rle").read_text()
    command += ["--checkpoint", "saved.pbm", "--checkpoint-every", 500, "--resume"]
    halolife(*command, env=fault("write", signal=signal.SIGTERM), code=75)
    assert saved()[0] == 1500
    run = result(*command)
    assert (run["generation"], run["generations_advanced"], run["population"]) == (2103, 603, 116)
    assert (tmp_path / "out.rle").read_text() == expected


def test_a_run_on_the_infinite_plane_is_told_how_to_go_further(tmp_path):
    (tmp_path / "glider.rle").write_text("bo$2bo$3o!\n")
    command = ["run", "--input", "glider.rle", "--checkpoint", "saved.pbm", "--resume"]
    halolife(*command, "--generations", 10)
    assert "as the --input of a new run" in refusal(*command, "--generations", 20)


def test_the_same_command_again_does_no_harm(tmp_path):
    command = [*SAVING, "--generations", 40, "--resume", "--output", "out.rle"]
    command += ["--stats", "s.csv", "--stats-every", 7, "--frames", "film", "--frames-every", 20]
    first = result(*command)
    files = {path: found[0] for path, found in contents(tmp_path).items()}
    again = result(*command)
    assert (again["generations_advanced"], again["digest"]) == (0, first["digest"])
    assert {path: found[0] for path, found in contents(tmp_path).items()} == files


def test_an_empty_file_may_be_replaced_but_not_resumed(tmp_path):
    (tmp_path / "saved.pbm").touch()
    assert "can't resume" in refusal(*SAVING, "--generations", 5, "--resume")
    halolife(*SAVING, "--generations", 5)
    assert saved() == (5, unbroken(5))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (["--rows", 201], "different run, of size 200 x 333 and not 201 x 333"),
        (["--rule", "B3/S23"], "different run, with the rule B34/S34 and not B3/S23"),
        (["--boundary", "dead"], "different run, with the boundary torus"),
        (["--seed", 2], "different run, with another seed"),
        (["--density", 0.4], "different run, with another seed, density"),
        (["--input", "glider.rle"], "different run, with another seed, density or input"),
        (["--generations", 9], "at generation 10, and this run goes from 0 to 9"),
        (["--checkpoint", "glider.rle"], "not a checkpoint"),
        (["--checkpoint", "out.pbm"], "not a checkpoint"),
    ],
)
def test_a_different_run_is_refused(change, cause, tmp_path):
    (tmp_path / "glider.rle").write_text("bo$2bo$3o!\n")
    command = [*SAVING, "--generations", 10, "--resume", "--stats", "s.csv", "--trace", "trace"]
    halolife(*command, "--output", "out.pbm")
    before = contents(tmp_path)
    assert cause in refusal(*command, *change, variant="asan")
    assert contents(tmp_path) == before


DAMAGE = {
    "cut off": lambda data: data[:-1],
    "cut in the header": lambda data: data[:30],
    "a flipped cell": lambda data: data[:-100] + bytes([data[-100] ^ 0x80]) + data[-99:],
    "another generation": lambda data: data.replace(b"generation 10", b"generation 11", 1),
    "zeros": lambda data: bytes(len(data)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkpoint_is_refused_and_kept(damage, tmp_path):
    halolife(*SAVING, "--generations", 10)
    path = tmp_path / "saved.pbm"
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    before = contents(tmp_path)
    assert "can't resume from" in refusal(*SAVING, "--generations", 20, "--resume", ranks=2)
    assert contents(tmp_path) == before


def test_a_gzipped_checkpoint_is_not_called_damaged(tmp_path):
    halolife(*SAVING, "--generations", 10)
    path = tmp_path / "saved.pbm"
    path.write_bytes(gzip.compress(path.read_bytes()))
    assert "it is gzipped" in refusal(*SAVING, "--generations", 20, "--resume", ranks=2)


def test_by_wall_time(tmp_path):
    path, seen = tmp_path / "saved.pbm", set()

    def three_were_written():
        if path.exists():
            seen.add(path.read_bytes())
        return len(seen) == 3

    command = [*SAVING, "--generations", ENDLESS, "--checkpoint-every", "20ms", "--threads", 1]
    with background(*command, ranks=2) as job:
        job.wait_for(three_were_written)
    check_resume(saved()[0])


@pytest.mark.parametrize(
    ("ranks", "target", "signals"),
    [
        (None, None, [signal.SIGUSR1]),
        (None, None, [signal.SIGINT]),
        (None, None, [signal.SIGTERM] * 3),
        (None, None, [signal.SIGHUP]),
        (3, 2, [signal.SIGTERM]),
        (2, 1, [signal.SIGHUP]),
        (2, 0, [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT]),
        (2, None, [signal.SIGUSR1]),
    ],
    ids=str,
)
def test_a_signal_gives_one_checkpoint_and_75(ranks, target, signals, tmp_path):
    command = [*SAVING, "--generations", ENDLESS, "--threads", 2, "--output", "out.pbm", "--json"]
    stats = tmp_path / "s.csv"
    with background(*command, "--stats", stats, ranks=ranks) as job:
        job.wait_for(lambda: stats.exists() and stats.stat().st_size > 100)
        pid = job.process.pid if target is None else job.rank(target)
        for number in signals:
            os.kill(pid, number)
        done = job.finish(75)
    run = json.loads(done.stdout)
    assert not run["finished"]
    assert len(re.findall(f"stopped by SIG.* at generation {run['generation']} ", done.stderr)) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["s.csv", "saved.pbm"]
    assert saved() == (run["generation"], run["digest"])
    check_resume(run["generation"])


def test_a_log_that_nobody_reads_any_more_does_not_end_the_run():
    halolife(*SAVING, "--generations", 10)
    reading, writing = os.pipe()
    os.close(reading)
    with background(*SAVING, "--generations", 20, "--resume", stderr=writing) as job:
        os.close(writing)
        job.finish(0)
    assert saved() == (20, unbroken(20))


def test_without_a_checkpoint_a_signal_ends_the_run():
    halolife(20, 20, ENDLESS, env=fault("init", signal=signal.SIGTERM), code=-signal.SIGTERM)


def test_a_signal_ends_the_wait_for_a_silent_pipe(tmp_path):
    os.mkfifo("pipe")
    command = [*SAVING, "--generations", 5, "--input", "pipe"]
    with background(*command) as job, (tmp_path / "pipe").open("w"):
        job.process.send_signal(signal.SIGTERM)
        job.finish(-signal.SIGTERM)


def test_a_signal_before_mpi_has_started():
    env = fault("init", rank=1, signal=signal.SIGUSR1)
    halolife(*SAVING, "--generations", ENDLESS, ranks=2, env=env, code=75)
    assert saved() == (0, unbroken(0))
    check_resume(0)


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGHUP], ids=str)
@pytest.mark.parametrize("moment", ["init", "halo"])
def test_a_signal_is_answered_whatever_handlers_libraries_put_in(moment, number):
    env = cluster("thief", fault(moment, rank=1, signal=number))
    done = halolife(*SAVING, "--generations", ENDLESS, "--threads", 2, ranks=2, env=env, code=75)
    assert f"stopped by {number.name}" in done.stderr
    check_resume(saved()[0])


@pytest.mark.parametrize("library", ["none", "thief"])
def test_under_nohup_a_hangup_is_ignored(library):
    env = cluster(library, fault("write", signal=signal.SIGHUP))
    command = [build() / "halolife", *SAVING, "--generations", 30, "--checkpoint-every", 10]
    execute(["nohup", *command], env=env)
    assert saved() == (30, unbroken(30))


def test_without_a_checkpoint_no_library_swallows_a_signal():
    env = cluster("thief", fault("write", signal=signal.SIGUSR1))
    halolife(20, 20, 1, "--output", "out.pbm", env=env, code=-signal.SIGUSR1)


def test_signals_during_a_write_let_it_finish():
    env = fault("write", call=2, rank=1, signal=signal.SIGTERM)
    command = [*SAVING, *WIDE, "--generations", ENDLESS, "--checkpoint-every", 7, "--threads", 1]
    halolife(*command, ranks=2, env=env, code=75)
    assert saved() == (14, unbroken(14, *WIDE))


@pytest.mark.parametrize("call", [1, 3], ids=["last checkpoint", "output"])
def test_signals_after_the_last_generation_let_the_run_finish(call):
    env = fault("write", call=call, signal=signal.SIGTERM)
    assert result(*SAVING, "--generations", 9, "--output", "out.pbm", "--threads", 1, env=env)[
        "finished"
    ]
    assert saved() == saved("out.pbm") == (9, unbroken(9))


@pytest.mark.parametrize(("rank", "call"), [(1, 3), (0, 8)], ids=["cells", "header"])
def test_sigkill_in_the_middle_of_a_write(rank, call, tmp_path):
    env = fault("write", call=call, rank=rank, signal=signal.SIGKILL)
    command = [*SAVING, *WIDE, "--generations", 99, "--checkpoint-every", 10, "--threads", 1]
    assert halolife(*command, ranks=2, env=env, code=None).returncode % 128 == signal.SIGKILL
    assert list(tmp_path.glob(".saved.pbm.*.partial"))
    check_resume(20, *WIDE)
    assert [path.name for path in tmp_path.iterdir()] == ["saved.pbm"]


def records(directory):
    stats = ["--stats", f"{directory}/s.csv", "--stats-every", 3]
    return [*stats, "--frames", directory, "--frames-every", 110]


def kill_at_random(chance, command, directory):
    """Whether the kill fell into the writing of a checkpoint."""
    ranks = chance.choice([None, None, 2, 3])
    engine = ["--threads", chance.randint(1, 2), "--kernel", chance.choice(["auto", "portable"])]
    path, moment = directory / "saved.pbm", chance.choice(["start", "run", "write"])

    def partial():
        return set(directory.glob(".saved.pbm.*.partial"))

    def version():
        return path.exists() and path.stat().st_mtime_ns

    old, leftovers = version(), partial()
    with background(*command, "--generations", ENDLESS, *engine, ranks=ranks) as job:
        if moment != "start":
            job.wait_for(lambda: version() != old)
        time.sleep(chance.uniform(0, 0.3 if moment == "start" else 0.03))
        if moment == "write":
            job.wait_for(partial)
        assert job.process.poll() is None, job.process.communicate()
    return bool(partial() - leftovers)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 20))]
)
def test_ten_kills_at_random_moments(seed, tmp_path):
    chance = random.Random(seed)
    for name in ("broken", "whole"):
        (tmp_path / name).mkdir()
    command = [*SAVING, "--checkpoint-every", 50, "--resume", *records("broken")]
    in_writes = sum(kill_at_random(chance, command, tmp_path) for _ in range(10))
    print(f"10 kills, {in_writes} of them while a checkpoint was written")

    end = saved()[0] + 200
    whole = result(*BOARD, "--generations", end, *records("whole"))
    assert result(*command, "--generations", end)["digest"] == whole["digest"]
    broken, expected = (
        {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}
        for name in ("broken", "whole")
    )
    assert broken == expected


def test_an_output_that_fails_costs_nothing_else(tmp_path):
    with small_disk(tmp_path / "disk", 8) as disk:
        outputs = ["--output", disk / "out.cells", "--output", "out.pbm"]
        assert "No space left" in refusal(*SAVING, "--generations", 10, *outputs, code=1)
    assert saved() == saved("out.pbm") == (10, unbroken(10))


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_last_checkpoint_that_fails_does_not_cost_the_outputs(ranks, tmp_path):
    with small_disk(tmp_path / "disk", 8) as disk:
        files = ["--checkpoint", disk / "saved.rle", "--output", "out.pbm"]
        assert "No space left" in refusal(*BOARD, "--generations", 10, *files, code=1, ranks=ranks)
    assert saved("out.pbm") == (10, unbroken(10))


def test_a_frame_that_fails_does_not_cost_the_work_so_far(tmp_path):
    obstacle = tmp_path / "film/frame-000000000020.png"
    obstacle.mkdir(parents=True)
    command = [*SAVING, "--generations", 30, "--frames", "film", "--frames-every", 10, "--resume"]
    assert obstacle.name in refusal(*command, code=1, ranks=2)
    obstacle.rmdir()
    run = result(*command)
    assert (run["generations_advanced"], run["digest"]) == (10, unbroken(30))
    assert len(list((tmp_path / "film").iterdir())) == 4
