"""No run may take a file that a live run holds, whichever of them names it, and for what."""

import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from disturb import CHAOS, ENDLESS, background, contents, file_fault
from fmus import Folder, example, probe
from harness import build, halolife, refusal, result

LIFE = ["run", "--rows", 90, "--cols", 70, *CHAOS, "--threads", 1]
WRITERS = ["--checkpoint", "--output", "--stats", "cosim --output"]
FRAME = "frame-000000000007.png"
ASSET = "asset-9-measure.csv"


@pytest.fixture(autouse=True)
def in_own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(line, endless=False):
    """A short or an endless run with these options, of Life unless they begin with a command."""
    name, *options = words = line.split()
    duration = ["--duration", "1h", "--realtime", 1] if endless else ["--duration", "20ms"]
    if name == "sync":
        return [*words, *duration]
    if name == "cosim":
        return [name, example("heating.json"), *options, *duration]
    return [*LIFE, "--generations", ENDLESS if endless else 8, *words]


@contextlib.contextmanager
def suspended(line, last_file, **options):
    """A run that has come as far as to make this file."""
    with background(*command(line, endless=True), **options) as job:
        job.wait_for(Path(last_file).exists)
        job.process.send_signal(signal.SIGSTOP)
        os.waitpid(job.process.pid, os.WUNTRACED)
        yield job


def check_refused(cases, holder, **options):
    """Each case has the name that its refusal gives. They run together, as each waits a second."""
    build()
    before = contents(Path())
    with ThreadPoolExecutor(len(cases)) as pool:
        lines = pool.map(lambda line: refusal(*command(line), timeout=30, **options), cases)
        for (case, name), line in zip(cases.items(), lines, strict=True):
            assert line.startswith(f"halolife: {name} is in use by another run, {holder}"), case
    assert contents(Path()) == before


@pytest.mark.parametrize("option", WRITERS)
def test_a_file_is_held_from_the_start(option):
    Path("link.pbm").symlink_to("a.pbm")
    others = [*WRITERS, "--checkpoint own.pbm --input"]
    cases = {f"{other} a.pbm": "a.pbm" for other in others} | {"--output link.pbm": "link.pbm"}
    with suspended(f"{option} a.pbm --trace t", "t/asset-0-measure.csv") as first:
        if option in ("--checkpoint", "--output"):  # which aren't there yet
            cases |= dict.fromkeys(["--frames a.pbm", "sync --trace a.pbm/below"], "a.pbm")
        check_refused(cases, f"process {first.process.pid} on ")
    halolife(*command("--output a.pbm --trace t"))
    assert not list(Path().rglob(".*"))


def test_frames_a_trace_and_the_latest_stats_are_held():
    Path("f").mkdir()
    Path("f/frame-000000000003.png").symlink_to("../far.png")
    Path("link").symlink_to("f")
    # No two cases name one frame, or one could find it locked by the other.
    Path("link.png").symlink_to("f/frame-000000000005.png")
    Path("film").mkdir()
    Path("film", FRAME).symlink_to("../c.pbm")
    cases = {
        "--frames link": "link",
        "--frames film": f"film/{FRAME}",
        f"--output f/{FRAME}": f"f/{FRAME}",
        "--checkpoint link.png": "link.png",
        "--output far.png": "far.png",
        "--trace t": "t",
        "sync --trace t": "t",
        "cosim --trace t --output new.csv": "t",
        f"cosim --output t/{ASSET}": f"t/{ASSET}",
        "--stats t/halolife-cosim.json": "t/halolife-cosim.json",
        "--stats c.pbm.latest-stats.csv": "c.pbm.latest-stats.csv",
    }
    line = "--checkpoint c.pbm --stats s.csv --frames f --frames-every 1000000000 --trace t"
    with suspended(line, "f/frame-000000000000.png") as first:
        check_refused(cases, f"process {first.process.pid} on ")
        halolife(*command("--output f/frame-7.png --frames t --trace f --stats t/s.csv"))
    halolife(*command("--frames f --trace t"))
    assert not list(Path().glob("?/.*"))


def test_one_file_keeps_a_film_or_a_trace_out_of_its_directory():
    Path("d").mkdir()
    line = f"--output d/{FRAME} --checkpoint d/{ASSET} --stats c.pbm.latest-stats.csv"
    with suspended(line, "c.pbm.latest-stats.csv") as first:
        cases = {
            "--frames d": "d",
            "sync --trace d": "d",
            "--checkpoint c.pbm --stats s.csv": "c.pbm.latest-stats.csv",
        }
        check_refused(cases, f"process {first.process.pid} on ", ranks=2)
        halolife(*command("--output d/frame-000000000008.png"))
    halolife(*command("--frames d --trace d"))


def test_the_input_stays_as_a_resume_needs_it():
    halolife(*command("--output in.pbm"))
    Path("link.pbm").symlink_to("in.pbm")
    line = "--input in.pbm --checkpoint c.pbm --resume --stats s.csv --stats-every 1000"
    with suspended(line, "s.csv") as first:
        cases = {"--input in.pbm --output in.pbm": "in.pbm", "cosim --output link.pbm": "link.pbm"}
        for case, name in cases.items():  # together, one would meet the other's lock on that file
            check_refused({case: name}, "which needs it as its input to resume; ")
        halolife(*command("--input in.pbm --checkpoint other.pbm"))
        first.process.send_signal(signal.SIGUSR1)
        first.process.send_signal(signal.SIGCONT)
        first.finish(75)
    assert not list(Path().glob(".*"))


def test_without_a_checkpoint_a_run_holds_no_input_and_reads_any():
    halolife(*command("--output in.pbm --output out.pbm"))
    with suspended("--input in.pbm --output out.pbm --stats s.csv", "s.csv"):
        assert result(*command("--input out.pbm --output in.pbm"))["generation"] == 16


def test_cosim_is_refused_before_it_starts_an_fmu(tmp_path):
    folder = Folder(tmp_path)
    folder.write([probe("a", act="init-hang")])
    with suspended("--stats out.csv", "out.csv"):
        assert "out.csv is in use" in refusal(*folder.arguments(), env=folder.env, timeout=20)


def test_the_locks_reach_other_nodes_on_gpfs():
    with suspended("--stats s.csv", "s.csv", env=file_fault("other-node")):
        check_refused({"--stats s.csv": "s.csv"}, "process", env=file_fault("other-node"))


def test_without_locks_both_runs_go_ahead():
    with suspended("--output a.pbm --stats s.csv", "s.csv", env=file_fault("no-locks")):
        halolife(*command("--output a.pbm --stats s.csv"), env=file_fault("no-locks"))


@pytest.mark.parametrize(
    "line",
    [
        f"--frames f --checkpoint f/{FRAME}",
        f"--trace f/ --stats ./f/{ASSET}",
        f"cosim --trace new/ --output new/{ASSET}",
        "--checkpoint c.pbm --stats c.pbm.latest-stats.csv",
        "--checkpoint c.pbm --output link.pbm",
    ],
)
def test_a_run_does_not_take_its_own_files(line):
    Path("f").mkdir()
    Path("link.pbm").symlink_to("c.pbm")
    before = contents(Path())
    assert " both name " in refusal(*command(line))
    assert contents(Path()) == before


def test_a_trace_does_not_wait_for_the_reader_of_a_pipe():
    os.mkfifo("asset-0-measure.csv")
    assert "it is a pipe" in refusal(*command("--trace ."), timeout=20)


def test_an_output_may_be_named_twice_or_be_the_last_frame():
    Path("f").mkdir()
    last = "f/frame-000000000008.png"
    line = f"--frames f --frames-every 5 --output {last} --output ./{last}"
    halolife(*command(line))
    assert sorted(path.name[-5] for path in Path("f").iterdir()) == ["0", "5", "8"]
