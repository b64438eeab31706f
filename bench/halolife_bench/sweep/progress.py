"""A sweep's progress: a bar on a terminal, and an occasional whole line in a log."""

import io
import sys
from typing import NoReturn

from tqdm import tqdm

from halolife_bench.errors import notify

LOG_SECONDS = 15
COUNTS = "{n} of {total} runs, {remaining} left{postfix}"


class _Log(io.StringIO):
    """Turns each update into a line, without the carriage returns that redraw a bar."""

    def write(self, text: str) -> int:
        if text.strip():
            notify(text.strip())
        return len(text)


def bar(name: str, done: int, total: int) -> "tqdm[NoReturn]":
    terminal = sys.stderr.isatty()
    return tqdm(
        desc=name,
        initial=done,
        total=total,
        file=sys.stderr if terminal else _Log(),
        bar_format=("{desc} |{bar:20}| " if terminal else "{desc}: ") + COUNTS,
        mininterval=0 if terminal else LOG_SECONDS,
        miniters=0,
        smoothing=0,  # runs differ in length, so the estimate uses the mean of all
        leave=False,
    )
