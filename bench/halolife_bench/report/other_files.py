"""The tables in a directory that halolife didn't write: users' times, and any it ignores."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from halolife_bench import storage
from halolife_bench.content import Section, Table, counted
from halolife_bench.errors import BenchError, notify
from halolife_bench.figures import printable
from halolife_bench.report.traces import ENDING
from halolife_bench.scaling import exports
from halolife_bench.study import AnySweep
from halolife_bench.user_table import headings, reader

TABLES = {".csv", ".tsv"}
WORKBOOKS = {".xlsx", ".xls", ".ods", ".numbers"}
TEXT = ".txt"  # as Excel names a table with tabs; any other such file is passed over in silence
MOST_NOTICES = 10


class Found(NamedTuple):
    sweeps: list[AnySweep]
    ignored: dict[Path, str]  # each file's reason, which begins with its path


def load(root: Path, used: Collection[Path], study: str | None) -> Found:
    """Reads the tables that are not `used` already."""
    found, taken = Found([], {}), {path.resolve() for path in used}
    for path in _candidates(root):
        if path.resolve() not in taken:
            try:
                found.sweeps.extend(_read(root, path, study))
            except BenchError as error:
                found.ignored[path] = printable(str(error))
            except OSError as error:
                found.ignored[path] = printable(f"{path}: {error.strerror}")
    return found


def tell(ignored: dict[Path, str]) -> None:
    for reason in list(ignored.values())[:MOST_NOTICES]:
        notify(f"ignored {reason}")
    if more := len(list(ignored)[MOST_NOTICES:]):
        notify(f"ignored {counted(more, 'more file')}, which the page lists")


def _candidates(root: Path) -> Iterator[Path]:
    """Leaves out what halolife-bench writes beside its results, and traces."""
    for path in [*sorted(root.glob("[!.~]*")), *sorted(root.glob("[!.]*/[!.~]*"))]:
        suffix, folder = path.suffix.lower(), path.parent
        ours = (
            path.name.lower().endswith(ENDING)
            or (path.name.startswith("profile") and (folder / "profile.json").exists())
            or (folder.name.startswith("screen-") and path.name in ("cores.csv", "rounds.csv"))
            or (folder == root / exports.DIRECTORY and path.with_suffix(".tex").exists())
        )
        if ours or not path.is_file():
            continue
        if suffix in TABLES | WORKBOOKS or (suffix == TEXT and headings.has_times(path)):
            yield path


def _read(root: Path, path: Path, study: str | None) -> list[AnySweep]:
    if path.suffix.lower() in WORKBOOKS:
        raise BenchError(f"{path}: a workbook: save its sheet as CSV")
    if storage.is_table(path):
        if path.parent != root:
            raise BenchError(f"{path}: a sweep in a folder below: report on {path.parent}")
        if not (sweeps := storage.load_table(path)):
            raise BenchError(f"{path}: it has no runs yet")
        start = f"{sweeps[0].study.name}-"
        raise BenchError(f"{path}: a sweep's table needs a name like {start}NAME.csv")
    if path.parent != root:
        headings.find(path)
        raise BenchError(f"{path}: times in a folder below: move the file into {root}")
    return reader.read(path, study)


def sections(root: Path, ignored: dict[Path, str]) -> list[Section]:
    rows = [
        [str(path.relative_to(root)), reason.removeprefix(str(path)).lstrip(": ")]
        for path, reason in ignored.items()
    ]
    rows = [[name, f"line {why}" if why[:1].isdigit() else why] for name, why in rows]
    table = Table("Reasons", ["File", "Why"], rows, folded=False)
    introduction = "Nothing on this page is from these files."
    return [Section("Ignored files", introduction, tables=[table])] if rows else []
