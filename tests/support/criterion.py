"""Makes each Criterion program, tests/**/test_*.c, a test of the release build and one of ASan."""

import re

import pytest

from harness import build, execute

NOT_QUICK = {"test_opencl"}  # PoCL takes a minute to compile its kernels


def run(program, variant, slow):
    wanted = {"SANITIZED": variant == "asan", "HALOLIFE_SLOW": slow}
    env = {name: "1" for name in wanted if wanted[name]}
    done = execute([build(variant) / "tests" / program, "--jobs=1"], env=env, timeout=600)
    assert re.search(r"Tested: ([1-9]\d*) \| Passing: \1 ", done.stderr), done.stderr


class Program(pytest.File):
    def collect(self):
        for variant in ("release", "asan"):
            item = Variant.from_parent(self, name=variant)
            # One after the other, the second finds OpenCL's kernels compiled.
            item.add_marker(pytest.mark.xdist_group(self.path.stem))
            if variant == "release" and self.path.stem not in NOT_QUICK:
                item.add_marker(pytest.mark.quick)
            yield item


class Variant(pytest.Item):
    def runtest(self):
        run(self.path.stem, self.name, self.config.getoption("slow"))
