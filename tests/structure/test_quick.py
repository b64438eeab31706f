"""`./dev test --quick` covers every folder of src and of tests."""

import re

import pytest

from criterion import NOT_QUICK
from harness import ROOT

pytestmark = pytest.mark.quick


def folders(pattern):
    return {path.parent.relative_to(ROOT).as_posix() for path in ROOT.glob(pattern)}


def covered():
    """The folder of each quick test, its mirror in src, and the folders that its marker names."""
    for path in ROOT.glob("tests/**/test_*"):
        if path.suffix == ".py":
            marks = re.findall(r"pytest\.mark\.quick\b(\([^)]*\))?", path.read_text())
        else:
            marks = [""] if path.suffix == ".c" and path.stem not in NOT_QUICK else []
        for mark in marks:
            folder = path.parent.relative_to(ROOT / "tests").as_posix()
            yield from (f"tests/{folder}", f"src/{folder}", *re.findall(r'"(.*?)"', mark))


@pytest.mark.parametrize("files", ["src/**/*.c", "tests/**/test_*.py", "tests/**/test_*.c"])
def test_every_folder_has_a_quick_test(files):
    assert folders(files)
    assert folders(files) - set(covered()) == set()
