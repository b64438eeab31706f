"""The tool of docs/internals/circuits.md."""

import re

import pytest

from harness import ROOT, build_target, execute


def search(*arguments, **options):
    return execute([build_target("tools/circuits/circuit-search"), *arguments], **options)


@pytest.mark.quick
def test_the_manuals_example():
    manual = (ROOT / "docs/internals/circuits.md").read_text()
    arguments, shown = re.search(r"\$ \S*circuit-search (.*)\n((?: .*\n)+)", manual).groups()
    assert search(*arguments.split()).stdout.split() == shown.split()


def test_what_it_prints_is_a_right_circuit_in_c(tmp_path):
    names = "A = 0, B = COLUMN_SIGNALS, C = 2 * B, D = 3 * B, G = PAIR_INPUTS"
    (tmp_path / "main.c").write_text(f"""#include "kernels/circuit/circuit.h"
        enum {{ {names} }};
        static const life_circuit circuit = {{ {search("B36/S23", "select").stdout} }};
        int main(void) {{
            const rule_table table = table_of_counts(0x48, 0xc);
            return !circuit_check(&circuit, &table, GATES_SELECT);
        }}""")
    sources = [tmp_path / "main.c", *ROOT.glob("kernels/**/table.c"), "kernels/circuit/circuit.c"]
    execute(["cc", "-I.", "-Iinclude", *sources, "-o", tmp_path / "main"], cwd=ROOT)
    execute([tmp_path / "main"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("Life", "give a rule and its gates"),
        ("B9/S two", "the rule 'B9/S'"),
        ("Life four", "there are no such gates"),
        ("Life two 0", "expected a number from 1"),
        ("Life two 1 x", "expected a number from 1"),
    ],
)
def test_wrong_arguments(arguments, message):
    assert message in search(*arguments.split(), code=2).stderr
