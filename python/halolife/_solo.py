"""Owns the library's halolife_solo, and lets one thread at a time use it."""

import ctypes
import itertools
import os
import threading
import weakref
from collections.abc import Callable
from typing import Any, cast

from halolife import _interrupt, _library

QUICK_UPDATES = 1 << 22  # so few take some milliseconds at most, and needn't hear Ctrl-C
LEAST_ROW_UPDATES = 512  # a narrower row takes no less time

_boards: weakref.WeakSet["Solo"] = weakref.WeakSet()


class Solo:
    """It never calls MPI, so the garbage collector may destroy it on any thread and at any time."""

    def __init__(self, maker: str, *arguments: Any) -> None:
        """Takes the function and its arguments. It starts an OpenMP team, so use `make`."""
        self._library = _library.load()
        self._address: int | None = _library.call(f"solo_{maker}", *arguments)
        self._destroy = weakref.finalize(self, self._library.halolife_solo_destroy, self._address)
        self._destroy.atexit = False  # a daemon thread may still be using it
        self.lock = threading.RLock()
        _boards.add(self)

    @classmethod
    def make(cls, maker: str, *arguments: Any) -> "Solo":
        return _interrupt.call(lambda _: cls(maker, *arguments))

    def _usable_address(self) -> int:
        if not self._address:
            raise _library.Error("this board was in use when the process forked, and is lost here")
        return self._address

    def facts(self) -> _library.FactsStruct:
        with self.lock:
            facts = self._library.halolife_solo_describe(self._usable_address())
        return cast(_library.FactsStruct, facts)

    def warnings(self) -> list[str]:
        lines = (self._library.halolife_solo_warning(self._address, i) for i in itertools.count())
        return [line.decode(errors="replace") for line in itertools.takewhile(bool, lines)]

    def call(self, name: str, *arguments: Any) -> None:
        """On this thread, and so only for a function that starts no OpenMP team."""
        with self.lock:
            _library.call(f"solo_{name}", self._usable_address(), *arguments)

    def run(self, work: Callable[[ctypes.c_int], None], passes: int = 1) -> None:
        """As `_interrupt.call`, for work that goes over the board so many times."""
        facts = self.facts()
        updates = facts.rows * max(facts.cols, LEAST_ROW_UPDATES) * passes
        if facts.threads == 1 and not facts.infinite and updates <= QUICK_UPDATES:
            work(ctypes.c_int())
        else:
            _interrupt.call(work)

    def check_after_fork(self) -> None:
        """A thread that held the lock is gone, and may have left the cells half changed."""
        if not self.lock.acquire(blocking=False):
            self._address = None
            self._destroy.detach()
        self.lock = threading.RLock()


def _check_all_after_fork() -> None:
    for board in _boards:
        board.check_after_fork()


os.register_at_fork(after_in_child=_check_all_after_fork)
