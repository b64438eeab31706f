"""Running a command that is measured. Its output goes to files, so any amount and kind will do."""

import contextlib
import mmap
import os
import resource
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from halolife_bench import program

Stream = bytes | mmap.mmap

KEPT_BYTES = 1_000_000  # of each end of a stream
BUSY_FIELDS = 1, 2, 3, 8  # of /proc/stat: user, nice, system and steal


@dataclass(frozen=True)
class Finished:
    code: int | None  # None if it was ended at its time limit
    seconds: float  # from its start to its exit
    output: Stream
    messages: Stream  # its standard error
    taken_cpus: float = 0  # of those that we may use, by other programs, on average

    def save(self, path: Path) -> None:
        parts = [_ends(self.output)]
        parts += [b"--- standard error ---\n" + _ends(self.messages)] if self.messages else []
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(b"\n".join(filter(None, parts)))


@contextlib.contextmanager
def run(
    words: list[str], env: program.Environment, timeout: float | None, scratch: Path
) -> Iterator[Finished]:
    """Runs the command to its end. Its output can be read within the block."""
    with tempfile.TemporaryFile(dir=scratch) as out, tempfile.TemporaryFile(dir=scratch) as err:
        others, began = _others_cpu_seconds(), time.perf_counter()
        with program.started(words, env, stdout=out, stderr=err) as process:
            # With a timeout, Popen.wait polls, and so would add up to 50 ms.
            waiter = threading.Thread(target=process.wait, daemon=True)
            waiter.start()
            waiter.join(timeout and min(timeout, threading.TIMEOUT_MAX))
            seconds, code = time.perf_counter() - began, process.returncode
        others = _others_cpu_seconds() - others
        with _mapped(out) as output, _mapped(err) as messages:
            yield Finished(code, seconds, output, messages, others / seconds)


def text(stream: Stream) -> str:
    """The stream as text, without its middle if it is very long."""
    return _ends(stream).decode(errors="replace")


def _others_cpu_seconds() -> float:
    """All work so far on the CPUs that we may use, less that of our finished children."""
    ours = {f"cpu{cpu}" for cpu in os.sched_getaffinity(0)}
    lines = map(str.split, Path("/proc/stat").read_text().splitlines())
    ticks = sum(int(line[field]) for line in lines if line[0] in ours for field in BUSY_FIELDS)
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return ticks / os.sysconf("SC_CLK_TCK") - children.ru_utime - children.ru_stime


def _mapped(file: IO[bytes]) -> contextlib.AbstractContextManager[Stream]:
    if not os.fstat(file.fileno()).st_size:
        return contextlib.nullcontext(b"")  # mmap refuses an empty file
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _ends(stream: Stream) -> bytes:
    if (middle := len(stream) - 2 * KEPT_BYTES) <= 0:
        return stream[:]
    gap = f"\n--- {middle:,} bytes left out ---\n".encode()
    return stream[:KEPT_BYTES] + gap + stream[-KEPT_BYTES:]
