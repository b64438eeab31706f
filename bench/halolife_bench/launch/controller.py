"""Commands that need Slurm's controller, which is often too busy to answer for a while."""

import re
import time
from collections.abc import Callable
from typing import TypeVar

from halolife_bench import program
from halolife_bench.errors import notify

T = TypeVar("T")

# In seconds. Ten minutes outlast a restart, or the change to a backup controller.
PAUSES = [1, 2, 4, 8, 15, *[30] * 19]

# From Slurm's table of errors.
BUSY = re.compile(
    "Socket timed out|Unable to contact slurm controller|Zero Bytes were transmitted"
    "|in standby mode|Communication connection failure|Message (send|receive) failure"
    "|Connection (refused|reset|timed out)|Transport endpoint is not connected"
    "|Resource temporarily unavailable|Protocol authentication error|[Rr]ate limit"
    "|Unexpected message received"
)


def is_busy(error: program.CommandError) -> bool:
    return bool(BUSY.search(str(error)))


def patiently(work: Callable[[], T], anyway: int = 0) -> T:
    """Repeats the work while the controller is busy, and `anyway` times for any other cause."""
    for repeats, pause in enumerate(PAUSES):
        try:
            return work()
        except program.CommandError as error:
            if repeats >= anyway and not is_busy(error):
                raise
            notify(f"no answer from Slurm; trying again in {pause} s ({error})")
            time.sleep(pause)
    return work()


def ask(*command: str) -> str:
    """The output of a command that does no harm when it is repeated."""
    try:
        return patiently(lambda: program.output(command), anyway=2)
    except program.CommandError as error:
        raise program.CommandError(f"{command[0]} failed: {error}") from None
