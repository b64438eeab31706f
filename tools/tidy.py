"""Runs clang-tidy on those sources that it hasn't passed yet as they are now.

A pass is noted in the cache under all that decided it: the tool, its settings and the compile
command, with the checksum of every file that the source read. A failure is never noted.
"""

import argparse
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Command = dict[str, str]  # an entry of compile_commands.json


@functools.cache
def checksum(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest() if Path(path).exists() else ""


def portable(text: str) -> str:
    """The same in every checkout."""
    return text.replace(f"{Path.cwd()}/", "")


class Tidy:
    def __init__(self, build: Path, cache: Path, options: list[str], scratch: Path) -> None:
        self.build, self.cache, self.scratch = build.resolve(), cache, scratch
        self.began = time.time()
        self.words = ["clang-tidy", "--quiet", *options]
        # clang-tidy would check a source again for each program that compiles it.
        listed: list[Command] = json.loads((build / "compile_commands.json").read_bytes())
        self.commands = {(self.build / c["file"]).resolve(): c for c in reversed(listed)}
        (scratch / "compile_commands.json").write_text(json.dumps([*self.commands.values()]))
        version = subprocess.check_output(["clang-tidy", "--version"], text=True)
        self.settings = [version, checksum(".clang-tidy"), checksum(__file__), self.words]

    def findings(self, source: Path) -> str:
        # A source that the build lacks borrows its command from any other.
        command = self.commands.get(source.resolve()) or [*self.commands.values()]
        key = portable(json.dumps([self.settings, command, str(source), checksum(str(source))]))
        note = self.cache / hashlib.sha256(key.encode()).hexdigest()
        read: dict[str, str] = json.loads(note.read_bytes()) if note.exists() else {}
        if read and all(checksum(path) == known for path, known in read.items()):
            return ""

        rule = self.scratch / note.name
        words = [*self.words, f"-p={self.scratch}", f"--extra-arg=-Wp,-MD,{rule}", str(source)]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        if done.returncode:
            return f"{source}:\n{done.stdout}{done.stderr}"
        names = shlex.split(rule.read_text().replace("\\\n", ""))[1:]
        paths = [portable(str((self.build / name).resolve())) for name in names]
        if any(Path(path).stat().st_mtime > self.began for path in paths):
            return ""  # one was edited meanwhile, so its checksum may not be of what passed
        draft = note.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps({path: checksum(path) for path in paths}))
        draft.replace(note)
        return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("sources", type=Path, nargs="+")
    args, options = parser.parse_known_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    cpus = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(cpus) as pool:
        tidy = Tidy(args.build, args.cache, options, Path(scratch))
        found = "".join(pool.map(tidy.findings, args.sources))
    print(found, end="", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
