"""The linter's cache spares only the sources that would pass again."""

import json
import shutil
import sys

import pytest

from harness import ROOT, execute
from sweeping import wrapper

DIVIDES = '#include "divisor.h"\nint share(int whole) { int by = DIVISOR; return whole / by; }\n'


@pytest.fixture
def project(tmp_path):
    """One source, and a clang-tidy that leaves a mark when it checks one."""
    (tmp_path / "build").mkdir()
    (tmp_path / "share.c").write_text(DIVIDES)
    (tmp_path / "divisor.h").write_text("#ifndef DIVISOR\n#define DIVISOR 2\n#endif\n")
    shutil.copy(ROOT / ".clang-tidy", tmp_path)
    real = shutil.which("clang-tidy")
    wrapper(tmp_path / "clang-tidy", f'[ "$1" = --version ] || : >ran\nexec {real} "$@"')
    return tmp_path


def lint(project, flags=""):
    """The exit code, and whether clang-tidy ran."""
    entry = {"directory": str(project / "build"), "file": "../share.c"}
    commands = [entry | {"command": f"cc {flags} -c ../share.c"}]
    (project / "build/compile_commands.json").write_text(json.dumps(commands))
    (project / "ran").unlink(missing_ok=True)
    words = [sys.executable, ROOT / "tools/tidy.py", "--build=build", "--cache=cache", "share.c"]
    done = execute(words, cwd=project, env={"PATH": f"{project}:/usr/bin:/bin"}, code=None)
    assert ("Division by zero" in done.stderr) == bool(done.returncode), done.stderr
    return done.returncode, (project / "ran").exists()


def test_a_source_is_checked_again_when_anything_that_decides_it_changes(project):
    assert [lint(project), lint(project)] == [(0, True), (0, False)]
    assert lint(project, "-DDIVISOR=0") == (1, True)
    with (project / ".clang-tidy").open("a") as settings:
        settings.write("# changed\n")
    assert lint(project) == (0, True)
    (project / "divisor.h").write_text("#define DIVISOR 0\n")
    assert [lint(project), lint(project)] == [(1, True), (1, True)]
