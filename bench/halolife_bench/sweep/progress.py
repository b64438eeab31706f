"""How far a sweep is: a bar on a terminal, an occasional line in a log."""

import shutil
import sys
import time

from halolife_bench.errors import notify

BAR = 20
LOG_SECONDS = 15


class Progress:
    def __init__(self, name: str, done: int, total: int) -> None:
        self.name, self.first, self.total = name, done, total
        self.began = time.monotonic()
        self.logged = self.began - LOG_SECONDS

    def show(self, done: int, doing: str) -> None:
        now = time.monotonic()
        text = f"{done} of {self.total} runs"
        if done > self.first:
            left = round((now - self.began) / (done - self.first) * (self.total - done))
            text += f", {left // 60}:{left % 60:02} left"
        if sys.stderr.isatty():
            bar = "#" * (BAR * done // self.total)
            line = f"{self.name} [{bar:{BAR}}] {text}: {doing}"
            self._overwrite(line[: shutil.get_terminal_size().columns - 1])
        elif now - self.logged >= LOG_SECONDS:
            notify(f"{self.name}: {text}: {doing}")
            self.logged = now

    def clear(self) -> None:
        if sys.stderr.isatty():
            self._overwrite("")

    @staticmethod
    def _overwrite(line: str) -> None:
        print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
