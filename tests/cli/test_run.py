"""The run command: its forms, results and progress."""

import json
import os
import pty
import re
import select
import sys

import pytest

from disturb import CHAOS, ENDLESS, background, fault
from harness import build, execute, halolife, mpirun, require, result

pytestmark = pytest.mark.quick(
    "src/cli/run", "src/life/backends/dense", "src/base/mpi", "src/base/os", "src/base/text"
)

GLIDER = "x = 3, y = 3\nbo$2bo$3o!\n"


def test_short_and_long_forms_agree():
    forms = [
        [30, 70, 9],
        ["run", 30, 70, 9],
        ["run", "--seed=1", 30, "--density", 0.5, 70, 9],
        ["run", "--rows", 30, "--cols", 70, "--generations", 9],
    ]
    runs = [result(*form) for form in forms]
    assert {(run["rows"], run["cols"], run["generation"]) for run in runs} == {(30, 70, 9)}
    assert len({run["digest"] for run in runs}) == 1
    assert result(30, 70, 9, "--seed", 2)["digest"] != runs[0]["digest"]


@pytest.mark.parametrize(("density", "population"), [(0, 0), (1, 2100)])
def test_no_generations_give_the_start(density, population):
    run = result(30, 70, 0, "--density", density)
    assert (run["population"], run["cell_updates_per_second"]) == (population, 0)


def test_json_says_what_ran():
    engine = ["--threads", 2, "--kernel", "portable", "--halo-depth", 4, "--max-delay", 12]
    engine += ["--balance", "off"]
    run = result(300, 200, 50, *CHAOS, *engine, ranks=2, variant="asan")
    seconds, rate = run.pop("seconds"), run.pop("cell_updates_per_second")
    per_rank = [(rank["kernel"], rank["threads"], rank["rows"]) for rank in run.pop("per_rank")]
    assert per_rank == [("portable", 2, 150)] * 2
    assert all(run.pop(name) for name in ("peak_memory_bytes", "efficiency", "cpu_share"))
    alone = result(300, 200, 50, *CHAOS, "--threads", 1)
    assert run == {
        **{"rows": 300, "cols": 200, "generation": 50, "generations_advanced": 50},
        **{"seed": 1, "density": 0.5, "input": None},
        **{"version": halolife("--version").stdout.split()[1], "nodes": 1},
        **{"finished": True, "rule": "B34/S34", "boundary": "torus", "verified": None},
        **{"population": alone["population"], "digest": alone["digest"]},
        **{"ranks": 2, "threads": 2, "oversubscribed": len(os.sched_getaffinity(0)) < 4},
        **{"kernel": "portable", "halo_depth": 4, "max_delay": 12, "moves": 0, "rows_moved": 0},
        **{"devices": 0, "device_memory_bytes": None, "region": None},
        **{"skip": True, "computed_share": 1, "period": None},
        **{"circuit": {"operations": 17.5, "code": "portable"}},
    }
    assert rate == pytest.approx(300 * 200 * 50 / seconds["evolve"])
    assert seconds["wait"] == pytest.approx(seconds["halo_wait"] + seconds["clock_wait"])
    assert 0 < seconds["interior"] + seconds["edges"] + seconds["wait"] <= seconds["evolve"]
    assert 0 < seconds["start"] <= seconds["setup"]
    parts = ("setup", "evolve", "verify", "output", "digest")
    assert sum(seconds[part] for part in parts) <= seconds["total"]


@pytest.mark.parametrize(
    "options", ["--frames film", "--stop-when-settled", "--checkpoint c --checkpoint-every 1"]
)
def test_the_parts_of_the_seconds_add_up(options, tmp_path):
    """Each of the epochs is held up on its way to the workers, where no part's own timer runs."""
    command = [40, 40, 20, *CHAOS, "--threads", 2, *options.split()]
    seconds = result(*command, env=fault("epoch"), cwd=tmp_path)["seconds"]
    parts = ("setup", "evolve", "verify", "output", "digest", "settling")
    assert 0.9 * seconds["total"] < sum(seconds[part] for part in parts) <= seconds["total"]


def test_a_small_board_takes_only_the_threads_that_help():
    def threads(*board, variable=""):
        return result(*board, env={"OMP_NUM_THREADS": variable})["threads"]

    assert threads(20, 20, 1) == threads(12, 100_000, 1) == 1
    assert threads(20, 20, 1, variable="3") == threads(20, 20, 1, "--threads", 3) == 3
    assert threads(20000, 20000, 0, "--dry-run") == len(os.sched_getaffinity(0))


def test_summary_comes_once_and_agrees_with_the_json():
    done = halolife(100, 200, 20, "--seed", 7, "--threads", 1, ranks=3, variant="asan")
    run = result(100, 200, 20, "--seed", 7)
    lines = [line.split(maxsplit=1) for line in done.stdout.splitlines()]
    summary = dict(lines)
    assert len(summary) == len(lines)
    assert summary["board"] == "100 x 200, B3/S23, dead border"
    assert summary["start"] == "soup, seed 7, density 0.5"
    assert summary["engine"].startswith("3 ranks x 1 thread")
    assert (summary["population"], summary["digest"]) == (str(run["population"]), run["digest"])
    assert re.fullmatch(r"[\d.]+ ([a-z]+ )?cell updates/s", summary["rate"])
    assert re.fullmatch(r"[\d.]+ MB at its peak, in the rank that took most", summary["memory"])
    assert "halo wait" in summary["evolve"]
    assert done.stderr == ""


@pytest.mark.parametrize(
    ("seed", "density"), [(0, "1"), (2**63, "0.00001"), (2**64 - 1, "0.30000000000000004")]
)
def test_the_soup_is_told_exactly(seed, density):
    soup = [5, 5, 0, "--seed", seed, "--density", density]
    run = result(*soup)
    assert (run["seed"], run["density"]) == (seed, float(density))
    assert f"soup, seed {seed}, density {density}\n" in halolife(*soup).stdout


@pytest.mark.parametrize(
    ("name", "told"),
    [('größe "1"\\\n.rle',) * 2, (os.fsdecode(b"gr\xf6\xdfe.rle"), "gr\ufffd\ufffde.rle")],
)
def test_any_name_of_an_input_gives_valid_json(name, told, tmp_path):
    (tmp_path / name).write_text(GLIDER)
    with (tmp_path / "out").open("wb") as out:
        halolife("run", "--input", name, "--generations", 1, "--json", cwd=tmp_path, stdout=out)
    run = json.loads((tmp_path / "out").read_text(encoding="utf-8"))
    assert (run["input"], run["seed"], run["density"]) == (told, None, None)


def test_the_peak_is_that_of_the_largest_rank(tmp_path):
    timed = ["time", "--format=%M", "--append", "--output=peaks", build() / "halolife"]
    rank = [*timed, 20000, 40000, 1, "--json", "--balance", "off", "--threads"]
    done = execute([*mpirun(1), *rank, 1, ":", "-np", 1, *rank, 3], cwd=tmp_path)
    small, large = sorted(1024 * int(line) for line in (tmp_path / "peaks").read_text().split())
    assert large > 1.3 * small
    assert json.loads(done.stdout)["peak_memory_bytes"] == pytest.approx(large, rel=0.05)


def test_the_peak_is_not_that_of_a_large_parent():
    script = "import os, sys; held = b'x' * 300_000_000; os.execv(sys.argv[1], sys.argv[1:])"
    done = execute([sys.executable, "-c", script, build() / "halolife", 9, 9, 1, "--json"])
    assert 1e6 < json.loads(done.stdout)["peak_memory_bytes"] < 150e6


def test_generation_counts_the_inputs_own(tmp_path):
    (tmp_path / "in.rle").write_text("#CXRLE Gen=5000000000\n" + GLIDER)
    run = result("run", "--input", tmp_path / "in.rle", "--generations", 8)
    assert (run["generation"], run["generations_advanced"]) == (5000000008, 8)


def test_a_printed_board_has_standard_output_to_itself(tmp_path):
    (tmp_path / "in.rle").write_text("x = 3, y = 1\n3o!\n")
    done = halolife(3, 5, 1, "--input", "in.rle", "--output", "-", cwd=tmp_path, ranks=2)
    assert done.stdout == "..O..\n" * 3
    assert "population  3" in done.stderr


def test_every_output_is_written_and_a_file_can_advance_in_place(tmp_path):
    halolife(40, 50, 3, *CHAOS, "--output", "a.pbm", "--output", "b.rle", cwd=tmp_path)
    expected = result(40, 50, 7, *CHAOS)["digest"]
    for name in ("a.pbm", "b.rle"):
        halolife("run", "--input", name, "--generations", 4, "--output", name, cwd=tmp_path)
        run = result("run", "--input", name, "--generations", 0, cwd=tmp_path)
        assert (run["generation"], run["digest"]) == (7, expected)


def test_a_halo_depth_that_was_cut_down_is_told():
    done = halolife(12, 50, 3, "--halo-depth", 9, "--threads", 2, ranks=2)
    assert re.fullmatch(r"halolife: --halo-depth 9 is cut down to 3, .*\n", done.stderr)


def test_binding_that_crowds_the_threads_is_told_with_its_remedy():
    require(os.cpu_count() > 1, "one CPU can't be bound to a part of itself")
    cpu = min(os.sched_getaffinity(0))
    command = ["taskset", "-c", cpu, build() / "halolife", 20, 20, 1, "--threads"]
    assert re.fullmatch(r"halolife: warning: .*--bind-to none.*\n", execute([*command, 2]).stderr)
    assert execute([*command, 1]).stderr == ""


def test_a_terminal_gets_a_bar():
    ours, theirs = pty.openpty()
    with background(200, 200, ENDLESS, "--threads", 1, stderr=theirs):
        shown = b""
        while shown.count(b"left") < 2:
            assert select.select([ours], [], [], 60)[0]
            shown += os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    assert re.search(rb"\r.*\[\.{20}\] 0%, generation \d+ of 10{15}, [\d.]+ days left", shown)
    assert b"\n" not in shown


def test_a_log_gets_a_line():
    with background(200, 200, ENDLESS, "--threads", 1) as job:
        assert select.select([job.process.stderr], [], [], 60)[0]
        line = job.process.stderr.readline()
    assert re.fullmatch(r"halolife: 0%, generation \d+ of 10{15}, [\d.]+ days left\n", line)
