"""halolife-bench names the nearest to a mistyped word, and takes 1e6 for a number."""

import shlex
from argparse import ArgumentTypeError

import pytest

from halolife_bench import cli, values
from halolife_bench.launch import platforms
from halolife_bench.report import sources
from halolife_bench.scaling import efficiency


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("swep", "sweep"),
        ("--verison", "--version"),
        ("sweep strnog", "strong"),
        ("sweep strong --uot study", "--out"),
        ("sweep strong --out study --wrokers=4 -- --verify", "--workers"),
        ("sweep strong --out study -workers 4", "--workers"),
        ("sweep strong --out study --launcher slrum", "slurm"),
        ("compare a b --max-slow 5%", "--max-slowdown"),
        ("report --baselin 2 study", "--baseline"),
        ("profile --out study --thread 2", "--threads"),
    ],
)
def test_a_mistyped_word_gets_the_nearest(words, meant, capsys):
    assert cli.main(shlex.split(words)) == 2
    assert f"the nearest is {meant} (" in capsys.readouterr().err


def test_a_count_may_have_an_exponent():
    assert values.counts("1e6,2.5e3,1E2,1e+1,10e-1,2e0-4e0") == [1, 2, 3, 4, 10, 100, 2500, 10**6]
    assert values.counts("1e1,1e2,1e3,...,1e5") == [10, 100, 1000, 10**4, 10**5]
    assert values.size("1e3x2.5e3") == (1000, 2500)
    assert values.large_count("9.99999999999999999e17") == 10**18 - 1
    assert values.seeds("1.8446744073709551615e19") == [2**64 - 1]
    assert efficiency.parse_baseline("1e2nodes") == efficiency.parse_baseline("100nodes")
    assert sources.clock("1e3") == sources.clock("1000")
    assert len(platforms.load("nodes=1e2").hosts) == 100


@pytest.mark.parametrize("text", ["1.5e0", "1e-1", "1e10", "1e99", "1e999999999", "1.000", "1e"])
def test_what_is_no_count_is_refused_as_typed(text):
    with pytest.raises(ArgumentTypeError, match=f"'{text}' is not a whole number from 1 to"):
        values.counts(text)
