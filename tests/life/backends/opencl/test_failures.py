"""A device fails at one command after another. All ranks end, and no file has a wrong cell."""

import re

import pytest

from devices import ON_CPU, ON_DEVICE, job, pretend
from harness import build, execute, mpirun, result

BOARD = [48, 256, 12, "--halo-depth", 4, "--balance", "off"]
FILES = ["--checkpoint", "saved.pbm", "--checkpoint-every", 4, "--resume", "--stats", "s.csv"]
FILES += ["--frames", ".", "--frames-every", 6, "--output", "o.rle", "--output", "o.pbm"]
NEVER = 10**9
ONE_LINE = r"halolife: device 0 \(.*\) of rank \d on \S+ failed: cl\w+ gave CL_\w+.*\n"


def files_in(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def count_commands(done):
    return int(re.search(r"commands (\d+)", done.stderr)[1])


def check_failures(tmp_path, every, *options, resumed=False):
    def attempt(number):
        directory = tmp_path / str(number)
        directory.mkdir()
        if resumed:
            result(*BOARD[:2], 4, *FILES[:7], cwd=directory)
        env = pretend(failure=number, rank=1) | ({"PRETEND_LATE": "1"} if number // 8 % 2 else {})
        command = [*BOARD, *FILES, *options]
        return directory, job(command, ON_CPU, ON_DEVICE, env=env, cwd=directory, code=None)

    directory, done = attempt(NEVER)
    right, codes = files_in(directory), []
    for number in range(count_commands(done), 0, -every):
        directory, done = attempt(number)
        if "commands" in done.stderr:  # epochs follow the time, so this run needed fewer
            continue
        codes.append(done.returncode)
        assert re.fullmatch(f"(halolife: resuming.*\n)?{ONE_LINE}", done.stderr), number
        assert done.stdout == ""
        found = files_in(directory)
        assert right["s.csv"].startswith(found.pop("s.csv", b""))
        found.pop("saved.pbm", None)
        assert found.items() <= right.items(), number
        result(*BOARD, *FILES, cwd=directory)
        assert files_in(directory).items() >= right.items(), number
    assert codes == sorted(codes), "it is a refusal only before any work"
    assert codes[0] == 1


def test_in_a_run_with_files(tmp_path):
    check_failures(tmp_path, 8)


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--verify"]])
@pytest.mark.parametrize("resumed", [False, True])
def test_at_every_command(tmp_path, options, resumed):
    check_failures(tmp_path, 1, *options, resumed=resumed)


@pytest.mark.parametrize("options", [["--verify"], ["--output", "-"]], ids=["verify", "print"])
def test_a_failed_read_is_no_wrong_cell(options):
    command = [build() / "halolife", 8, 8, 1, *ON_DEVICE, *options]
    whole = execute(command, env=pretend(failure=NEVER))
    for number in range(count_commands(whole), 0, -1)[:8]:
        done = execute(command, env=pretend(failure=number), code=1)
        assert re.fullmatch(ONE_LINE, done.stderr)
        assert done.stdout in ("", whole.stdout)


def check_library(numbers):
    command = [*mpirun(2), build() / "tests/life/backends/opencl/library"]
    for number in numbers(count_commands(execute(command, env=pretend(failure=NEVER)))):
        first, second = execute(command, env=pretend(failure=number)).stdout.splitlines()
        assert first == second
        assert re.fullmatch(ONE_LINE, f"halolife: {first}\n"), number


def test_in_the_library_and_in_the_move_that_ends_a_call():
    check_library(lambda count: [3, count // 2, *range(count - 24, count, 2)])


@pytest.mark.slow
def test_in_the_library_at_every_command():
    check_library(lambda count: range(1, count + 1))
