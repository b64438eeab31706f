"""The tools of docs/internals/circuits.md."""

import itertools
import re
from types import SimpleNamespace

import pytest

from harness import ROOT, build, build_target, execute, result


def tool(name, variant="release"):
    return build_target(f"tools/circuits/{name}", variant)


@pytest.mark.parametrize("variant", ["release", "mpich"], ids=["gcc", "clang"])
def test_every_circuit_is_right_on_all_its_inputs(variant):
    native = [name for name in result("info")["kernels"] if name != "reference"]
    assert execute([tool("circuit-check", variant)]).stdout.splitlines() == [
        *(f"{name}: right for all 131072 rules" for name in [*native, "three-input gates"]),
        "Zen 5's order: right for B3/S23",
    ]


def test_the_check_notices_one_wrong_bit_in_a_table(tmp_path):
    (tmp_path / "kernels").mkdir()
    for name, right, wrong in [("three_input.h", "0x17", "0x16"), ("zen5.h", "0xb2", "0xb3")]:
        text = (ROOT / "kernels" / name).read_text()
        assert text.count(right) == 1
        (tmp_path / "kernels" / name).write_text(text.replace(right, wrong))
    sources = [ROOT / f"tools/circuits/{name}.c" for name in ("check", "plain_gates")]
    flags = ["-O1", f"-I{tmp_path}", f"-I{ROOT}", f"-I{ROOT}/include", "-o", tmp_path / "check"]
    execute(["cc", *flags, *sources, build() / "kernels/libkernels.a"])
    assert execute([tmp_path / "check"], code=1).stdout.splitlines()[-2:] == [
        f"{name}: wrong with birth 0x8, survival 0xc"
        for name in ("three-input gates", "Zen 5's order")
    ]


def evaluate(circuit, **inputs):
    """Runs the printed C, whose expressions are Python too."""
    names = {"GATE": lambda a, b, c, table: table >> (4 * a + 2 * b + c) & 1, **inputs}
    for name, expression in re.findall(r"vec (\w+) = (.*);", circuit):
        names[name] = eval(expression, {}, names)
    return [names[name] for name in re.findall(r"g\d+", circuit.splitlines()[-1])]


def blocks(birth, survival):
    """All states of four columns, each with the next state of its inner two cells."""
    for cells in itertools.product(itertools.product((0, 1), repeat=3), repeat=4):
        columns = [SimpleNamespace(lo=sum(c) % 2, hi=sum(c) // 2, cell=c[1]) for c in cells]
        counts = [(cells[x][1], sum(map(sum, cells[x - 1 : x + 2])) - cells[x][1]) for x in (1, 2)]
        yield columns, [int(n in (survival if alive else birth)) for alive, n in counts]


def test_the_search_finds_the_circuit_of_the_manual():
    manual = (ROOT / "docs/internals/circuits.md").read_text()
    arguments, shown = re.search(r"\$ \S*circuit-search (.*)\n((?: .*\n)+)", manual).groups()
    found = execute([tool("circuit-search"), *arguments.split()])
    assert (found.stderr + found.stdout).split() == shown.split()
    assert (found.stdout.count("GATE"), found.stdout.count("vec")) == (2 + 3, 4 + 4)
    for (a, b, c, d), wanted in blocks({3}, {2, 3}):
        cells = [
            evaluate(found.stdout, b=b, c=c, outer=o, cell=x.cell) for o, x in [(a, b), (d, c)]
        ]
        assert cells[0] + cells[1] == wanted


def test_the_search_for_a_pair_with_another_rule():
    found = execute([tool("circuit-search"), "--rule=B2/S", "--steps=100000", "12,4"]).stdout
    assert found.count("GATE") <= 12
    for columns, wanted in blocks({2}, set()):
        assert evaluate(found, **dict(zip("abcd", columns, strict=True))) == wanted


@pytest.mark.quick
def test_too_few_gates_give_no_circuit():
    search = execute([tool("circuit-search"), "--runs=2", "--steps=1000", "3,0"], code=1)
    assert search.stdout == ""
    assert re.fullmatch(r"(seed [12]: [1-9]\d* wrong bits\n){2}", search.stderr)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give the gates"),
        ("12", "and a comma at '12'"),
        ("40,40", "too many gates"),
        ("1,0", "a gate of its own"),
        ("--steps=0 12,0", "a number from 1"),
        ("--rule=B03/S23 12,0", "B0"),
    ],
)
def test_a_wrong_search_is_refused(arguments, message):
    assert message in execute([tool("circuit-search"), *arguments.split()], code=2).stderr
