"""halolife-bench screen on this machine, with faults planted from outside."""

import ast
import contextlib
import os
import select
import signal
import sys

import numpy as np
import pytest

import boards
from halolife_bench import cli, machine
from halolife_bench.screen import node
from harness import ENVIRONMENT, halolife, in_mount_namespace, require, result
from screening import planted
from sweeping import PACKAGE, column

CPUS = sorted(os.sched_getaffinity(0))[:2]
HOST = os.uname().nodename.partition(".")[0]


@pytest.fixture
def screen(tmp_path, monkeypatch, capsys):
    """Screens two CPUs, and gives the exit code, the printed lines and the messages."""
    require(len(CPUS) == 2, "a screen compares two CPUs")
    monkeypatch.setattr(machine, "core_kinds", lambda: dict.fromkeys(CPUS, "a kind"))
    monkeypatch.setattr(machine, "node_cores", lambda: 2)
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("SLURM_JOB_NODELIST", raising=False)
    monkeypatch.setattr(node, "HANG_SECONDS", 60)  # a busy machine may hold one core up
    monkeypatch.setattr(node, "ALL_HANG_SECONDS", 60)
    handler = signal.getsignal(signal.SIGTERM)

    def run(*words, second="", both="took 1"):
        program = planted(tmp_path / "bin", {f"*:{CPUS[1]}": second}, both)
        code = cli.main(["screen", f"--out={tmp_path}", "--max-time=1ms", *program, *words])
        printed = capsys.readouterr()
        return code, printed.out.splitlines(), printed.err

    yield run
    signal.signal(signal.SIGTERM, handler)


def verdicts(directory, number=1):
    return column(directory / f"screen-{number}/cores.csv", "verdict")


@pytest.fixture
def soup(tmp_path):
    halolife(node.ROWS, node.COLS, 0, "--output", tmp_path / "soup.pbm")
    return boards.read(tmp_path / "soup.pbm")


def test_the_known_digest_is_that_of_the_rule(soup, tmp_path):
    """The rule is linear: 2^k generations are one in which neighbours are 2^k cells away."""

    def leap(board, distance):
        for axis in 0, 1:
            board = board ^ np.roll(board, distance, axis) ^ np.roll(board, -distance, axis)
        return board

    assert np.array_equal(leap(soup, 1), boards.stepped(soup, 1, node.RULE, torus=True))
    assert node.ROWS % 3 and node.COLS % 3  # or a wrong bit could die out
    for bit in range(node.GENERATIONS.bit_length()):
        soup = leap(soup, 1 << bit) if node.GENERATIONS >> bit & 1 else soup
    end = boards.write(tmp_path / "end.pbm", soup)
    assert result("run", "--input", end, "--generations", 0)["digest"] == node.DIGEST


@pytest.mark.also_mpich
def test_one_wrong_bit_in_a_real_run(screen, soup, tmp_path):
    soup[123, 456] ^= True
    start = boards.write(tmp_path / "flipped.pbm", soup)
    code, lines, _ = screen(second=f'exec $real "$@" --input {start}', both='exec $real "$@"')
    assert (code, lines[-1]) == (1, f"--exclude={HOST}")
    assert any(line.startswith(f"{HOST} cpu {CPUS[1]}: wrong: digest ") for line in lines)
    assert verdicts(tmp_path) == ["alone", "wrong"]
    assert float(column(tmp_path / "screen-1/rounds.csv", "round_12_s")[0]) > 0


def test_fine_then_slow_and_nothing_is_lost(screen, tmp_path):
    code, lines, _ = screen()
    assert (code, lines[-1]) == (0, "All fine: every digest is right, and no core is 10% slower.")
    code, lines, messages = screen(second="took 1.1")
    assert (code, lines[-1]) == (1, f"--exclude={HOST}")
    assert lines[1].startswith(f"{HOST} cpu {CPUS[1]}: slow: +10.0% time")
    assert str(tmp_path / "screen-2") in messages
    assert screen("--max-slowdown=25%", second="took 1.1")[0] == 0
    assert [verdicts(tmp_path, n) for n in (1, 2)] == [["fine", "fine"], ["fine", "slow"]]
    assert column(tmp_path / "screen-2/cores.csv", "slowdown") == ["-0.0909", "0.1"]


def test_noise_is_not_fine(screen, tmp_path):
    code, lines, _ = screen(second=f"rm {tmp_path}/odd && took 2; : >{tmp_path}/odd; took 0.5")
    assert code == 3
    assert lines[-2].startswith("The noise is too large to tell whether 2 cores are 10% slower")


def test_the_cores_run_at_once_and_repeat_within_a_round(screen, tmp_path):
    """The second core's first run ends only when the first core has started its second."""
    first = f"echo >>{tmp_path}/runs; took 1"
    second = f"until (($(wc -l <{tmp_path}/runs) > 1)); do sleep 0.01; done; took 1"
    (tmp_path / "runs").touch()
    with pytest.MonkeyPatch.context() as patch:

        def sleep(_, real=node.time.sleep):
            while len((tmp_path / "runs").read_text()) < 2:
                real(0.01)
            real(0.001)

        patch.setattr(node.time, "sleep", sleep)
        assert screen(second=second, both=first)[0] == 0


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("kill -SEGV $$", "crashed: exit 139"),
        ("echo =no memory >&2; exit 1", "crashed: exit 1: =no memory"),
        ("echo '{}'; exit", "crashed: exit 0: {}"),
        ("[[ -e $0.once ]] || { : >$0.once; took 1 0123456789abcdef; }", "wrong: digest 0123"),
    ],
)
def test_a_fault(fault, said, screen):
    code, lines, _ = screen(second=fault)
    assert code == 1
    assert lines[2].startswith(f"{HOST} cpu {CPUS[1]}: {said}")


def test_a_run_that_hangs_is_ended(screen, tmp_path, monkeypatch):
    monkeypatch.setattr(node, "HANG_SECONDS", 0.2)
    pid = tmp_path / "pid"
    first = f"until [[ -s {pid} ]]; do sleep 0.01; done; took 1"
    assert screen(second=f"echo $$ >{pid}; exec sleep 100", both=first)[0] == 1
    assert verdicts(tmp_path) == ["alone", "hung"]
    with contextlib.suppress(ProcessLookupError):
        assert select.select([os.pidfd_open(int(pid.read_text()))], [], [], 30)[0]


def test_a_screen_that_is_terminated_ends_its_runs(screen, tmp_path):
    pid = tmp_path / "pid"
    code, lines, _ = screen(second=f"echo $$ >{pid}; sleep 0.2; kill {os.getpid()}; exec sleep 100")
    assert (code, lines) == (130, [])
    with contextlib.suppress(ProcessLookupError):
        assert select.select([os.pidfd_open(int(pid.read_text()))], [], [], 30)[0]


@pytest.mark.parametrize("both", ["echo no libmpi.so >&2; exit 127", "took 1 0123456789abcdef"])
def test_a_broken_program_condemns_no_node(both, screen):
    code, lines, messages = screen(both=both)
    assert (code, lines) == (2, [])
    assert "suspect halolife itself" in messages


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--partition=compute"], "--partition is for --launcher slurm"),
        (["--nodelist=node1"], "--nodelist is for --launcher slurm"),
        (["--nodelist=a;b"], "is not a list of nodes"),
        (["--launcher=slurm", "--salloc=qos"], "is not an option"),
        (["--max-slowdown=0.1"], "is not a percentage"),
        (["--max-slowdown=0%"], "must be above 0%"),
        (["--max-time=60"], "is not a time with a unit"),
        (["--out=/proc"], "--out /proc: "),
    ],
)
def test_a_refusal(words, cause, screen):
    code, lines, messages = screen(*words)
    assert (code, lines) == (2, [])
    assert cause in messages


def test_a_prolog_screens_only_its_own_node(screen, tmp_path, monkeypatch):
    monkeypatch.setenv("SLURM_JOB_NODELIST", "node[1-4]")
    monkeypatch.setenv("SLURM_SCRIPT_CONTEXT", "prolog_slurmd")
    monkeypatch.setenv("SLURMD_NODENAME", "node3")
    assert screen(second="took 2")[1][-1] == "--exclude=node3"


def test_kinds_of_core_and_hyperthreads(tmp_path):
    """Two P cores of two threads each, an E core, and one of another model."""
    layout = [("0-1", 48, 1), ("0-1", 48, 1), ("2-3", 48, 1), ("2-3", 48, 1), ("4", 32, 1)]
    info = ""
    for cpu, (siblings, size, model) in enumerate([*layout, ("5", 32, 2)]):
        files = {"topology/thread_siblings_list": siblings, "cache/index0/size": f"{size}K"}
        for name, text in (
            files | {"cache/index0/type": "Data", "cache/index0/level": "1"}
        ).items():
            (path := tmp_path / f"cpu/cpu{cpu}/{name}").parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")
        info += f"processor\t: {cpu}\ncpu family\t: 6\nmodel\t\t: {model}\nmodel name\t: X\n\n"
    (tmp_path / "cpuinfo").write_text(info)
    script = 'mount --bind cpu /sys/devices/system/cpu; mount --bind cpuinfo /proc/cpuinfo; "$@"'
    code = "import os; os.sched_getaffinity = lambda _: range(6)\n"
    code += "from halolife_bench import machine; print(machine.core_kinds())"
    done = in_mount_namespace(script, [sys.executable, "-c", code], cwd=tmp_path, env=PACKAGE)
    p, e = "X (family 6, model 1) L1=49152", "X (family 6, model 1) L1=32768"
    assert ast.literal_eval(done.stdout) == {0: p, 2: p, 4: e, 5: e.replace("l 1", "l 2")}


def test_the_report_shows_the_last_screen(screen, tmp_path):
    screen(second="echo '<b>'; exit 1")
    assert cli.main(["report", str(tmp_path)]) == 0
    page = (tmp_path / "report.html").read_text()
    assert "exit 1: &lt;b&gt;" in page
    assert "Ignored files" not in page
    screen(second="took 1.25")
    assert cli.main(["report", str(tmp_path)]) == 0
    page = (tmp_path / "report.html").read_text()
    assert ("+25.0%" in page, "crashed" in page) == (True, False)
