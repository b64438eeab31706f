"""The lists as users write them, the dry run, and what is refused."""

import pytest

import lifetimes
from harness import halolife, refusal, result


def column(directory, name, *arguments):
    lifetimes.ensemble(directory, "--generations", 0, *arguments)
    return [row[name] for row in lifetimes.read(directory / "output.csv")]


@pytest.mark.parametrize(
    ("option", "text", "name", "wanted"),
    [
        ("--seeds", "7, 1-3,1e3,10-16:3,0", "seed", "7 1 2 3 1000 10 13 16 0"),
        ("--densities", "0.1-0.4:0.1,1e-3,1,.75", "density", "0.1 0.2 0.3 0.4 0.001 1 0.75"),
        ("--densities", "0-1e-2:4e-3", "density", "0 0.004 0.008"),
        ("--rules", "HighLife,23/3,b2-a/s12", "rule", "B36/S23 B3/S23 B2-a/S12"),
        ("--sizes", "9,2-6:2,3x7,3X8", "cols", "9 2 4 6 7 8"),
    ],
)
def test_a_list(tmp_path, option, text, name, wanted):
    sizes = ["--sizes", 4] * (option != "--sizes")
    assert column(tmp_path, name, option, text, *sizes) == wanted.split()


def test_the_defaults_are_those_of_a_run(tmp_path):
    (text,) = lifetimes.ensemble(tmp_path, "--sizes", 90, "--generations", 7)
    assert text == (
        "rule,rows,cols,boundary,density,seed,lifetime,period,population\n"
        f"B3/S23,90,90,dead,0.5,1,,,{result(90, 90, 7)['population']}\n"
    )


def test_a_file_of_rules_as_editors_and_spreadsheets_save_it(tmp_path):
    path = tmp_path / "rules.txt"
    path.write_text('\ufeff# mine\r\nLife \r\n\r\n"B36/S23";B2/S,, # two\r\nDay & Night', "utf-8")
    wanted = ["B3/S23", "B36/S23", "B2/S", "B3678/S34678"]
    arguments = ["--sizes", 4, "--rules", f"@{path}"]
    assert column(tmp_path, "rule", *arguments) == wanted
    arguments = ["ensemble", *arguments, "--generations", 1]
    assert "both name" in refusal(*arguments, "--output", path)
    for text, encoding, cause in [
        ("Life\nB9/S\n", "utf-8", "rules.txt:2: "),
        ("Life\n", "utf-16", "UTF-16"),
        ("# none\n", "utf-8", "has no rule"),
    ]:
        path.write_text(text, encoding)
        assert cause in refusal(*arguments)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--sizes 0", "from 1 to 65535, not '0'"),
        ("--sizes 20,", "--sizes has an empty item"),
        ("--sizes 20 64", "no spaces"),
        ("--sizes 2x2-4x4", "neither ROWSxCOLS nor"),
        ("--sizes 20,20x20", "has 20x20 twice"),
        ("--sizes 2 --sizes 3", "give --sizes once"),
        ("--seeds 1", "--sizes is required"),
        ("--sizes 2 --seeds 9-1", "ends before it begins"),
        ("--sizes 2 --seeds -1", "not '-1'"),
        ("--sizes 2 --seeds 1-10,000", "write 10000"),
        ("--sizes 2 --seeds 1-10,5-20", "has 5 twice"),
        ("--sizes 2 --seeds 0-18446744073709551615", "limit of 1 trillion"),
        ("--sizes 2 --seeds 1-1e11:2", "limit of 10 million separate"),
        ("--sizes 2,3 --seeds 1-1e12", "make 2 trillion soups"),
        ("--sizes 2 --densities 0,375", "from 0 to 1, not '375'"),
        ("--sizes 2 --densities nan", "from 0 to 1"),
        ("--sizes 2 --densities 0.1-0.9", "needs a step"),
        ("--sizes 2 --rules B2-a/S12,B2-a/S21", "has B2-a/S12 twice"),
        ("--sizes 2 --rules life-like", "give --boundary torus"),
        ("--sizes 2 --rules Life,B0/S", "B0/S has B0"),
        ("--sizes 2 --rules rules.txt", "as @FILE"),
        ("--sizes 2 --seeds 1:10", "write FIRST-LAST"),
        ("--sizes 2 --output a.csv.gz", "pipe that to gzip"),
        ("--sizes 2 --rules @missing", "missing"),
        ("--sizes 2 --kernel avx3", "unknown kernel"),
        ("--sizes 2 --output - --json", "standard output"),
        ("--sizes 2 --output missing/a.csv", "can't write"),
        ("--sizes 2 --stats a.csv", "raise --stats-every"),
        ("--sizes 2 --seeds 1-1e12 --output a.csv", "TB on the disk of a.csv"),
        ("--sizes 65535 --seeds 1-1024 --threads 1024", "memory"),
    ],
)
def test_a_refusal(tmp_path, words, cause):
    assert cause in refusal("ensemble", *words.split(), "--generations", "1e9", cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_dry_run_writes_nothing(tmp_path):
    arguments = ["ensemble", "--rules", "life-like", "--boundary", "torus", "--sizes", "8,64"]
    arguments += ["--generations", 9, "--output", "a.csv", "--checkpoint", "saved", "--dry-run"]
    plan = result(*arguments, "--seeds", "1-8", cwd=tmp_path)
    assert (plan["soups"], plan["writes"], plan["fits"]) == (2**22, ["a.csv", "saved"], True)
    assert (
        "fits here   no: the results"
        in halolife(*arguments, "--seeds", "1-1e6", cwd=tmp_path).stdout
    )
    assert not list(tmp_path.iterdir())
