"""The one error that users see, and notices that don't stop the work."""

import sys

ELSEWHERE = "use another --out or --label"  # the remedy when a sweep can't be continued
KEPT_IN = "; its output is in "  # follows the cause of a failed run


class BenchError(Exception):
    """A bad option or input. The command line prints it as one line and exits with 2."""


def notify(message: str) -> None:
    print("halolife-bench:", *message.splitlines(), file=sys.stderr, flush=True)
