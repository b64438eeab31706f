"""Bad input gets one line and exit 2, before any computing, and changes no file."""

import re
import shlex

import pytest

from disturb import ENDLESS, contents
from harness import halolife, refusal, result

# A run that began to compute would never end.
SOUP = f"20 20 {ENDLESS}"

COMMAND_LINES = [
    ("0 5 5", "ROWS must be a whole number from 1"),
    ("5 5x 5", "COLS must be a whole number from 1 to 2147483647, not '5x'"),
    ("5 5 -1", "-1 is negative"),
    ("5 5 99999999999999999999", "GENERATIONS must be"),
    ("5 5", "all three"),
    ("5 5 5 5", "unexpected argument '5'"),
    ("run glider.rle", "goes after --input"),
    ("run --rows 5 --cols 5", "--generations is required"),
    ("run --rows 5 --generations 5", "give --rows and --cols"),
    ("run --rows -5 --cols 5 --generations 5", "--rows must be"),
    (f"{SOUP} --colour red", "unknown option '--colour'"),
    (f"{SOUP} --threads", "--threads needs a value"),
    (f"{SOUP} --threads 0", "--threads must be"),
    (f"{SOUP} --seed -1", "--seed must be"),
    (f"{SOUP} --density 50", "--density must be a number from 0 to 1"),
    (f"{SOUP} --density nan", "--density must be"),
    (f"{SOUP} --halo-depth 0", "--halo-depth must be"),
    (f"{SOUP} --max-delay 0", "--max-delay must be"),
    (f"{SOUP} --output ''", "--output needs a path"),
    (f"{SOUP} --checkpoint --resume", "--checkpoint needs a path, not '--resume'"),
    (f"{SOUP} --stats -", "--stats needs a path"),
    (f"{SOUP} --output - --json", "both need standard output"),
    (f"{SOUP} --input glider.rle --seed 3", "--seed is for a random start"),
    (f"{SOUP} --input glider.rle --density 0.1", "--density is for a random start"),
    (f"{SOUP} --resume", "--resume needs --checkpoint"),
    (f"{SOUP} --checkpoint-every 5", "--checkpoint-every needs --checkpoint"),
    (f"{SOUP} --stats-every 5", "--stats-every needs --stats"),
    (f"{SOUP} --frames-every 5", "--frames-every needs --frames"),
    (f"{SOUP} --checkpoint c --checkpoint-every 0", "--checkpoint-every must be"),
    (f"{SOUP} --checkpoint c --checkpoint-every 0s", "at least"),
    (f"{SOUP} --checkpoint c --checkpoint-every 5km", "a time with a unit"),
    (f"{SOUP} --checkpoint c --checkpoint-every 00:30:00", "a time with a unit"),
    (f"{SOUP} --ranks 4", "--ranks needs --dry-run"),
    (f"{SOUP} --dry-run --nodes 4", "--nodes needs --ranks"),
    (f"{SOUP} --dry-run --ranks 2 --nodes 4", "--nodes can't be more than --ranks"),
    (f"{SOUP} --dry-run --ranks 0", "--ranks must be"),
    (f"{SOUP} --dry-run --ranks 10000000 --threads 2", "at most 10000000 threads"),
    ("sync --realtime 0", "from 0.000000001 to 1000000000, not '0'"),
    (f"{SOUP} {'--output a.pbm ' * 65}", "at most 64 times"),
]

SITUATIONS = [
    (f"{SOUP} --rule B9", "B9"),
    (f"{SOUP} --boundary klein", "klein"),
    (f"{SOUP} --kernel sse", "unknown kernel 'sse'"),
    (f"{SOUP} --threads 1 --halo-depth 4 --max-delay 3", "the smallest that works is 4"),
    (f"{SOUP} --input absent.rle", "absent.rle: No such file"),
    (f"2 2 {ENDLESS} --input glider.rle", "fit"),
    (f"{SOUP} --input old.rle", "would pass the limit"),
    (f"{SOUP} --input oldest.rle", "would pass the limit"),
    (f"{SOUP} --input cut.pbm", "cut.pbm"),
    (f"2000000000 2000000000 {ENDLESS}", "memory"),
    ("--input glider.rle --generations 1000000000 --skip off", "sized by --generations for the"),
    ("--input glider.rle --generations 4000 --output -", "bound it with --rows and --cols"),
    (f"2000 20 {ENDLESS} --output -", "too large to print"),
    (f"{SOUP} --output out.gif", "out.gif"),
    (f"{SOUP} --output absent/out.pbm", "absent/out.pbm: No such file"),
    (f"{SOUP} --stats absent/s.csv", "absent/s.csv: No such file"),
    (f"{SOUP} --checkpoint absent/c", "absent/c: No such file"),
    (f"{SOUP} --checkpoint ..", "..: Is a directory"),
    (f"{SOUP} --frames glider.rle", "Not a directory"),
    (f"{SOUP} --trace glider.rle", "Not a directory"),
    (f"{SOUP} --frames new/film --trace /proc/trace", "as the trace directory"),
    (f"{SOUP} --frames new/{'n' * 300} --trace new/trace", "File name too long"),
    (
        f"{SOUP} --frames new/film --trace blocked --threads 2",
        "asset-1-measure.csv: Is a directory",
    ),
    (f"{SOUP} --trace blocked --threads 1", "asset-1-measure.csv: Is a directory"),
    (f"{SOUP} --checkpoint cut.pbm", "exists; add --resume"),
    (f"{SOUP} --checkpoint new.pbm --output ./new.pbm", "--checkpoint and --output both name"),
    (f"{SOUP} --checkpoint stats.csv --resume", "--checkpoint and --stats both name"),
    (f"{SOUP} --input glider.rle --stats link", "--input and --stats both name"),
    (f"{SOUP} --input link --checkpoint glider.rle --resume", "--input and --checkpoint"),
    (f"{SOUP} --input glider.rle --checkpoint c --output glider.rle", "--input and --output"),
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "glider.rle").write_text("bo$2bo$3o!\n")
    (tmp_path / "old.rle").write_text(f"#CXRLE Gen={10**18 - 1}\nbo$2bo$3o!\n")
    (tmp_path / "oldest.rle").write_text(f"#CXRLE Gen={2**63 - 1}\nbo$2bo$3o!\n")
    (tmp_path / "cut.pbm").write_text("P4\n20 20\nabc")
    (tmp_path / "link").symlink_to("glider.rle")
    (tmp_path / "trace").mkdir()
    for name in ("stats.csv", "out.rle", "trace/asset-0-measure.csv", "trace/asset-9-measure.csv"):
        (tmp_path / name).write_text("from an earlier run\n")
    (tmp_path / "blocked/asset-1-measure.csv").mkdir(parents=True)
    (tmp_path / "blocked/asset-0-measure.csv").write_text("from an earlier run\n")
    return tmp_path


def check_situation(folder, line, cause, **options):
    before = contents(folder)
    files = ["--stats", "stats.csv", "--output", "out.rle", "--trace", "trace"]
    assert cause in refusal("run", *files, *shlex.split(line), cwd=folder, **options)
    assert contents(folder) == before


@pytest.mark.parametrize(("line", "cause"), COMMAND_LINES, ids=lambda text: text[-40:])
def test_command_line(line, cause, tmp_path):
    assert cause in refusal(*shlex.split(line), cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("line", "cause"), SITUATIONS)
def test_situation(line, cause, folder):
    check_situation(folder, line, cause, variant="asan")


@pytest.mark.parametrize(("line", "cause"), SITUATIONS[2::3])
def test_all_ranks_leave_together(line, cause, folder):
    check_situation(folder, line, cause, ranks=3)


# A lack of memory is part of a plan. And only trying shows that root can't write in /proc.
FORESEEN = [case for case in SITUATIONS if not re.search("memory|sized by|/proc", " ".join(case))]


@pytest.mark.parametrize(("line", "cause"), FORESEEN)
def test_a_dry_run_refuses_the_same(line, cause, folder):
    check_situation(folder, f"{line} --dry-run", cause, variant="asan")


@pytest.mark.parametrize(("line", "cause"), FORESEEN[1::7])
def test_all_ranks_leave_a_dry_run_together(line, cause, folder):
    check_situation(folder, f"{line} --dry-run", cause, ranks=3)


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_refused_sync_keeps_the_old_trace(ranks, folder):
    before = contents(folder)
    assert "Is a directory" in refusal("sync", "--trace", "blocked", cwd=folder, ranks=ranks)
    assert contents(folder) == before


def test_a_size_has_the_unit_that_people_would_use():
    assert " needs 130 TB of memory on one node" in refusal(
        32000000, 32000000, 1, "--threads", 1, "--halo-depth", 1, "--kernel=portable", "--skip=off"
    )


@pytest.mark.parametrize("option", ["--stats=/dev/stdout", "--output=log.rle"])
def test_the_file_of_standard_output_is_not_replaced(option, tmp_path):
    log = tmp_path / "log.rle"
    log.write_text("the job so far\n")
    with log.open("a") as stream:
        done = halolife(20, 20, 5, option, stdout=stream, cwd=tmp_path, code=2)
    assert "standard output and" in done.stderr
    assert log.read_text() == "the job so far\n"


def test_a_kernel_of_another_cpu():
    lacking = "avx2" if "neon" in result("info")["kernels"] else "neon"
    assert f"can't run the {lacking} kernel" in refusal(20, 20, ENDLESS, "--kernel", lacking)


def test_help_comes_once():
    assert halolife("run", "--help", ranks=2).stdout.count("Usage: halolife run") == 1
