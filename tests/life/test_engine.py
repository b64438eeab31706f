"""The board is the same however it is run, on real ranks and threads."""

import csv
import json
import random

import numpy as np
import pytest

import boards
import rules
from harness import build, execute, mpirun, refusal, result, usable_kernels

RULES = ["B3/S23", "B3/S23", "B36/S23", "B3678/S34678", "B35678/S5678", "B1357/S02468", "B2/S"]


def check(tmp_path, start, generations, *options, rule="B3/S23", torus=False, **how):
    end = tmp_path / "end.pbm"
    reply = result(
        *("run", "--input", boards.write(tmp_path / "start.pbm", start), "--output", end),
        *("--generations", generations, "--rule", rule),
        *("--boundary", "torus" if torus else "dead", *options),
        **how,
    )
    expected = boards.stepped(start, generations, rule, torus)
    assert np.array_equal(boards.read(end), expected)
    assert reply["population"] == expected.sum()
    return reply


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.also_mpich
def test_seeded_configurations(tmp_path, seed):
    pick = random.Random(seed)
    rows = pick.choice([1, 2, 3, 7, 20, 64, 131])
    cols = pick.choice([1, 63, 64, 65, 511, 512, 513, 1025, 16500])
    start = boards.soup(rows, cols)
    if seed % 4 == 0:  # life that has to spread into empty strips
        start[np.arange(rows) != pick.randrange(rows)] = False
    options = ["--threads", pick.randint(1, 4), "--kernel", pick.choice(usable_kernels())]
    if depth := pick.choice([0, 1, 2, 5, 200]):
        options += ["--halo-depth", depth, "--max-delay", depth * pick.choice([1, 3])]
    generations, torus = pick.randint(1, 150), pick.random() < 0.5
    check(
        *(tmp_path, start, generations, *options, "--verify"),
        rule=rules.any_kind(pick, torus) if seed % 2 else pick.choice(RULES),
        torus=torus,
        ranks=1 + seed % 5,
        variant="asan" if seed % 3 == 0 else "release",
    )


@pytest.mark.parametrize("ranks", [None, 2, 3])
@pytest.mark.also_mpich
def test_no_races(tmp_path, ranks):
    stats = ("--stats", tmp_path / "stats.csv", "--trace", tmp_path / "trace")
    options = ("--threads", 3, "--halo-depth", 3, "--max-delay", 6, *stats)
    check(tmp_path, boards.soup(61, 200), 200, *options, torus=True, ranks=ranks, variant="tsan")


@pytest.mark.also_mpich
def test_no_birth_leaks_past_a_dead_border(tmp_path):
    start = np.zeros((5, 5), bool)
    start[1:4, 0] = True
    for board in (start, start.T, start[:, ::-1], start.T[::-1]):
        assert check(tmp_path, board, 2, "--halo-depth", 2, "--threads", 2)["population"] == 0


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.also_mpich
def test_glider_crosses_every_seam_of_a_torus(tmp_path, ranks):
    start = np.zeros((12, 12), bool)
    start[0, 1] = start[1, 2] = start[2, 0] = start[2, 1] = start[2, 2] = True
    check(tmp_path, start, 4 * 12 + 6, "--threads", 1, torus=True, ranks=ranks)


@pytest.mark.also_mpich
def test_surplus_workers_and_a_halo_deeper_than_a_strip(tmp_path):
    options = ("--threads", 3, "--halo-depth", 50)
    assert check(tmp_path, boards.soup(3, 90), 9, *options, torus=True, ranks=4)["halo_depth"] == 1


@pytest.mark.also_mpich
def test_halos_past_the_eager_limit():
    run = (300, 200000, 120, "--boundary", "torus", "--halo-depth", 100, "--threads", 1, "--verify")
    reply = result(*run, ranks=3)
    assert reply["halo_depth"] == 100
    assert reply["digest"] == result(*run[:5])["digest"]


@pytest.mark.also_mpich
def test_ranks_with_different_threads():
    run = [build() / "halolife", 50, 300, 70, "--boundary", "torus", "--json", "--threads"]
    mixed = execute([*mpirun(1), *run, 3, ":", "-np", 2, *run, 1]).stdout
    assert result(*run[1:6])["digest"] in mixed


@pytest.mark.also_mpich
def test_fewer_threads_than_strips_are_refused():
    assert "OMP_THREAD_LIMIT" in refusal(50, 300, 70, "--threads", 3, env={"OMP_THREAD_LIMIT": "2"})


def test_more_than_two_to_the_32_cells_within_the_memory_bound():
    side = 66000
    command = ["time", "--format=%M", build() / "halolife", side, side, 33, "--threads", 2]
    done = execute([*command, "--verify", "--json"])
    reply = json.loads(done.stdout)
    assert reply["verified"]
    assert 0.1 < reply["population"] / side**2 < 0.2
    updates = reply["cell_updates_per_second"] * reply["seconds"]["evolve"]
    assert updates == pytest.approx(33 * side**2)
    assert int(done.stderr.split()[-1]) * 1024 <= 1.25 * side**2 / 8 + 64e6


@pytest.mark.parametrize(("rows", "cols", "threads"), [(400, 2_000_000, 8), (2_000_000, 520, 1)])
def test_odd_shapes_keep_to_the_memory_bound(rows, cols, threads):
    command = ["time", "--format=%M", build() / "halolife", rows, cols, 40, "--threads", threads]
    assert int(execute(command).stderr.split()[-1]) * 1024 <= 1.25 * rows * cols / 8 + 64e6


@pytest.mark.parametrize("density", [0, 0.03, 0.3, 0.5, 1])
@pytest.mark.also_mpich
def test_soup_depends_on_position_alone(tmp_path, density):
    paths = [tmp_path / name for name in ("large.pbm", "small.pbm", "other.pbm")]
    result(700, 1000, 0, "--density", density, "--output", paths[0], "--threads", 3, ranks=2)
    result(90, 131, 0, "--density", density, "--output", paths[1])
    result(700, 1000, 0, "--density", density, "--output", paths[2], "--seed", 2)
    large, small, other = map(boards.read, paths)
    assert np.array_equal(large[:90, :131], small)
    assert large.mean() == pytest.approx(density, abs=0.003)
    for shifted in (other, np.roll(large, 1, 0), np.roll(large, 1, 1), np.roll(large, 64, 1)):
        assert (large & shifted).mean() == pytest.approx(density**2, abs=0.003)


@pytest.mark.also_mpich
def test_a_seed_gives_the_same_soup_in_every_release():
    assert result(12800, 12800, 100)["digest"] == "75c25fc6a8de013a"


@pytest.mark.parametrize(("ranks", "max_delay"), [(None, 4), (3, 4), (3, 10)])
@pytest.mark.also_mpich
def test_strips_keep_within_the_max_delay(tmp_path, ranks, max_delay):
    """Only the first strip has work to do, so the far ones would run ahead if they could."""
    start = np.zeros((1200, 3000), bool)
    start[:100] = boards.soup(100, 3000)
    options = (
        "--threads",
        4,
        "--halo-depth",
        4,
        "--max-delay",
        max_delay,
        "--trace",
        tmp_path / "t",
    )
    assert check(tmp_path, start, 82, *options, ranks=ranks)["max_delay"] == max_delay

    strips = [
        list(csv.reader(path.read_text().splitlines())) for path in (tmp_path / "t").iterdir()
    ]
    assert len(strips) == 4 * (ranks or 1)
    for header, *rows in strips:
        assert header == ["real-time", " core-time", " asset-time"]
        assert [int(row[2]) for row in rows] == [*range(4, 82, 4), 82]
        assert all(0 <= int(core) - int(asset) <= max_delay for _, core, asset in rows)


@pytest.mark.also_mpich
def test_max_delay_and_halo_depth():
    assert result(200, 64, 5, "--max-delay", 3, "--skip", "off")["halo_depth"] == 3
    message = refusal(200, 64, 5, "--max-delay", 3, "--halo-depth", 8, "--threads", 1)
    assert "the smallest that works is 8" in message


def test_spare_rows_are_no_reason_for_a_narrower_kernel():
    assert result(20, 30_000_000, 1, "--threads", 1)["kernel"] == usable_kernels()[0]


@pytest.mark.also_mpich
def test_thread_stacks_count_against_the_address_space():
    command = ["prlimit", "--as=2000000000", "--stack=8388608", build() / "halolife", 1000, 1000, 1]
    assert "ulimit -v allows" in execute([*command, "--threads", 256], code=2).stderr
