"""halolife-bench profile and the marker regions, with the real likwid on mock registers.

Mock registers give true regions, calls and times, and counters that are all 0.
"""

import csv
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

from halolife_bench import machine
from halolife_bench.profile import counters, roofline
from harness import ROOT, build, execute, halolife, in_mount_namespace, require

REGIONS = ["interior", "edges", "halo_wait", "clock_wait", "io"]
BOARD = ["--rows", 1000, "--cols", 2000, "--generations", 40, "--halo-depth", 4]
UPDATES, SWEEPS = 1000 * 2000 * 40, 10

# Family 25, model 1 is a Zen 3, which likwid knows. /dev is covered, so no real register is near.
PRETEND = r"""
sed -e 's/^cpu family.*/cpu family\t: 25/' -e "s/^model\t.*/model\t\t: $MODEL/" \
    -e 's/^vendor_id.*/vendor_id\t: AuthenticAMD/' /proc/cpuinfo >cpuinfo
mount --bind cpuinfo /proc/cpuinfo
mkdir dev
mount -t tmpfs none dev
mkdir dev/shm
for name in null zero urandom; do touch dev/$name; mount --bind /dev/$name dev/$name; done
for cpu in $CPUS; do mkdir -p dev/cpu/$cpu; truncate -s 4G dev/cpu/$cpu/msr; done
mount --rbind dev /dev
HWLOC_COMPONENTS=-x86 LIKWID_FORCE=1 exec "$@"
"""

# The bandwidth is no part of most tests, and takes seconds.
QUICK_BENCH = "echo 'MByte/s: 20000'"


def on_mock(tmp_path, command, *, model=1, registers=True, env=None):
    require(shutil.which("likwid-perfctr"), "likwid isn't installed")
    require(os.uname().machine == "x86_64" and len(machine.cores()) > 1, "needs two x86 cores")
    require(os.geteuid() == 0, "likwid's access daemon needs root")
    cpus = " ".join(map(str, range(os.cpu_count()))) if registers else ""
    env = {"MODEL": str(model), "CPUS": cpus, **(env or {})}
    return in_mount_namespace(PRETEND, command, env=env, cwd=tmp_path)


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
        "roofline.png",
        "roofline.svg",
    ]
    return record, rows


def test_markers_are_silent_outside_likwid():
    done = halolife(99, 99, 9, "--threads", 2, "--json")
    assert (done.stderr, len(done.stdout.splitlines())) == ("", 1)


def test_each_thread_is_measured_on_a_cpu_of_its_own(tmp_path):
    cpus = ",".join(map(str, machine.cores()[:2]))
    tool = ["likwid-perfctr", "-M", 0, "-C", cpus, "-g", "CPI", "-m", "-O"]
    run = [build() / "halolife", "run", *BOARD, "--output", "out.pbm"]
    done = on_mock(tmp_path, [*tool, *run])
    tables = counters.parse(done.stdout)
    assert sorted(tables) == sorted(REGIONS)
    assert tables["interior"]["call count"] == [SWEEPS, SWEEPS]
    assert all(seconds > 0 for seconds in tables["interior"]["RDTSC Runtime [s]"])
    assert "1 rank x 2 threads," in done.stdout
    assert done.stderr == ""


def test_zeros_from_likwid_mpirun_are_not_published(tmp_path):
    out = tmp_path / "it's $a dir"
    real = shutil.which("likwid-perfctr")
    fewer_groups = f'if [ "$1" = -a ]; then {real} -a | grep -w L2; else exec {real} "$@"; fi'
    env = environment(tmp_path, bench=QUICK_BENCH, perfctr=fewer_groups)
    done = on_mock(tmp_path, command(out, *BOARD, "--ranks", 2), env=env)
    record, rows = assert_no_counters(out, done, "every counter read 0")
    assert int(rows["interior"]["calls"]) == 2 * SWEEPS
    groups = re.findall(r"likwid-mpirun .*? -g (\w+)", "\n".join(record["commands"]))
    assert groups == ["L2"]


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
    assert float(rows["interior"]["memory_bytes_per_update"]) == pytest.approx(6e6 / UPDATES)
    assert float(rows["interior"]["l2_bytes_per_update"]) == pytest.approx(2e7 / UPDATES)
    assert rows["interior"]["l3_bytes_per_update"] == ""
    assert record["roofline"]["intensity_from"] == "counters"
    assert record["roofline"]["updates_per_byte"] == pytest.approx(UPDATES / (4 * 6e6))


def test_an_unknown_cpu_still_gets_times_and_a_roofline(tmp_path):
    done = on_mock(tmp_path, command("out", *BOARD), model=250, env=environment(tmp_path))
    record, _ = assert_no_counters(tmp_path / "out", done, "likwid has no event groups")
    assert 1e8 < record["roofline"]["bytes_per_second"] < 1e13
    assert bool(record["roofline"]["ceiling"]) == ("avx512f" in Path("/proc/cpuinfo").read_text())
    assert "GB/s (likwid-bench)" in (tmp_path / "out/roofline.svg").read_text()


def test_a_known_cpu_without_registers(tmp_path):
    env = environment(tmp_path, bench="exit 1")
    done = on_mock(tmp_path, command("out", *BOARD), registers=False, env=env)
    assert_no_counters(tmp_path / "out", done, "likwid-perfctr -g MEM1 failed")
    assert "no memory roof" in done.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--ranks", 9999], "a core each"), (["--quick", "--kernel", "none"], "kernel")],
)
def test_bad_options(tmp_path, options, cause):
    done = execute(command(tmp_path, *options), env={"PYTHONPATH": str(ROOT / "bench")}, code=2)
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    "cpu", ["skylakeX", "ICX", "haswellEP", "zen2", "zen3", "arm8_n1", "power9"]
)
def test_the_chosen_groups_hold_what_we_read(cpu):
    directory = Path("/usr/share/likwid/perfgroups", cpu)
    require(directory.is_dir(), "likwid isn't installed")
    chosen = counters.choose_groups("".join(f"{f.stem:>8}\tText\n" for f in directory.iterdir()))
    assert "memory" in chosen
    for level, groups in chosen.items():
        for group in groups:
            text = (directory / f"{group}.txt").read_text()
            assert any(f"\n{name} " in text for name in counters.LEVELS[level][1])
            assert set(text.split()) & set(counters.INSTRUCTIONS)
            assert set(text.split()) & set(counters.CYCLES)


def test_half_of_the_memory_channels_give_no_figure():
    tables = {"MEM1": {"interior": {"Memory data volume (channels 0-3) [GBytes]": [1.0]}}}
    assert counters.summarise({"memory": ["MEM1", "MEM2"]}, tables)["interior"].traffic == {}


def test_the_model_counts_a_short_last_sweep():
    assert roofline.model_intensity(halo_depth=8, generations=10) == 20
