"""The text of --command, and the time in what a program prints."""

import random
import shlex
from argparse import ArgumentTypeError

import pytest

from halolife_bench.apps import template, times
from halolife_bench.program import CommandError

pytestmark = pytest.mark.quick

VALUES = {"ranks": 2, "threads": 3, "workers": 6, "nodes": 1, "size": "a b"}


def filled(text, **values):
    return template.fill(template.split(template.parse(text)).command, VALUES | values)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("./a -n {size} --grid={ranks}x{threads}", ["./a", "-n", "a b", "--grid=2x3"]),
        ("./bt.{workers} 'on {nodes}'", ["./bt.6", "on 1"]),
        ("awk '{ print $1 } {n++} /a{3}/'", ["awk", "{ print $1 } {n++} /a{3}/"]),
        ("sh -c 'a ${HOME} ${ranks} < in'", ["sh", "-c", "a ${HOME} ${ranks} < in"]),
        ("./a {{print}} {{ranks}} {}", ["./a", "{print}", "{ranks}", "{}"]),
        ("""./a '{"b":{"n":{ranks}}}'""", ["./a", '{"b":{"n":2}}']),
        ("A=1 B={ranks} ./a C=1 * #1 $HOME", ["./a", "C=1", "*", "#1", "$HOME"]),
        ("./a \\\n  -b '\\\n'", ["./a", "-b", "\\\n"]),
    ],
)
def test_placeholders_are_filled_in_and_other_braces_stay(text, words):
    assert filled(text) == words


def test_any_value_and_any_quoted_word_stay_one_word():
    rng = random.Random(1)
    pieces = [*" '\"\\$`;|&<>*#\n", "{ranks}", "$(id)", "é", "\\1"]
    for _ in range(300):
        size, word = ("".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(2))
        word = word.replace("{ranks}", "x")
        assert filled(f"./a -{{size}} {shlex.quote(word)}", size=size) == ["./a", f"-{size}", word]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("./a {rank}", r"nearest is {ranks}, and {{rank}} passes"),
        ("./a {SIZE}", "nearest is {size}"),
        ("./a 'b", "no closing quotation"),
        ("A=1", "names no program"),
        ("./a < in", "so < would be an argument"),
        ("./a 2>&1", "so >& would be"),
        ("/opt/bin/mpirun -np 2 ./a", "the sweep adds them"),
        ("time -p mpirun -np 2 ./a", "leave out mpirun"),
        ("./a \x1b", "not printable"),
    ],
)
def test_a_mistaken_command(text, cause):
    with pytest.raises(ArgumentTypeError, match=cause):
        template.parse(text)


def test_the_programs_name():
    texts = ["A=1 '/my dir/a' --by srun", r"my\ dir/a", "", "a 'b"]
    assert list(map(template.program, texts)) == ["a", "a", "", ""]


def found(output, matches="max", unit="s", pattern=r"took (\S+)"):
    return times.find(times.pattern(pattern), [output, b""], matches, unit)[0]


@pytest.mark.parametrize(
    ("printed", "seconds"),
    [
        *[("12.5", 12.5), ("1.25D+01", 12.5), ("1.25e1,", 12.5), ("12,5", 12.5), ("12.5s.", 12.5)],
        *[("1,234.5", 1234.5), ("1.234.567,5", 1234567.5)],
        *[("125ms", 0.125), ("125µs", 125e-6), ("1m2.5s", 62.5), ("1:02.5", 62.5)],
        *[("1:00:02", 3602), ("1-00:00:02", 86402), ("\x1b[1m12.5\x1b[0m", 12.5)],
    ],
)
def test_times_as_programs_print_them(printed, seconds):
    assert found(b"\xff\0 took " + printed.encode() + b"\r\n") == pytest.approx(seconds)


def test_several_matches_and_units():
    output = b"took 2\ntook 5\ntook 0\ntook 1\n"
    assert [found(output, how) for how in times.MATCHES] == [5, 2, 1, 8]
    assert found(output, unit="min") == 300
    assert found(b"took 2s", unit="ms") == 2
    assert found(b"FLOPS:\n Total 9\nTime:\n Total 2\n", pattern=r"^Time:\s+Total (.*)$") == 2


@pytest.mark.parametrize(
    "printed", ["nan", "inf", "1e999", "-1", "0.00", "1,234", "1.2.3", "12%", "****"]
)
def test_what_is_no_time_is_named(printed):
    with pytest.raises(CommandError, match="--time-pattern found"):
        found(f"took {printed}\n".encode())


@pytest.mark.parametrize(
    ("rest", "seconds"),
    [
        *[(" ms", 0.002), (" [µs] 7", 2e-6), (" Minutes.", 120), (" min\n7", 120), (" h", 7200)],
        *[(" min 1.5 max 3", 2), (" h = 0.1", 2), (" ns/day", 2), (" meshes", 2), ("\nms", 2)],
    ],
)
def test_a_unit_after_the_group_counts(rest, seconds):
    assert found(f"took 2{rest}".encode()) == pytest.approx(seconds)


@pytest.mark.parametrize(
    ("printed", "pattern"),
    [
        *[("12.5", r"took.*(\d+\.\d+)"), ("12.5", r"took (\d+)"), ("1.5e-3", r"(\d+)$")],
        *[("1.5e-3", r"took ([\d.]+)"), ("1:02.5", r"took ([\d.]+)")],
    ],
)
def test_part_of_a_number_is_no_time(printed, pattern):
    with pytest.raises(CommandError, match="part of a longer number"):
        found(f"took {printed}\n".encode(), pattern=pattern)
    assert found(b"rank 3:12.5,7 s", pattern=r":([\d.]+)") == 12.5


@pytest.mark.parametrize("pattern", ["took", r"(a|b) (\S+)", "took (", ""])
def test_a_pattern_needs_one_group(pattern):
    with pytest.raises(ArgumentTypeError, match=r"one group|no regular expression"):
        times.pattern(pattern)
