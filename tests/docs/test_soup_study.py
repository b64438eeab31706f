"""The commands of the study of soups work, on fewer and smaller soups, and its fit is right."""

import re
import shlex
import sys

import numpy as np

from halolife_bench import cli
from harness import ROOT, build, execute, halolife

PAGE = "guides/soup-study.md"
SIZES = "8,12,16,24,32,48,64,96,128,256"


def recipe(page, words):
    blocks = re.findall(r"^```\w*\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)
    (block,) = (block for block in blocks if words in block)
    return block


def shell(script):
    execute(["bash", "-ec", f"PATH={build()}:$PATH\n{script}"])


def scaled(script, *pairs):
    for old, new in pairs:
        assert old in script
        script = script.replace(old, new)
    return script


def run_and_report(script):
    commands, report = script.split("halolife-bench ")
    shell(commands)
    assert cli.main(report.split()) == 0


def test_the_ash(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_and_report(scaled(recipe(PAGE, "mkdir ash"), ("1024", "128"), ("1-2000", "1-128")))
    page = (tmp_path / "ash/report.html").read_text()
    mean, error = map(float, re.search(r">(0\.0\d+) ± (0\.0\d+)<", page).groups())
    assert abs(mean - 0.02871) < 3 * error < 0.001


def test_the_recipe_in_the_guide_to_the_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = recipe("guides/report.md", "mkdir soups")
    run_and_report(scaled(script, ("0.1-0.7:0.2", "0.3"), ("1-500", "1-50")))
    assert (tmp_path / "soups/plots/life-by-size.png").exists()


def test_the_blocks_add_up_to_the_job(tmp_path, monkeypatch):
    def densities(path):
        return np.loadtxt(path, delimiter=",", skiprows=1, usecols=6)

    monkeypatch.chdir(tmp_path)
    small = (SIZES, "8,12"), ("30000", "400")
    shell(scaled(recipe(PAGE, "mkdir decay"), *small, ("=6000", "=20"), (" 2 3 4 5 6 7", "")))
    job = scaled(recipe(PAGE, "sbatch "), *small, ("48000", "40"), ("\\\n", ""))
    (tmp_path / "all").mkdir()
    halolife("ensemble", *shlex.split(job)[3:])
    blocks = [densities(path) for path in tmp_path.glob("decay/*")]
    np.testing.assert_allclose(np.mean(blocks, axis=0), densities("all/stats.csv"))


def test_the_fit_finds_a_known_exponent_and_its_error(tmp_path):
    (tmp_path / "decay").mkdir()
    exponents = np.array([1.44, 1.48, 1.52, 1.56])  # their mean's standard error is 0.026
    side, time = np.meshgrid([8, 16, 32, 64, 128], np.arange(0, 2000), indexing="ij")
    for block, z in enumerate(exponents):
        density = 0.03 + 0.1 * np.exp(-time / (14 * (side / 32) ** z))
        rows = np.stack([side] * 5 + [time, density], axis=-1).reshape(-1, 7)
        np.savetxt(tmp_path / f"decay/block-{block}.csv", rows, "%.12g", ",", header="titles")
    printed = execute([sys.executable, "-c", recipe(PAGE, "def decay_time")], cwd=tmp_path).stdout
    found = re.search(r"top 0.005, sides 16 to 64: z = (.*) ± (.*)", printed).groups()
    np.testing.assert_allclose(list(map(float, found)), [1.5, 0.026], atol=0.003)
    assert (tmp_path / "decay/tau.png").exists()
