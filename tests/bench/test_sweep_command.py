"""sweep --command on this machine: a user's own program in place of halolife."""

import json
import shlex
import shutil
import signal
import sys
from pathlib import Path

import pytest

import report_data
from halolife_bench import capture, cli, storage
from halolife_bench.scaling import efficiency, proposal
from harness import ROOT, require
from own_program import PATTERN, compile_solver, outputs
from report_plots import drawn, line, plots
from sweeping import column, rows

TABLE = Path("out/strong-local.csv")
OWN = TABLE.with_suffix("")


@pytest.fixture
def bench(tmp_path, monkeypatch, capsys):
    """Runs halolife-bench in an empty directory, and returns all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SLURM_CONF", "/dev/null")
    handler = signal.getsignal(signal.SIGTERM)

    def bench(*words, code=0):
        done = cli.main(list(map(str, words)))
        printed = capsys.readouterr()
        assert done == code, printed.err
        return printed.out + printed.err

    yield bench
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture
def sweep(bench):
    def sweep(command, *words, study="strong", code=0):
        usual = ["--out", "out", "--repeats", 1] + ["--workers", 1] * ("--nodes" not in words)
        return bench("sweep", study, *usual, "--command", command, *words, code=code)

    return sweep


def script(name, text):
    Path(name).write_text(f"#!/bin/sh\n{text}\n")
    Path(name).chmod(0o755)
    return f"./{name}"


def planned(printed):
    """What follows the launcher in each command of a dry run."""
    lines = [line for line in printed.splitlines() if line.startswith("env ")]
    return [shlex.split(line.partition("OMP_NUM_THREADS=")[2])[1:] for line in lines]


@pytest.mark.parametrize("kind", ["openmpi", "mpich"])
def test_a_program_is_started_by_its_own_mpi_and_reported(kind, sweep, monkeypatch):
    require(shutil.which(f"mpicc.{kind}"), f"{kind} is not installed")
    compile_solver("solver", kind)
    monkeypatch.setenv("OMP_NUM_THREADS", "9")
    monkeypatch.setenv("PYTHONPATH", "mine")
    size = "$(touch x); 'a b'"
    sweep(
        "./solver {size} {workers}", *PATTERN, "--workers", "1,4", "--threads", 2, "--sizes", size
    )
    assert column(TABLE, "seconds") == ["0.008", "0.004"]  # the slowest rank's
    assert column(TABLE, "matches") == column(TABLE, "ranks") == ["1", "2"]
    assert f"ranks 2, threads 2, path mine: [{size}] [4]" in outputs(OWN)[1]
    assert not Path("x").exists()

    (found,) = storage.load(TABLE.parent)
    table = proposal.table(*efficiency.curves_of([found]))
    assert table.header[-2:] == ("Efficiency", "Core-hours")
    assert [row[3:5] for row in table.rows] == [["1.00", "100.0%"], ["2.00", "50.0%"]]
    assert "./solver {size} {workers}" in table.caption
    charts = plots([found, report_data.scaling("strong", {1: 3, 2: 2})])
    axes = drawn(charts["strong-speed-up"])
    assert line(axes, "measured on 1 node (solver)") == {1: 1, 4: 2}
    assert line(axes, "halolife, measured") == {1: 1, 2: 1.5}
    assert sum("split" in name for name in charts) == 1  # only Life tells where its time went


def test_without_a_pattern_the_wall_time_counts(sweep):
    sweep("sleep 0.2")
    (row,) = rows(TABLE)
    assert row["seconds"] == row["total_s"]
    assert float(row["seconds"]) >= 0.2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("echo residual 7", "no time found: nothing matches --time-pattern"),
        ("echo residual 7, solve took 1 s; echo no mesh >&2; exit 3", "exit 3: no mesh;"),
        ("echo residual 7; printf '****\\nno mesh\\n****\\n' >&2; exit 3", "exit 3: no mesh;"),
        ("echo residual 7; echo no mesh; exit 3", "last printed: no mesh;"),
    ],
)
def test_a_run_without_a_time_fails_and_keeps_its_output(sweep, text, cause):
    said = sweep(script("a", text), *PATTERN, code=1)
    (row,) = rows(TABLE)
    assert (row["status"], row["seconds"]) == ("failed", "")
    assert cause in row["error"]
    assert row["error"] in said
    assert "residual 7" in Path(row["error"].rpartition(" is in ")[2]).read_text()


def test_a_run_is_ended_at_its_timeout(sweep):
    assert "no result after 0.3 s; its output" in sweep("sleep 999", "--timeout", "300ms", code=1)


def test_the_time_may_be_anywhere_in_a_flood_on_standard_error(sweep):
    flood = f"head -c {2 * capture.KEPT_BYTES} /dev/zero >&2"
    sweep(script("a", f"{flood}; echo solve took 2.5 s >&2; {flood}; echo end"), *PATTERN)
    assert column(TABLE, "seconds") == ["2.5"]
    (kept,) = outputs(OWN)
    assert kept.startswith("end\n\n--- standard error ---")
    assert len(kept) < 2.1 * capture.KEPT_BYTES


def test_going_on_and_comparing(sweep, bench, monkeypatch):
    old = script("old", "echo ran >> log; echo solve took 2 s")
    new = script("new", "echo solve took 3 s")
    sweep(f"sh {old} log", *PATTERN)
    sweep(f"sh  '{old}' log", *PATTERN, "--command", new, "--repeats", 2)
    assert Path("log").read_text() == "ran\n" * 2
    assert column(TABLE, "program") == ["", "2", "", "2"]
    (point,) = json.loads(bench("compare", "out", "--json"))["points"]
    assert (point["ratio"], point["method"]) == (1.5, "paired")

    before = TABLE.read_bytes()
    assert "begun with --command 'sh ./old log', not" in sweep(f"sh {old} -v", *PATTERN, code=2)
    assert "begun with time pattern" in sweep(new, code=2)
    script("old", "echo solve took 1 s")
    assert "/old is " in sweep(f"sh {old} log", *PATTERN, code=2)
    Path("below").mkdir()
    shutil.copy(new, "below")
    monkeypatch.chdir("below")
    assert "begun with directory" in sweep(new, *PATTERN, "--out", "../out", code=2)
    assert (".." / TABLE).read_bytes() == before


def test_a_command_is_kept_out_of_lifes_table(sweep):
    TABLE.parent.mkdir()
    report_data.save(TABLE.parent, report_data.scaling("strong", {1: 1}))
    OWN.mkdir()
    settings = {"study": "strong", "launcher": "local", "repeats": 1, "boards": [], "builds": {}}
    (OWN / "settings.json").write_text(json.dumps(settings))
    assert "begun with halolife, not --command" in sweep("true", code=2)


def test_sizes_grow_in_a_weak_sweep(sweep):
    def sizes(*words):
        said = sweep("echo {size}", "--dry-run", "--workers", "1,2,8", *words, study="weak")
        return [words[-1] for words in planned(said)], "is rounded" in said

    assert sizes("--sizes", "1e3") == (["1000", "2000", "8000"], False)
    assert sizes("--sizes", 100, "--dimensions", 3) == (["100", "126", "200"], False)
    assert sizes("--sizes", 10, "--dimensions", 3) == (["10", "13", "20"], True)
    assert not Path("out").exists()


def test_variables_nodes_and_a_program_for_each_point(sweep):
    script("bt.1", "")
    words = ["--dry-run", "--workers", "1,2"]
    assert "./bt.2: no such program" in sweep("./bt.{ranks}", *words, code=2)
    script("bt.2", "")
    said = sweep("N={nodes} ./bt.{ranks}", *words)
    assert planned(said) == [["N=1", "./bt.1"], ["N=1", "./bt.2"]]
    assert "a guess of 60 s a run" in said
    said = sweep("./bt.1 {nodes}", *words, "--launcher", "slurm", "--cores-per-node", 1)
    assert "./bt.1 2\n" in said


@pytest.mark.parametrize(
    ("command", "words", "cause"),
    [
        ("true", ["--rows", 8], "--rows is for halolife, and can't go with --command"),
        ("true", ["--kernel", "opencl"], "--kernel is for halolife"),
        ("true", ["--halolife", sys.executable], "--halolife is for halolife"),
        ("true", ["512"], "'512': give the whole --command in one pair of quotes"),
        ("true", ["--launcher", "smpi"], "simulates halolife alone"),
        ("true", ["--sizes", 8], "--sizes needs {size}"),
        ("true {size}", [], "{size} needs --sizes"),
        ("true", ["--time-unit", "ms"], "--time-unit is for --time-pattern"),
        ("true {nodes}", ["--launcher", "slurm", "--workers", 2], "give --cores-per-node"),
        ("true {nodes}", ["--launcher", "slurm", "--sbatch=-N2"], "{nodes} can't go with"),
        ("true {size} true", ["--sizes", ":"], "a second program"),
        ("here", [], "not on PATH: write ./here"),
        ("$HOME/here", [], "no shell expands"),
    ],
)
def test_refusals(sweep, command, words, cause):
    script("here", "")
    (said,) = sweep(command, *words, "--dry-run", code=2).splitlines()
    assert cause in said


def test_threads_that_the_sweep_would_not_count_get_a_warning(sweep):
    assert "is counted as 1 core: give --threads" in sweep("OMP_NUM_THREADS=4 true", "--dry-run")
    assert "give --threads" not in sweep("OMP_NUM_THREADS={threads} true", "--dry-run")


def test_a_pattern_needs_a_command(bench):
    assert "is for --command" in bench("sweep", "weak", "--out", "out", *PATTERN, code=2)


def test_the_manual_explains_every_column():
    manual = (ROOT / "docs/reference/study-files.md").read_text()
    assert [name for name in storage.columns("weak", True) if f"`{name}`" not in manual] == []
