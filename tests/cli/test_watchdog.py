"""Jobs of which some or all ranks stand still, as under SIGSTOP."""

import contextlib
import json
import os
import re
import signal
import socket
import time

import pytest

from disturb import CHAOS, background, fault
from harness import result

pytestmark = pytest.mark.also_mpich

LIFE = [400, 9000, 300, *CHAOS]
SYNC = ["sync", "--assets", 3, "--work", "sleep:20ms", "--duration", "1s", "--json"]


def send(job, number, ranks):
    for rank in ranks:
        os.kill(job.rank(rank), number)


def stepping(trace, assets):
    return lambda: (trace / f"asset-{assets - 1}-measure.csv").exists()


def test_the_ranks_that_the_others_wait_for_are_named(tmp_path):
    """The cases run side by side, as each takes a quarter of a minute of waiting."""
    stop = signal.SIGSTOP
    cases = {
        "a halo": ([*LIFE, "--threads", 2], 4, fault("halo", call=3, rank=2, signal=stop), [2]),
        "rank 0": ([*LIFE, "--threads", 1], 3, fault("halo", call=3, signal=stop), [0]),
        "a write": (
            [*LIFE, "--threads", 1, "--output", tmp_path / "out.pbm"],
            3,
            fault("write", rank=1, signal=stop),
            [1],
        ),
        "sync": ([*SYNC, "--stall-timeout", "1s", "--trace", tmp_path], 3, None, [0, 2]),
    }
    host, digest = socket.gethostname().split(".")[0], result(*LIFE)["digest"]
    with contextlib.ExitStack() as stack:
        jobs = {}
        for name, (command, ranks, env, _) in cases.items():
            log = stack.enter_context((tmp_path / name).open("w"))
            jobs[name] = stack.enter_context(background(*command, ranks=ranks, env=env, stderr=log))
        jobs["sync"].wait_for(stepping(tmp_path, 3))
        time.sleep(0.5)
        send(jobs["sync"], stop, [0, 2])

        for name, (*_, frozen) in cases.items():
            log = tmp_path / name
            jobs[name].wait_for(lambda log=log: "answer" in log.read_text())
            send(jobs[name], signal.SIGCONT, frozen)
            out = jobs[name].finish(0).stdout
            assert digest in out or json.loads(out)["asset_steps"] == 300
            first, *_, last = (line for line in log.read_text().splitlines() if "answer" in line)
            names = ", ".join(rf"rank {rank} on {host}\S*" for rank in frozen)
            assert re.fullmatch(rf"halolife: warning: .* s for {names}, which .* answer", first)
            assert last == "halolife: all ranks answer again"


def test_a_rank_is_named_when_only_one_of_its_threads_hangs(tmp_path):
    engine = ["--threads", 3, "--max-delay", 1, "--trace", tmp_path]
    log, trace = tmp_path / "log", tmp_path / "asset-5-measure.csv"
    with log.open("w") as file, background(400, 400, 10**9, *engine, ranks=2, stderr=file) as job:
        job.wait_for(lambda: trace.exists() and trace.stat().st_size > 100)
        os.mkfifo(tmp_path / "nobody reads this")
        (tmp_path / "nobody reads this").replace(trace)
        job.wait_for(lambda: "has waited" in log.read_text())
    assert set(re.findall(r"has waited \d+ s for rank (\d+) on", log.read_text())) == {"1"}


def suspend(tmp_path, ranks, *options, code):
    command = [*SYNC, "--stall-timeout", "2s", "--trace", tmp_path, *options]
    with background(*command, ranks=ranks) as job:
        job.wait_for(stepping(tmp_path, 3))
        time.sleep(0.3)
        processes = [job.rank(rank) for rank in range(ranks)] if ranks else [job.process.pid]
        for number in (signal.SIGSTOP, signal.SIGCONT):
            for process in processes:
                os.kill(process, number)
            time.sleep(2.5 * (number == signal.SIGSTOP))
        return job.finish(code)


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_suspended_job_is_no_stall(ranks, tmp_path):
    done = suspend(tmp_path, ranks, "--work", "busy:40ms", "--duration", "150ms", code=0)
    assert (json.loads(done.stdout)["asset_steps"], done.stderr) == (45, "")


def test_a_stall_is_still_found_afterwards(tmp_path):
    assert (
        "asset 2 stalled" in suspend(tmp_path, None, "--work", "none,none,sleep:1h", code=1).stderr
    )
