"""The three tables against NumPy, and against what `halolife run` does with a row."""

import io
import itertools
import random

import numpy as np
import pytest

import lifetimes
import rules
from harness import result, usable_kernels
from lifetimes import ensemble

TABLES = ("output", "summary", "stats")
TORUS = ["--boundary", "torus"]
SHIFT = rules.as_map(rules.CASES >> 8 & 1)  # all cells move down and to the right


def mean_and_error(values):
    values = np.array(values, float)
    mean = values.mean(axis=0) if len(values) else np.nan
    return mean, values.std(axis=0, ddof=1) / len(values) ** 0.5 if len(
        values
    ) > 1 else np.nan * mean


def check_numbers(text, columns, wanted):
    got = np.genfromtxt(io.StringIO(text), delimiter=",", skip_header=1, usecols=columns, ndmin=2)
    np.testing.assert_allclose(got, np.array(wanted, float), rtol=1e-9, atol=1e-12)


def check(
    directory, names, sizes, densities, seeds, generations, torus, every=1, more=(), **options
):
    """Returns the periods."""
    lists = [names, [f"{r}x{c}" for r, c in sizes], densities, seeds]
    words = zip(["--rules", "--sizes", "--densities", "--seeds"], lists, strict=True)
    arguments = [word for name, items in words for word in (name, ",".join(map(str, items)))]
    arguments += ["--generations", generations, "--stats-every", every, *TORUS * torus, *more]
    output, summary, stats = ensemble(directory, *arguments, tables=TABLES, **options)

    rows, means, samples, periods = [], [], [], set()
    for rule, size, density in itertools.product(names, sizes, densities):
        soups = [lifetimes.soup(*size, density, seed) for seed in seeds]
        fates = [lifetimes.follow(soup, generations, rule, torus) for soup in soups]
        ends = [counts[-1 if life is None else life] for life, _, counts in fates]
        for seed, (life, period, _), end in zip(seeds, fates, ends, strict=True):
            cells = [*size, "torus" if torus else "dead", density, seed, life, period, end]
            rows.append(",".join("" if cell is None else str(cell) for cell in cells))
        settled = np.array([fate[:2] for fate in fates if fate[1]]).reshape(-1, 2)
        periods |= {period for _, period, _ in fates}
        figures = [*mean_and_error(settled[:, 0]), *mean_and_error(settled[:, 1])]
        means.append([len(seeds), len(seeds) - len(settled), *figures, *mean_and_error(ends)])
        shares = np.array([counts[::every] for _, _, counts in fates]) / np.prod(size)
        samples += zip(itertools.count(0, every), *mean_and_error(shares))
    assert [line.split(",", 1)[1] for line in output.splitlines()[1:]] == rows
    check_numbers(summary, range(5, 13), means)
    check_numbers(stats, range(5, 8), samples)
    return periods


@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.quick), *range(1, 10)])
def test_any_ensemble_does_what_numpy_does(tmp_path, seed):
    pick, torus = random.Random(seed), seed % 3 > 0
    names = [rules.counted(pick, torus and pick.random() < 0.5) for _ in range(3)]
    names = [["B3/S23"], names, [rules.any_kind(pick, torus), *names[:1]]][seed % 3 - seed // 3 % 3]
    sizes = {(pick.randint(1, 7), pick.randint(1, 7)), (pick.randint(1, 3), pick.randint(30, 70))}
    seeds = [0, 2**64 - 1, *range(5, 12)]
    generations, every = pick.choice([17, 64, 100, 300]), pick.choice([1, 1, 2, 3, 16])
    kernel = ["--kernel", usable_kernels()[seed % len(usable_kernels())]]
    check(
        tmp_path, names, sizes, [0.3, 0.5], seeds, generations, torus, every, kernel, variant="asan"
    )


def test_gliders_that_circle_a_torus_count(tmp_path):
    periods = check(tmp_path, ["B3/S23"], [(7, 8)], [0.375], range(300), 400, True)
    assert {1, 2, 4 * 7 * 8} <= periods


@pytest.mark.parametrize("kernel", ["auto", "reference"])
@pytest.mark.parametrize("generations", [0, 1, 2, 142, 143, 144, 700])
def test_a_cycle_counts_only_if_it_closes_in_time(tmp_path, kernel, generations):
    sizes, densities, more = [(11, 13), (1, 2)], [0, 0.5, 1], ["--kernel", kernel]
    periods = check(tmp_path, [SHIFT], sizes, densities, range(5), generations, True, more=more)
    assert (143 in periods, 1 in periods) == (generations >= 143, generations >= 1)


@pytest.mark.parametrize("rule", ["B3/S23", "B0123478/S34678", "B03/S23"])
def test_boards_that_are_too_large_to_share_vectors(tmp_path, rule):
    check(tmp_path, [rule], [(24, 400)], [0.06], [1, 2], 400, True, every=3)


def test_the_row_of_a_large_board_can_be_replayed(tmp_path):
    board = ["--sizes", 300, *TORUS, "--generations", 30000]
    ensemble(tmp_path, *board, "--densities", 0.375, "--seeds", "1-2")
    for row in lifetimes.read(tmp_path / "output.csv"):
        soup = ["--seed", row["seed"], "--density", row["density"], "--boundary", row["boundary"]]
        life, period = int(row["lifetime"]), int(row["period"])
        runs = [result(300, 300, life + n, *soup) for n in (-1, period - 1, 0, period)]
        assert runs[0]["digest"] != runs[1]["digest"] and runs[2]["digest"] == runs[3]["digest"]
        assert result(300, 300, 30000, *soup, "--stop-when-settled")["period"] == period
        assert runs[2]["population"] == int(row["population"])


def test_every_kernel_gives_the_same_files(tmp_path):
    """There are more soups than slots, and the reference takes one at a time."""
    arguments = ["--rules", "Life,HighLife,B2-a/S12,B013/S01", "--sizes", "6,3x35", *TORUS]
    arguments += ["--seeds", "1-4", "--densities", "0.1-0.9:0.02", "--generations", 60]
    wanted = ensemble(tmp_path, *arguments, "--kernel", "reference", tables=TABLES)
    for kernel in usable_kernels()[:-1]:
        assert ensemble(tmp_path, *arguments, "--kernel", kernel, tables=TABLES) == wanted, kernel


def test_a_device_gives_the_same_files(tmp_path):
    arguments = ["--sizes", "9x12", *TORUS, "--seeds", "1-6", "--generations", 100]
    wanted = ensemble(tmp_path, *arguments, tables=TABLES)
    assert ensemble(tmp_path, *arguments, "--kernel", "opencl", tables=TABLES) == wanted


def test_all_life_like_rules(tmp_path):
    arguments = ["--rules", "life-like", "--sizes", "4x5", *TORUS, "--generations", 20]
    ensemble(tmp_path, *arguments)
    rows = [line.split(",") for line in (tmp_path / "output.csv").read_text().splitlines()[1:]]
    assert len({row[0] for row in rows}) == len(rows) == 2**18
    for rule, *_, life, period, population in random.Random(1).sample(rows, 150):
        wanted = lifetimes.follow(lifetimes.soup(4, 5, 0.5, 1), 20, rule, True)
        assert (life, period) == (("", "") if wanted[1] is None else tuple(map(str, wanted[:2])))
        assert int(population) == wanted[2][int(life or 20)]
