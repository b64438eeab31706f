"""Each notation against bgolly, and which cells B0 shows where."""

import functools
import re
from pathlib import Path
from random import Random

import numpy as np
import pytest
from PIL import Image

import boards
import golly
import patterns
import rules
from harness import halolife, refusal, result

STROBING, NEGATIVE = "B013468/S023", "B0123478/S01234678"  # B0 without S8, and with it


@pytest.fixture(autouse=True)
def in_own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rule_in(path):
    return re.search(r"rule = (\S+)", Path(path).read_text())[1]


def check_against_golly(rule, pick, grid=""):
    cells = {(x, y) for x in range(24) for y in range(20) if pick.random() < 0.5}
    runs = "$".join(patterns.drawing(cells, 20, 24, "b", "o"))
    start, first = Path("start.rle"), pick.randrange(4)
    start.write_text(
        f"#CXRLE Pos=-12,-10 Gen={first}\nx = 24, y = 20, rule = {rule}{grid}\n{runs}!"
    )
    generations = pick.randint(8, 21)
    result("run", "--input", start, "--generations", generations, "--output", "ours.rle")
    assert golly.cells("ours.rle") == golly.cells(start, generations)
    golly.save(start, "theirs.rle", first + 1)
    assert rule_in("ours.rle") == rule_in("theirs.rle")


NOTATIONS = [
    rules.lettered,
    *(functools.partial(rules.counted, ending=ending) for ending in ("", "H", "V")),
    *(functools.partial(rules.mapped, cells=cells) for cells in (5, 7, 9)),
]


@pytest.mark.parametrize(
    "seed", [*range(14), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(14, 280))]
)
def test_random_rules_give_gollys_cells_and_name(seed):
    pick = Random(seed)
    rule = NOTATIONS[seed % 7](pick, seed % 2 == 1)
    check_against_golly(rule, pick, pick.choice(["", "", ":T31,26"]))


@pytest.mark.parametrize("bit", range(4))
def test_each_letter_is_gollys(bit):
    """Any two letters of a count are told apart by one of these rules."""
    some = (
        "".join(letter for i, letter in enumerate(letters, 1) if i >> bit & 1)
        for letters in rules.LETTERS
    )
    half = "".join(f"{count}{letters}" for count, letters in enumerate(some) if letters)
    check_against_golly(f"B{half}/S{half}", Random(bit))


@pytest.mark.parametrize("rule", ["W110", rules.as_map(rules.table("B3/S23"))])
def test_files_keep_to_the_notation_that_was_given(rule):
    check_against_golly(rule, Random(0))


@pytest.mark.quick
@pytest.mark.parametrize(("rule", "ranks"), [(STROBING, 2), (NEGATIVE, None)])
def test_b0_on_a_torus_shows_true_cells_and_writes_gollys(rule, ranks):
    soup = ["run", "--rows", 21, "--cols", 70, "--density", 0.3, "--boundary", "torus"]
    result(*soup, "--generations", 0, "--output", "start.pbm")
    start = boards.read("start.pbm")
    files = [f"--output={name}" for name in ("a.pbm", "a.png", "a.rle", "a.cells", "-")]
    options = ["--rule", rule, "--generations", 7, "--stats", "s.csv", "--verify", *files]
    done = halolife(*soup, *options, ranks=ranks)

    steps = [boards.stepped(start, generation, rule, torus=True) for generation in range(11)]
    assert Path("s.csv").read_text().split()[1:] == [f"{g},{steps[g].sum()}" for g in range(8)]
    assert np.array_equal(boards.read("a.pbm"), steps[7])
    assert done.stdout.split() == patterns.drawing(boards.cells(steps[7]), 21, 70, alive="O")
    with Image.open("a.png") as image:
        assert np.array_equal(np.asarray(image)[::7, ::7], 255 * steps[7])
    plain = result("run", "--input", boards.write("b.pbm", steps[7]), "--generations", 0)
    assert f"population  {plain['population']}\ndigest      {plain['digest']}\n" in done.stderr
    assert golly.on_grid(golly.cells("a.rle", 3), 21, 70) == boards.cells(
        steps[10] ^ (rule == NEGATIVE)
    )

    for name in "a.pbm", "a.rle", "a.cells":
        result("run", "--input", name, "--generations", 3, "--output", "b.pbm")
        assert np.array_equal(boards.read("b.pbm"), steps[10]), name


def test_a_picture_lies_among_dead_cells_and_the_plane_on_its_background():
    small, torus = boards.soup(6, 10), ["--boundary", "torus", "--output", "end.pbm"]
    given = ["run", "--generations", 0, "--rule", NEGATIVE, *torus]
    result(*given, "--input", boards.write("small.pbm", small), "--rows", 100, "--cols", 200)
    assert np.array_equal(boards.read("end.pbm"), np.pad(small, [(47, 47), (95, 95)]))

    Path("glider.rle").write_text("x = 3, y = 3, rule = AntiLife\nbo$2bo$3o!\n")
    plane = result("run", "--input", "glider.rle", "--generations", 4, "--output", "plane.pbm")
    assert plane["population"] == boards.read("plane.pbm").sum() == 5
    result(*given, "--input", "plane.pbm")
    assert np.array_equal(boards.read("end.pbm"), ~boards.read("plane.pbm"))


@pytest.mark.parametrize("name", ["saved.pbm", "saved.rle"])
def test_b0_resumes_at_an_odd_generation_in_another_spelling(name):
    def outcome(*options):
        soup = ["run", "--rows", 40, "--cols", 50, "--boundary", "torus", "--stats", "s.csv"]
        return result(*soup, *options)["digest"], Path("s.csv").read_text()

    expected = outcome("--rule", STROBING, "--generations", 10)
    saving = ["--checkpoint", name, "--resume"]
    outcome("--rule", rules.as_map(rules.table(STROBING)), "--generations", 5, *saving)
    assert outcome("--rule", "023/013468", "--generations", 10, *saving) == expected


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("B0/S:T70,5\n!", 2),
        # Stored cells that come back after one generation, against the other background.
        ("B012345678/S:T70,5\n3o!", 2),
        ("B012345678/S\n3o!", 2),
        # True cells that stay, so the stored ones change each time.
        ("B0/S01234567:T70,4\n70o2$70o!", 1),
        # Each cell becomes the opposite of its left neighbour, and half of them are alive.
        ("MAP/wD/AA:T210,1\n35o35b35o35b35o!", 35),
        ("AntiLife\n2o$2o!", 1),
    ],
)
def test_b0_has_the_period_of_its_true_cells(text, period):
    Path("start.rle").write_text(f"x = 0, y = 0, rule = {text}\n")
    run = result("run", "--input", "start.rle", "--generations", 9999, "--stop-when-settled")
    assert run["period"] == period


def test_b0_with_a_dead_border_is_refused():
    Path("start.rle").write_text(f"x = 1, y = 1, rule = {NEGATIVE}:P9,9\no!\n")
    for start in [9, 9, 1, "--rule", STROBING], ["run", "--input=start.rle", "--generations=1"]:
        assert re.search("has B0, .* dead border .* torus", refusal(*start))
