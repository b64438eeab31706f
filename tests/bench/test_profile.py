"""halolife-bench profile and the marker regions, with the real likwid on mock registers."""

import csv
import json
import os
import re
import shlex
import shutil
import sys

import pytest
from PIL import Image

import likwid_mock
from disturb import contents
from halolife_bench.profile import counters, energy
from harness import ROOT, build, execute, halolife
from likwid_mock import on_mock
from private_slurm import slurm  # noqa: F401

REGIONS = ["interior", "edges", "halo_wait", "clock_wait", "io"]
BOARD = ["--rows", 1000, "--cols", 2000, "--generations", 40, "--halo-depth", 4]
UPDATES, SWEEPS = 1000 * 2000 * 40, 10

# The bandwidth is no part of most tests, and takes seconds.
QUICK_BENCH = "echo 'MByte/s: 20000'"


def offering(*groups):
    """A likwid-perfctr that lists only these groups, as each takes seconds."""
    real = shutil.which("likwid-perfctr")
    listing = f"{real} -a | grep -E '^ *({'|'.join(groups)})\\s'"
    return f'if [ "$1" = -a ]; then {listing}; else exec {real} "$@"; fi'


def command(out, *options):
    program = ["--halolife", build() / "halolife"]
    return [sys.executable, "-m", "halolife_bench", "profile", "--out", out, *program, *options]


def environment(tmp_path, **scripts):
    """Puts scripts before likwid's programs of those names."""
    (tmp_path / "bin").mkdir()
    for name, text in scripts.items():
        path = tmp_path / "bin" / f"likwid-{name}"
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
    return {"PYTHONPATH": str(ROOT / "bench"), "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}


def load(out):
    record = json.loads((out / "profile.json").read_text())
    with (out / "profile.csv").open() as file:
        rows = {row["region"]: row for row in csv.DictReader(file)}
    assert list(rows) == REGIONS
    assert float(rows["interior"]["seconds"]) == pytest.approx(record["run"]["seconds"]["interior"])
    assert float(rows["io"]["seconds"]) > 0
    with Image.open(out / "roofline.png") as image:
        image.verify()
    return record, rows


def assert_no_counters(out, done, cause):
    record, rows = load(out)
    assert "no hardware counters" in done.stderr
    assert cause in done.stderr
    assert not record["counters"]
    assert {cell for row in rows.values() for cell in list(row.values())[3:]} == {""}
    assert record["roofline"]["intensity_from"] == "model"
    assert record["roofline"]["updates_per_byte"] == 16
    assert sorted(path.name for path in out.iterdir()) == [
        "profile.csv",
        "profile.json",
        "roofline.pdf",
        "roofline.png",
        "roofline.svg",
    ]
    return record, rows


def test_markers_are_silent_outside_likwid():
    done = halolife(99, 99, 9, "--threads", 2, "--json")
    assert (done.stderr, len(done.stdout.splitlines())) == ("", 1)


def test_each_thread_is_measured_on_a_cpu_of_its_own(tmp_path):
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    tool = ["likwid-perfctr", "-C", cpus, "-g", "CPI", "-m", "-O"]
    run = [build() / "halolife", "run", *BOARD, "--output", "out.pbm"]
    done = on_mock(tmp_path, [*tool, *run], env={"LIKWID_IGNORE_CPUSET": "1"})
    tables = counters.parse(done.stdout)
    assert sorted(tables) == sorted(REGIONS)
    assert tables["interior"]["call count"] == dict.fromkeys(map(int, cpus.split(",")), SWEEPS)
    assert all(seconds > 0 for seconds in tables["interior"]["RDTSC Runtime [s]"].values())
    assert "1 rank x 2 threads," in done.stdout
    assert done.stderr == ""


def test_zeros_from_likwid_mpirun_are_not_published(tmp_path):
    out = tmp_path / "it's $a dir"
    mpirun = tmp_path / "my mpirun"
    mpirun.write_text(f'#!/bin/sh\necho "$@" >>{tmp_path}/launches\nexec mpirun "$@"\n')
    mpirun.chmod(0o755)
    env = environment(tmp_path, bench=QUICK_BENCH, perfctr=offering("L2", "CPI"))
    done = on_mock(tmp_path, command(out, *BOARD, "--ranks", 2, "--mpirun", mpirun), env=env)
    record, rows = assert_no_counters(out, done, "every counter read 0")
    assert int(rows["interior"]["calls"]) == 2 * SWEEPS
    groups = re.findall(r"likwid-mpirun .*? -g (\w+)", "\n".join(record["commands"]))
    assert groups == ["L2"]
    assert "-npernode 2" in (tmp_path / "launches").read_text(), "likwid took another mpirun"


def test_ranks_are_counted_in_a_slurm_job_of_one_task(slurm, tmp_path):  # noqa: F811
    scripts = environment(tmp_path, bench=QUICK_BENCH, perfctr=offering("L2"))
    mock = ["unshare", "--mount", "bash", "-ec", likwid_mock.SCRIPT, "bash"]
    words = ["env", f"PATH={scripts['PATH']}", *mock, *command("out", *BOARD, "--ranks", 2)]
    (tmp_path / "job").write_text(f"#!/bin/sh\n{shlex.join(map(str, words))}\n")
    options = ["--ntasks=1", "--cpus-per-task=2", "--output=log"]
    job = slurm.submit(*options, "job", cwd=tmp_path, env=scripts | likwid_mock.settings())
    assert slurm.wait(job)["JobState"] == "COMPLETED", (tmp_path / "log").read_text()
    record, rows = load(tmp_path / "out")
    assert rows["interior"]["calls"] == str(2 * SWEEPS), record["notes"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_refused_registers_are_a_note_and_no_hang(tmp_path, ranks):
    env = environment(tmp_path, bench=QUICK_BENCH, perfctr=offering("L2"))
    words = command("out", *BOARD, "--ranks", ranks)
    done = on_mock(tmp_path, words, cpuid=likwid_mock.SAPPHIRE_RAPIDS, env=env)
    assert_no_counters(tmp_path / "out", done, "No event in given event string can be configured")


def test_on_part_of_a_node_likwid_counts_the_cpu_that_we_name(tmp_path):
    cpu = max(os.sched_getaffinity(0))
    perfctr = f"({offering('CPI')}) | tee -a {tmp_path}/said"
    env = environment(tmp_path, bench=QUICK_BENCH, perfctr=perfctr)
    on_mock(tmp_path, ["taskset", "-c", cpu, *command("out", *BOARD)], env=env)
    said = (tmp_path / "said").read_text()
    assert "Taking given IDs as logical ID" not in said
    assert set(re.findall(r"HWThread (\d+)", said)) == {str(cpu)}


def test_counters_become_figures(tmp_path):
    """The real likwid-perfctr's output, with made-up counts put in on each of two threads."""
    made_up = {
        "RETIRED_INSTRUCTIONS,PMC.": 3000,
        "CPU_CLOCKS_UNHALTED,PMC.": 1200,
        r"Memory data volume .channels 0-3. .GBytes.": 0.001,
        r"Memory data volume .channels 4-7. .GBytes.": 0.002,
        r"L2 data volume .GBytes.": 0.01,
    }
    edits = "".join(f"s/^({name}),0,0,/\\1,{n},{n},/;" for name, n in made_up.items())
    perfctr = f"""{shutil.which("likwid-perfctr")} "$@" | sed -E '{edits}'"""
    env = environment(tmp_path, bench=QUICK_BENCH, perfctr=perfctr)
    done = on_mock(tmp_path, command("out", *BOARD, "--threads", 2), env=env)
    record, rows = load(tmp_path / "out")
    assert "no hardware counters" not in done.stderr
    assert float(rows["interior"]["instructions_per_cycle"]) == 2.5
    assert int(rows["io"]["calls"]) > 0  # which only the first thread makes
    assert float(rows["interior"]["memory_bytes_per_update"]) == pytest.approx(6e6 / UPDATES)
    assert float(rows["interior"]["l2_bytes_per_update"]) == pytest.approx(2e7 / UPDATES)
    assert rows["interior"]["l3_bytes_per_update"] == ""
    assert "no l3 traffic, as the counters of L3 read 0" in record["notes"]
    assert not any("-g CPI" in line for line in record["commands"])
    assert record["roofline"]["intensity_from"] == "counters"
    assert record["roofline"]["updates_per_byte"] == pytest.approx(UPDATES / (4 * 6e6))


@pytest.mark.parametrize("workers", ["--threads", "--ranks"])
def test_two_workers_share_the_joules_of_their_socket(tmp_path, workers):
    """The meter ticks in whole joules, so likwid's readings are known to be in the right unit."""
    # Few sweeps, since each marker waits for likwid's daemon, which is slow on a busy machine.
    board = ["--rows", 8000, "--cols", 16000, "--generations", 128]
    words = command("out", *board, workers, 2, "--group", "energy")
    env = environment(tmp_path, bench=QUICK_BENCH) | {"CC": "false"}
    done = on_mock(tmp_path, likwid_mock.metered(words, watts=1000), env=env)
    record, _ = load(tmp_path / "out")
    evolve = counters.parse((tmp_path / "out/profile-likwid.txt").read_text())["evolve"]
    first, second = (joules for _, joules in sorted(evolve["Energy PKG [J]"].items()))
    if len({energy.domain(cpu, "socket") for cpu in evolve["call count"]}) == 1:
        assert (second > 0) == (workers == "--ranks")  # each rank reads the one meter
        second = 0
    joules = first + second
    assert joules == int(joules) > 0
    with (tmp_path / "out/profile-energy.csv").open() as file:
        [row] = csv.DictReader(file)
    assert float(row["joules"]) == record["energy"]["joules"] == joules
    assert float(row["updates_per_joule"]) == pytest.approx(8000 * 16000 * 128 / joules)
    assert re.search(r"^energy +[\d,]+ J at .* cell updates per joule$", done.stdout, re.M)
    assert re.search(r"^Group ENERGY\n(.+\n)*Power PKG \[W\] +sum ", done.stdout, re.M)
    assert "ENERGY,Energy PKG [J],interior," in (tmp_path / "out/profile-metrics.csv").read_text()


def test_an_unknown_cpu_still_gets_times_and_a_roofline(tmp_path):
    done = on_mock(tmp_path, command("out", *BOARD), model=250, env=environment(tmp_path))
    record, _ = assert_no_counters(tmp_path / "out", done, "likwid has no event groups")
    assert 1e8 < record["roofline"]["bytes_per_second"] < 1e13
    assert record["roofline"]["kernel"] == record["run"]["kernel"]
    assert record["roofline"]["ceiling"] > 0
    assert "GB/s (likwid-bench)" in (tmp_path / "out/roofline.svg").read_text()


def test_a_known_cpu_without_registers(tmp_path):
    env = environment(tmp_path, bench="exit 1", perfctr=offering("MEM1", "MEM2"))
    done = on_mock(tmp_path, command("out", *BOARD), registers=False, env=env)
    assert_no_counters(tmp_path / "out", done, "likwid failed for MEM1, MEM2: exit 1: Cannot get")
    assert (tmp_path / "out/roofline.svg").read_text().count("Cannot get") == 1
    assert "no memory roof" in done.stderr


def without_likwid(tmp_path, *options, env=None):
    env = environment(tmp_path, bench=QUICK_BENCH, perfctr="exit 1") | (env or {})
    done = execute(command(tmp_path / "out", *BOARD, *options), env=env)
    return done, load(tmp_path / "out")[0]


def test_earlier_profiles_are_kept(tmp_path):
    out = tmp_path / "out"
    (out / "earlier-profile-1").mkdir(parents=True)
    old = ["profile.csv", "profile.json", "roofline.png", "roofline.svg", "profile-likwid.txt"]
    old += ["profile-metrics.csv", "profile-energy.csv"]
    others = ["strong-local.csv", "earlier-profile-1/profile.json"]
    for name in old + others:
        (out / name).write_text(name)

    before = contents(out)
    execute(command(out, "--kernel", "none"), env={"PYTHONPATH": str(ROOT / "bench")}, code=2)
    assert contents(out) == before

    done, _ = without_likwid(tmp_path, "--kernel", "reference")
    assert f"is now in {out / 'earlier-profile-2'}\n" in done.stderr
    assert [(out / "earlier-profile-2" / name).read_text() for name in old] == old
    assert [(out / name).read_text() for name in others] == others
    assert not (out / "profile-likwid.txt").exists()


def test_a_run_is_held_against_the_roof_of_its_circuit(tmp_path):
    """The compiler is a mock, whose program reports 17 billion operations a second."""
    compiler = tmp_path / "cc"
    compiler.write_text(
        "#!/bin/sh\nfor target; do :; done\n"
        "printf '#!/bin/sh\\necho 17e9' >$target; chmod +x $target\n"
    )
    compiler.chmod(0o755)
    options = ["--kernel", "portable", "--rule", "B3/S2-i34q", "--boundary", "torus"]
    done, record = without_likwid(tmp_path, *options, env={"CC": str(compiler)})
    operations = record["run"]["circuit"]["operations"]
    assert operations > 17  # more than Conway's
    assert record["roofline"]["ceiling"] == pytest.approx(17e9 * 128 / operations)
    assert f"portable ceiling at {operations:g} operations a vector, enough for" in done.stdout
    assert f"portable, {operations:g} operations" in (tmp_path / "out/roofline.svg").read_text()


@pytest.mark.parametrize(
    ("kernel", "env", "cause"),
    [("reference", {}, "none for the reference kernel"), ("portable", {"CC": "absent"}, "absent")],
)
def test_a_missing_logic_roof_is_a_note(tmp_path, kernel, env, cause):
    _, record = without_likwid(tmp_path, "--kernel", kernel, "--group", "ENERGY", env=env)
    empty = ',,,"no joules, as likwid-perfctr -a failed: exit 1: no message"'
    assert (tmp_path / "out/profile-energy.csv").read_text().splitlines()[1:] == [empty]
    assert record["roofline"]["ceiling"] is None
    assert any(note.startswith("no logic roof") and cause in note for note in record["notes"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--ranks", 9999], "a core each"), (["--quick", "--kernel", "none"], "kernel")],
)
def test_bad_options(tmp_path, options, cause):
    done = execute(command(tmp_path, *options), env={"PYTHONPATH": str(ROOT / "bench")}, code=2)
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) == 1
