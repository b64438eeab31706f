"""Skipping changes no cell, takes no memory for empty space, and is never taken for dense speed."""

import json
import random
import re

import numpy as np
import pytest

import boards
import golly
import rules
import shapes
from devices import ON_DEVICE
from harness import ROOT, build, execute, halolife, mpirun_each, refusal, result, usable_kernels

GUN = ROOT / "examples/gosper-gun.rle"


def restless(*arguments, ranks, variant="release", env=None):
    """Strips change their form at random. Each of `ranks` is that rank's own options."""
    program = [
        build(variant) / "tests/life/backends/adaptive/halolife-restless",
        *arguments,
        "--json",
    ]
    return json.loads(execute(mpirun_each([*program, *own] for own in ranks), env=env).stdout)


def with_addresses(kilobytes, *arguments):
    command = [build() / "halolife", *arguments]
    return ["bash", "-c", f'ulimit -v {kilobytes}; exec "$@"', "bash", *command]


def check_seed(seed, variant, tmp_path):
    pick = random.Random(seed)
    rows, cols = pick.choice([30, 150, 260]), pick.choice([49, 100, 250, 1540])
    start, generations = shapes.scattered(pick, rows, cols), pick.randint(200, 400)
    torus, every = pick.random() < 0.6, pick.choice([1, 7, 50])
    rule = rules.any_kind(pick, torus) if pick.random() < 0.5 else "B3/S23"
    start ^= rules.table(rule)[0] and rules.table(rule)[-1]  # so that few cells are stored
    # Dense strips with unlike kernels exchange plain rows.
    kernels = pick.choice([["auto"], ["auto"], usable_kernels()[:-1]])
    run = restless(
        *("run", "--input", boards.write(tmp_path / "start.pbm", start)),
        *("--generations", generations, "--rule", rule, "--boundary", ["dead", "torus"][torus]),
        *("--halo-depth", pick.choice([1, 3, 4, 8, 16]), "--output", tmp_path / "end.pbm"),
        *("--stats", tmp_path / "stats.csv", "--stats-every", every),
        *("--balance", ["off", "on"][seed % 2], *["--verify"] * (seed % 5 == 0)),
        ranks=[
            ["--threads", pick.randint(1, 2), "--kernel", pick.choice(kernels)]
            for _ in range(pick.randint(2, 4))
        ],
        variant=variant,
        env={"SHUFFLE_SEED": str(seed)} | pick.choice([{}, {"TILED_STEPS": "6"}]),
    )
    stats = []
    for generation in range(generations + 1):
        start = boards.stepped(start, int(generation > 0), rule, torus)
        stats += [f"{generation},{start.sum()}"] * (generation % every == 0)
    assert np.array_equal(boards.read(tmp_path / "end.pbm"), start)
    assert (tmp_path / "stats.csv").read_text().split()[1:] == stats
    assert run["population"] == start.sum()


@pytest.mark.parametrize("seed", range(18))
def test_changes_of_form_and_moves_against_the_reference(seed, tmp_path):
    check_seed(seed, ["release", "asan", "tsan"][seed % 3], tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100, 500))
def test_many_more(seed, tmp_path):
    check_seed(seed, "tsan" if seed % 7 == 0 else "release", tmp_path)


def test_tiles_beside_a_device(tmp_path):
    start = shapes.scattered(random.Random(1), 200, 200)
    run = ["run", "--input", boards.write(tmp_path / "start.pbm", start), "--generations", 300]
    run += ["--boundary", "torus", "--balance", "off"]
    mixed = restless(*run, ranks=[ON_DEVICE, ["--threads", 2]])
    assert mixed["digest"] == result(*run, "--skip", "off")["digest"]


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_soup_settles_and_the_summary_says_so(ranks):
    soup = [1200, 1500, 20001, "--boundary", "torus", "--threads", 1]
    on, off = result(*soup, ranks=ranks), result(*soup, "--skip", "off", ranks=ranks)
    assert (on["digest"], on["population"]) == (off["digest"], off["population"])
    assert (on["skip"], off["skip"], off["computed_share"]) == (True, False, 1)
    assert 0.05 < on["computed_share"] < 0.5
    summary = halolife(*soup, ranks=ranks).stdout
    assert re.search(r"updates/s, counting those that were skipped\ncomputed +\d+\.\d+% ", summary)
    assert "updates/s\ncomputed    100% " in halolife(99, 99, 5, "--skip", "off").stdout


def test_off_computes_even_an_empty_board():
    empty = [500, 20000, 100, "--density", 0]
    assert result(*empty, "--skip", "off")["computed_share"] == 1
    assert result(*empty)["computed_share"] == 0
    assert result(1000, 1000, 32, "--rule", "B/S", "--threads", 1)["computed_share"] == 1
    assert "--skip" in refusal(*empty, "--skip", "sometimes")


@pytest.mark.quick("src/life/backends")
def test_a_strip_returns_to_the_wavefront_when_it_wakes(tmp_path):
    """Tiles would compute only where there is life, and the wavefront computes whole rows."""
    line = "".join(random.Random(1).choices("bo", k=5000))
    (tmp_path / "band.rle").write_text(f"x = 10000, y = 400, rule = B12/S1\n{line}!\n")
    run = ["run", "--input", tmp_path / "band.rle", "--rows", 400, "--cols", 10000, "--threads", 1]
    run += ["--generations", 1000, "--kernel", "portable"]  # each kernel has its own costs
    on, off = (result(*run, "--skip", skip) for skip in ("on", "off"))
    tiles_for_ever = restless(*run, ranks=[[]])
    assert on["digest"] == off["digest"]
    assert 1.1 * tiles_for_ever["computed_share"] < on["computed_share"] < 0.9


def test_checkpoints_and_frames_are_those_of_every_cell(tmp_path):
    def files(skip, *stops):
        (tmp_path / skip).mkdir()
        run = ["run", "--input", GUN, "--rows", 700, "--cols", 900, "--skip", skip, "--resume"]
        run += ["--checkpoint", "saved.pbm", "--frames", ".", "--frames-every", 333]
        for stop, ranks in stops:
            result(
                *run, "--generations", stop, "--stats", "s.csv", ranks=ranks, cwd=tmp_path / skip
            )
        return {path.name: path.read_bytes() for path in (tmp_path / skip).iterdir()}

    assert files("on", (401, None), (1000, 3)) == files("off", (1000, None))


@pytest.mark.parametrize("ranks", [None, 3])
def test_text_formats_spend_nothing_on_the_space_between_cells(tmp_path, ranks):
    """Row by row, this board would time out. The runs cross words and stretches of tiles."""
    body = "1500o3b200o9998000b3o$o1000000$9999705bo!\n"
    (tmp_path / "far.rle").write_text("x = 9999706, y = 1000002\n" + body)
    run = ["run", "--input", tmp_path / "far.rle", "--generations", 0, "--threads", 1]
    result(*run, "--output", tmp_path / "end.rle", ranks=ranks, env={"SLURM_MEM_PER_NODE": "2000"})
    assert (tmp_path / "end.rle").read_text().endswith(body)


def test_a_plane_that_would_just_fit_densely_has_tiles():
    run = ["run", "--input", GUN, "--generations", 30000, "--threads", 1]
    dense = result(*run, "--skip", "off", "--dry-run")["memory_per_node_bytes"]
    reply = result(*run, env={"SLURM_MEM_PER_NODE": str(int(dense / 2**20) + 1)})
    assert reply["computed_share"] < 0.01


def test_a_bounded_board_beyond_the_limit_is_told_of_it():
    run = ["run", "--input", GUN, "--rows", 10**8, "--cols", 10**8, "--generations", 1]
    assert "up to 10^15 cells for each thread" in refusal(*run, "--threads", 1)


@pytest.mark.parametrize(
    "board",
    [
        [50000, 50000, 10**6, "--checkpoint", "saved.pbm"],
        [10**6, 10**6, 10**6, "--checkpoint", "saved.rle", "--kernel", "portable"],
        [7, 1000, 100],
        [200, 64, 100, "--max-delay", 5],
        [100, 4 * 10**6, 100],
    ],
    ids=str,
)
def test_the_default_depth_lets_tiles_sleep(board, tmp_path):
    depth = result(*board, "--threads", 1, "--dry-run", cwd=tmp_path)["halo_depth"]
    assert depth == 32 if "--checkpoint" in board else depth % 2 == 0


@pytest.mark.parametrize(("threads", "ranks"), [(1, None), (2, 2)])
def test_a_stream_of_gliders_is_recalled(threads, ranks, tmp_path):
    """Counting the population keeps the memo out."""
    run = ["run", "--input", GUN, "--generations", 6001, "--threads", threads]
    recalled = result(*run, ranks=ranks)
    counted = result(*run, "--stats", tmp_path / "s.csv", "--stats-every", 7, ranks=ranks)
    assert recalled["digest"] == counted["digest"] == result(*run, "--skip", "off")["digest"]
    assert 0 < recalled["computed_share"] < counted["computed_share"] / 3


@pytest.mark.parametrize("kernel", ["auto", "reference"])
def test_a_checkpoint_costs_no_skipping(kernel, tmp_path):
    run = ["run", "--input", GUN, "--generations", 2000, "--kernel", kernel, "--threads", 1]
    run += ["--stats-every", 2, "--stats"]  # which keeps the memo out, whose hits vary
    plain = result(*run, tmp_path / "plain.csv")
    saved = ["--checkpoint", tmp_path / "saved.pbm", "--trace", tmp_path]
    saving = result(*run, tmp_path / "saving.csv", *saved)
    assert saving["computed_share"] == pytest.approx(plain["computed_share"], rel=0.05)
    rows = (tmp_path / "asset-0-measure.csv").read_text().splitlines()[1:]
    assert {int(row.split(",")[2]) % 2 for row in rows} == {0}


@pytest.mark.parametrize("size", [(12_000_000, 203), (40_000_000, 97), (203, 12_000_000)])
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23"])
def test_a_pattern_has_tiles_on_a_board_of_any_shape(size, rule):
    run = ["run", "--input", GUN, "--rows", size[0], "--cols", size[1], "--generations", 99]
    assert result(*run, "--rule", rule, "--threads", 1)["peak_memory_bytes"] < 40e6


@pytest.mark.parametrize("megabytes", [600, 1200, 3000])
def test_more_memory_never_costs_a_pattern_its_tiles(megabytes):
    run = ["run", "--input", GUN, "--rows", 326, "--cols", 20_000_000, "--generations", 99]
    reply = result(*run, "--threads", 1, ranks=2, env={"SLURM_MEM_PER_NODE": str(megabytes)})
    assert (reply["halo_depth"] >= 8, reply["peak_memory_bytes"] < 40e6) == (True, True)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_run_that_ulimit_lets_start_has_the_addresses_to_change_form(threads):
    run = [32000, 32000, 128, "--rule", "B/S012345678", "--threads", threads, "--json"]
    run += ["--halo-depth", 16]  # it takes up to six steps to choose tiles
    shares = []
    for megabytes in range(300, 900, 70):
        done = execute(with_addresses(megabytes * 1000, *run), code=None)
        if shares or done.returncode == 0:
            assert done.returncode == 0, done.stderr
            shares.append(json.loads(done.stdout)["computed_share"])
    assert shares[0] == 1 > shares[-1]


def test_a_wide_plane_has_the_digest_of_all_its_rows():
    run = ["run", "--input", GUN, "--rows", 300, "--cols", 70001, "--generations", 301]
    assert result(*run)["digest"] == result(*run, "--skip", "off")["digest"]


def test_a_pattern_that_outgrows_its_memory_ends_with_a_message(tmp_path):
    (tmp_path / "line.rle").write_text("x = 1, y = 1, rule = B1/S012345678\no!\n")
    run = ["run", "--input", tmp_path / "line.rle", "--generations", 100000, "--threads", 1]
    run += ["--output", tmp_path / "end.rle"]
    message = refusal(*run, code=1, env={"SLURM_MEM_PER_NODE": "48"})
    assert re.search(r"the live cells have outgrown the [\d.]+ MB of memory", message)
    assert not (tmp_path / "end.rle").exists()


def test_a_pattern_may_fill_a_bounded_board_whose_bits_just_fit():
    run = ["run", "--input", golly.PATTERNS / "Life/Breeders/spacefiller.rle", "--threads", 1]
    run += ["--rows", 17000, "--cols", 17000, "--generations", 17000, "--dry-run"]
    dense = result(*run, "--skip", "off")["memory_per_node_bytes"] - 12e6
    plan = halolife(*run, env={"SLURM_MEM_PER_NODE": str(int(dense / 2**20) + 2)}).stdout
    assert "fits here   yes" in plan
    assert "more as the pattern grows" not in plan


def test_a_board_with_no_memory_to_spare_stays_dense():
    board = [30000, 30000, 1, "--threads", 1]
    dense = result(*board, "--skip", "off", "--dry-run")["memory_per_node_bytes"] - 12e6
    summary = halolife(*board, env={"SLURM_MEM_PER_NODE": str(int(dense / 2**20) + 2)}).stdout
    assert "there was no room for tiles" in summary


def test_a_full_board_keeps_to_the_memory_bound_while_it_changes_form():
    side = 50000
    run = [side, side, 24, "--halo-depth", 2, "--balance", "off", "--rule", "B/S012345678"]
    reply = restless(*run, ranks=[["--threads", 2]], env={"TILED_STEPS": "1"})
    assert reply["computed_share"] < 0.95
    assert reply["peak_memory_bytes"] < 1.25 * side**2 / 8 + 16e6


def test_the_balance_follows_the_work_and_not_the_rows(tmp_path):
    """All rows have life, but only the top eighth keeps changing."""
    start = np.tile(shapes.board(8, 8, (shapes.BLOCK, 0, 0)), (1000, 500))
    start[:1000] = np.tile(shapes.board(20, 20, (shapes.PULSAR_SEED, 7, 8)), (50, 200))
    start[1000:1020] = False
    run = ["run", "--input", boards.write(tmp_path / "start.pbm", start), "--generations", 40000]
    reply = result(*run, "--threads", 1, ranks=2)
    assert reply["per_rank"][0]["rows"] < 1000
    assert reply["computed_share"] < 0.3
