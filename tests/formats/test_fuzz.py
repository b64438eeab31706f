"""Builds the libFuzzer targets and runs each briefly, from a fixed seed."""

import gzip
import re

import pytest

from harness import ROOT, build_target, execute

FUZZ = ROOT / "tests/formats/fuzz"


@pytest.mark.parametrize(("target", "runs"), [("fuzz_pattern", 15_000), ("fuzz_rule", 100_000)])
def test_fuzzer_finds_nothing(target, runs, tmp_path):
    program = build_target(f"tests/formats/fuzz/{target}", "asan")
    (tmp_path / "packed").write_bytes(gzip.compress(b"bo$2bo$3o!", mtime=0))
    options = ["-seed=1", f"-runs={runs}", f"-dict={FUZZ / 'words.dict'}"]
    report = execute([program, *options, tmp_path, FUZZ / "seeds"], cwd=tmp_path).stderr
    coverage = re.search(rf"^#{runs}\s+DONE\s+cov: (\d+)", report, re.M)
    assert int(coverage[1]) > 100, "the parsers were built without coverage"
