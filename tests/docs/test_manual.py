"""The manual's quick recipes work as they stand."""

import os
import re
import shutil
import sys
import textwrap
from pathlib import Path

import pytest

from harness import ROOT, build, execute, halolife, mpirun, result

FENCED, INDENTED = r"^```\w*\n((?s:.*?))^```", r"(?<=\n\n)((?:    .*\n)+)"


def recipe(page, words):
    """The one block of code on a page that has these words."""
    found = re.findall(f"{FENCED}|{INDENTED}", (ROOT / "docs" / page).read_text(), re.M)
    (block,) = (text for text in map("".join, found) if words in text)
    return textwrap.dedent(block)


def shell(script):
    """Of a transcript, only the lines behind a prompt are run."""
    typed = "\n".join(re.findall(r"^\$ (.*)", script, re.M)) or script
    launcher = f'mpirun() {{ command {" ".join(mpirun(1)[:-2])} "$@"; }}'
    return execute(["bash", "-eo", "pipefail", "-c", f"PATH={build()}:$PATH\n{launcher}\n{typed}"])


@pytest.fixture(autouse=True)
def among_the_files_that_recipes_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples/acorn.rle", "pattern.rle")
    shutil.copy(ROOT / "examples/gosper-gun.rle", "gun.rle")
    shutil.copy(ROOT / "tests/fixtures/snapshot-v1.pbm", "board.pbm")


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("guides/running.md", "--input pattern.rle"),
        ("guides/running.md", "--dry-run --nodes"),
        ("reference/output.md", "--input board.pbm"),
        ("guides/running.md", "--stats-every 10"),
        ("guides/running.md", "--output middle.png"),
        ("reference/output.md", "--output soup.pbm"),
        ("reference/output.md", "--boundary torus"),
        ("reference/patterns.md", "--input gun.rle --rows"),
        ("reference/snapshots.md", "--input saved.pbm"),
        ("guides/running.md", "--stop-when-settled"),
        ("guides/ensembles.md", "--output soups.csv"),
        ("guides/ensembles.md", "--frames film"),
        ("guides/timeline.md", "--timeline run.json"),
    ],
)
def test_a_recipe(page, words):
    script = recipe(page, words)
    assert shell(script).stdout
    for name in re.findall(r"--(?:output|stats|frames|timeline) (\S+)", script):
        assert Path(name).exists() != ("--dry-run" in script)


@pytest.mark.parametrize(
    "board",
    [["run", "--input", "gun.rle", "--generations", 300, "--region", "-2,-2,45,25"], [1, 333, 300]],
    ids=["gun", "row"],
)
def test_a_film_of_frames_with_an_odd_side(board):
    def count(path, entries):
        command = ["ffprobe", "-v", "error", "-show_entries", f"stream={entries}", "-of", "csv"]
        return [int(number) for number in re.findall(r"\d+", execute([*command, path]).stdout)]

    halolife(*board, "--frames", "film", "--frames-every", 75)
    assert any(side % 2 for side in count("film/frame-000000000000.png", "width,height"))
    shell(re.search(r"^ffmpeg(?s:.*)", recipe("guides/running.md", "ffmpeg"), re.M)[0])
    assert count("film.mp4", "nb_frames") == [5]


def test_the_digest_in_python():
    digest = result(37, 75, 9, "--output", "saved.pbm")["digest"]
    program = recipe("reference/snapshots.md", "import struct")
    assert execute([sys.executable, "-c", program, "saved.pbm"]).stdout == f"{digest}\n"


def test_assets_in_python():
    env = {"PATH": f"{build()}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT / "python")}
    program = recipe("guides/python.md", "class Drone")
    assert "2000" in execute([*mpirun(2), sys.executable, "-c", program], env=env).stdout


def test_boards_in_python():
    env = {"PATH": f"{build()}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT / "python")}
    program = recipe("guides/python.md", "halolife.Board(")
    assert execute([sys.executable, "-c", program], env=env).stdout.startswith("100 121\n")
    assert result("run", "--input", "end.rle", "--generations", 0)["population"] == 121


def test_many_boards_in_python(library, capsys):
    exec(recipe("guides/python.md", "halolife.evolve("), {})
    assert capsys.readouterr().out.startswith("(10000, 64, 64) 20")
