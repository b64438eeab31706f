"""The man pages have the commands and options that --help has, and no others."""

import re
import sys

import pytest

from harness import ROOT, build, execute

pytestmark = pytest.mark.quick


def help_of(program, *words):
    bench = [sys.executable, "-m", "halolife_bench"]
    command = [build() / program] if program == "halolife" else bench
    env = {"PYTHONPATH": str(ROOT / "bench"), "COLUMNS": "200"}
    return execute([*command, *words, "--help"], env=env).stdout


def commands_in(text):
    return re.findall(r"^ {2,4}([a-z]+)  ", text, re.M)


def options_in(text):
    return set(re.findall(r"^ {2,6}(--[a-z-]+)", text, re.M))


def entries(program, section):
    """The text of the tags of the section's entries."""
    page = re.sub(r"\\f[BIR]|\\", "", (ROOT / f"docs/{program}.1").read_text())
    text = re.search(rf"^\.SH {section}\n(.*?)^\.SH", page, re.M | re.S)[1]
    return " ".join(re.findall(r"^\.TP\n(.*)", text, re.M))


def options_of(program, command):
    return set(re.findall(r"--[a-z-]+", entries(program, f"OPTIONS OF {command.upper()}")))


def test_halolife():
    commands = commands_in(help_of("halolife"))
    assert "run" in commands
    for command in commands:
        described = options_of("halolife", command) | {"--json"}  # which all commands share
        assert described == options_in(help_of("halolife", command))


def test_halolife_bench():
    program = "halolife-bench"
    commands, studies = commands_in(help_of(program)), commands_in(help_of(program, "sweep"))
    assert set(entries(program, "DESCRIPTION").split()) == set(commands)
    assert set(entries(program, "STUDIES").split()) == set(studies)
    for command in commands:
        lines = [[command, study] for study in studies] if command == "sweep" else [[command]]
        helps = "".join(help_of(program, *words) for words in lines)
        assert options_of(program, command) == options_in(helps)


@pytest.mark.parametrize("program", ["halolife", "halolife-bench"])
def test_a_page_renders_without_warnings(program):
    done = execute(["man", "--warnings=w", "--local-file", ROOT / f"docs/{program}.1"])
    assert (done.stderr, "SYNOPSIS" in done.stdout) == ("", True)
