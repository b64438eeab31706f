"""--timeline of run, sync and cosim: what the file says, and how it is written."""

import json
import os
import signal
import socket
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from disturb import CHAOS, ENDLESS, background, contents, fault, preloadable, small_disk
from fmus import link, loop, probe, wait_until
from harness import build, execute, halolife, mpirun_each, refusal, require, result

RUN, SYNC = ["run", 64, 64, 8], ["sync", "--duration", "50ms"]


@pytest.fixture(autouse=True)
def in_an_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class File:
    """Checks what Perfetto needs: named threads with unique numbers, whose slices don't overlap."""

    def __init__(self):
        events = json.loads(Path("t.json").read_bytes())["traceEvents"]
        self.ranks = [e["args"] for e in events if e["name"] == "process_name"]
        threads = [e for e in events if e["name"] == "thread_name"]
        self.rank_of = {e["args"]["name"]: e["pid"] for e in threads}
        slices = {(e["pid"], e["tid"]): [] for e in threads}
        assert len({tid for _, tid in slices} - set(range(len(self.ranks)))) == len(threads)
        for event in events:
            if event["ph"] == "X":
                slices[event["pid"], event["tid"]].append(event)
        self.lanes = dict(zip(self.rank_of, slices.values(), strict=True))
        for lane in self.lanes.values():
            assert all(e["ts"] >= 0 and e["dur"] > 0 for e in lane)
            assert all(end(a) < b["ts"] + 1e-4 for a, b in pairwise(lane))

    def seconds(self, lane):
        totals = Counter()
        for event in self.lanes[lane]:
            totals[event["name"]] += event["dur"] / 1e6
        return totals

    def slices(self, lane, state):
        return [event for event in self.lanes[lane] if event["name"] == state]


def end(event):
    return event["ts"] + event["dur"]


@pytest.mark.quick("src/cli/timeline")
@pytest.mark.also_mpich
def test_a_run_shows_every_state_and_the_times_of_its_result():
    board = ["run", 3000, 1000, 200, "--boundary", "torus", "--output", "end.pbm"]
    words = [build() / "halolife", *board, "--timeline", "t.json", "--json"]
    ranks = [[*words, "--threads", 2], [*words, "--threads", 1, "--kernel", "reference"]]
    run, found = json.loads(execute(mpirun_each(ranks)).stdout), File()
    assert run["digest"] == result(*board)["digest"]
    assert found.rank_of == {"worker 0": 0, "worker 1": 0, "worker 2": 1}
    assert found.ranks[1]["name"].startswith(f"rank 1 on {socket.gethostname().split('.')[0]}")
    assert [rank["clock_offset_us"] for rank in found.ranks] == [0, 0]
    workers = [worker["seconds"] for rank in run["per_rank"] for worker in rank["workers"]]
    for lane, own in zip(found.lanes, workers, strict=True):
        seconds = found.seconds(lane)
        assert set(seconds) == {
            *("computing", "waiting for halos", "waiting for the clock", "moving rows", "writing"),
            *("waiting for other workers", "other work"),
        }
        # The result leaves out the instants between its timers, which the timeline has too.
        waits = seconds["waiting for halos"] + seconds["waiting for the clock"]
        assert seconds["computing"] > own["compute"] - 1e-5 and waits > own["wait"] - 1e-5
        assert seconds["computing"] + waits < run["seconds"]["total"]
        assert found.slices(lane, "writing")[-1]["ts"] > end(found.slices(lane, "computing")[-1])


def test_a_long_run_is_summed_and_keeps_its_pause():
    words = ["run", 64, 64, 20000, *CHAOS, "--halo-depth", 1, "--threads", 1, "--balance", "off"]
    stop = fault("halo", call=30000, rank=1, signal=signal.SIGSTOP)
    with background(*words, "--timeline", "t.json", ranks=2, env=stop) as job:
        job.wait_for(lambda: job.members("OMPI_COMM_WORLD_RANK=1", "PMI_RANK=1"))
        pid = job.rank(1)
        job.wait_for(lambda: execute(["ps", "-o", "s=", pid]).stdout.strip() == "T")
        execute(["sleep", 0.3])
        os.kill(pid, signal.SIGCONT)
        job.finish(0)
    found = File()
    for lane, slices in found.lanes.items():
        assert 100 < len(slices) < 4096 * 5 and any(e["cat"] == "summed" for e in slices)
        assert found.seconds(lane).total() == pytest.approx(
            end(slices[-1]) / 1e6 - slices[0]["ts"] / 1e6
        )
    pause = max(found.slices("worker 1", "waiting for halos"), key=lambda event: event["dur"])
    assert pause["dur"] > 0.3e6 and pause["cat"] == "exact"


def test_ranks_with_other_clocks_are_on_one_axis():
    unshare = ["unshare", *["--map-root-user"] * bool(os.geteuid()), "--time"]
    require(execute([*unshare, "true"], code=None).returncode == 0, "no time namespace")
    clocks = [
        [],
        [*unshare, "--monotonic", 5000],
        ["env", f"LD_PRELOAD={preloadable('fast_clock')}"],
    ]
    words = ["run", 600, 600, 40, *CHAOS, "--threads", 1, "--timeline", "t.json"]
    # A frame makes the ranks wait for each other.
    words += ["--frames", "film", "--frames-every", 4]
    env = {"OMPI_MCA_btl_vader_single_copy_mechanism": "none"}  # for a user namespace
    execute(mpirun_each([[*c, build() / "halolife", *words] for c in clocks]), env=env)
    found = File()
    _, ahead, fast = found.ranks
    assert ahead["clock_offset_us"] == pytest.approx(5000e6, abs=ahead["clock_error_us"] + 1)
    error = 2 * max(rank["clock_error_us"] for rank in found.ranks) + 1
    length = end(found.lanes["worker 2"][-1])
    assert 1 / (1 + fast["clock_drift"]) == pytest.approx(1 / 1.25, abs=error / length)
    writes = list(zip(*(found.slices(lane, "writing") for lane in found.lanes), strict=True))
    assert len(writes) >= 11
    for together in writes[:11]:  # the frames
        assert max(e["ts"] for e in together) < min(map(end, together)) + error


@pytest.mark.parametrize("variant", ["asan", "tsan"])
def test_sync_shows_who_waits_for_what(variant):
    words = ["--assets", 3, "--work", "sleep:20ms,none,none", "--duration", "100ms"]
    halolife(
        "sync", *words, "--max-delay", "10ms", "--timeline", "t.json", ranks=2, variant=variant
    )
    found = File()
    assert found.rank_of == {"asset 0": 0, "asset 1": 0, "asset 2": 1}
    assert len([e for e in found.slices("asset 0", "computing") if e["dur"] >= 20e3]) >= 10
    assert set(found.seconds("asset 2")) == {"computing", "waiting for the clock"}
    halolife("sync", *words, "--ring", "10ms", "--timeline", "t.json", variant=variant)
    assert "waiting for inputs" in File().seconds("asset 1")


def test_many_assets_share_a_bounded_file():
    words = ["--assets", 128, "--max-delay", "10ms", "--duration", "5s", "--work", "sleep:10us"]
    halolife("sync", *words, "--timeline", "t.json")
    lanes = File().lanes.values()
    assert len(lanes) == 128
    assert all(100 < len(lane) <= 2 * 131072 / 128 for lane in lanes)
    assert any(event["cat"] == "summed" for lane in lanes for event in lane)


def test_a_stall_leaves_the_earlier_file(tmp_path):
    (tmp_path / "t.json").write_text("earlier")
    stalls = ["sync", "--work", "sleep:60s", "--stall-timeout", "50ms"]
    assert "stalled" in refusal(*stalls, "--timeline", "t.json", code=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_cosim_names_its_assets_and_its_writer(folder):
    links = [link("pump.out", "tänk.in"), link("tänk.out", "pump.in")]
    folder.write([probe("pump"), probe("tänk")], links, "1s")
    folder.run("--timeline", "t.json", ranks=2, variant="asan")
    found = File()
    assert found.rank_of == {"pump": 0, "CSV writer": 0, "tänk": 1}
    assert {"computing", "waiting for inputs"} <= set(found.seconds("pump") + found.seconds("tänk"))
    assert set(found.seconds("CSV writer")) == {"writing"}
    for path, other in (folder.scenario, "the scenario"), (folder.output, "--output"):
        assert f"{other} and --timeline both name" in folder.refusal("--timeline", path)
    assert "can't write no/t.json" in folder.refusal("--timeline", "no/t.json")


def test_cosim_writes_it_when_a_signal_stops_the_run(folder):
    loop(folder, 3, "", 0, duration="1000s")
    with folder.start("--timeline", "t.json") as process:
        wait_until(folder.has_rows)
        process.terminate()
        assert "stopped by SIGTERM" in process.communicate(timeout=60)[1]
    assert all(File().seconds(lane)["computing"] for lane in "abc")


def test_a_run_locks_it_and_writes_it_when_a_signal_stops_the_run(tmp_path):
    words = [64, 64, ENDLESS, *CHAOS, "--checkpoint", "c.pbm", "--checkpoint-every", "10ms"]
    with background(*words, "--threads", 1, "--timeline", "t.json") as job:
        job.wait_for((tmp_path / "c.pbm").exists)
        for other in RUN, SYNC:
            assert "t.json is in use by another run" in refusal(*other, "--timeline", "t.json")
        job.process.send_signal(signal.SIGUSR1)
        job.finish(75)
    states = set(File().seconds("worker 0"))
    assert {"computing", "writing"} <= states and "waiting for other workers" not in states


def test_resuming_a_finished_run_keeps_it():
    words = ["--checkpoint", "c.pbm", "--resume", "--timeline", "t.json"]
    written = []
    for generations in 8, 8, 16:
        halolife(64, 64, generations, *words)
        written.append(Path("t.json").read_bytes())
    assert written[0] == written[1] != written[2]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([*RUN, "--timeline", "no/t.json"], "can't write no/t.json"),
        ([*RUN, "--timeline", "no/t.json", "--dry-run"], "can't write no/t.json"),
        ([*RUN, "--timeline", "./t.json", "--stats", "t.json"], "--stats and --timeline both"),
        ([*RUN, "--timeline", "t.json", "--input", "t.json"], "--input and --timeline both"),
        ([*RUN, "--timeline", "b.rle", "--output", "b.rle"], "--timeline and --output both"),
        ([*RUN, "--timeline", "t.json", "--trace", "t.json"], "--timeline and --trace both"),
        ([*RUN, "--timeline", "t.json.gz"], "end its name in .json"),
        ([*RUN, "--time", "10s"], "--timeline is '10s'"),
        ([*SYNC, "--timeline", ".", "--trace", "new"], "end its name in .json"),
        ([*SYNC, "--timeline", "new/asset-0-measure.csv", "--trace", "new"], "both name"),
        ([*SYNC, "--timeline", "/dev/stdout"], "standard output and --timeline both"),
    ],
)
def test_a_bad_path_is_refused_before_anything_changes(words, cause, tmp_path):
    (tmp_path / "t.json").write_text("earlier")
    before = contents(tmp_path)
    assert cause in refusal(*words)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("words", [RUN, SYNC, ["cosim", "none.json"]], ids=lambda words: words[0])
def test_ranks_must_agree_on_it(words):
    one = [build() / "halolife", *words]
    assert (
        "--timeline" in execute(mpirun_each([one, [*one, "--timeline", "t.json"]]), code=2).stderr
    )


def test_a_full_disk_loses_neither_the_earlier_file_nor_the_board(tmp_path):
    words = [64, 64, 2000, "--halo-depth", 1, "--threads", 1, "--output", "end.pbm"]
    with small_disk(tmp_path / "disk", 100) as disk:
        (disk / "t.json").write_text("earlier")
        assert "No space left" in refusal(*words, "--timeline", disk / "t.json", code=1, ranks=3)
        assert [path.read_text() for path in disk.iterdir()] == ["earlier"]
    assert (tmp_path / "end.pbm").exists()
