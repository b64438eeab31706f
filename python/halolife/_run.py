"""One run: a thread for each asset, and one that waits in the library so that Ctrl-C is heard."""

import ctypes
import threading
from collections.abc import Sequence

from halolife import _library, _world
from halolife._asset import Asset

POLL_SECONDS = 0.05


class Run:
    def __init__(self, handle: int, assets: Sequence[Asset], until: int) -> None:
        self._library, self._handle, self._assets = _library.load(), handle, assets
        self._until = until
        self._in_step = [False] * len(assets)
        self._errors: list[BaseException] = []  # a step's exception comes before the library's
        self.over = threading.Event()
        self.failed = False  # the run started, and then failed

    def complete(self) -> None:
        """A second Ctrl-C doesn't wait for the steps to end, and leaves `over` unset."""
        waiter = threading.Thread(target=self._start_and_wait, daemon=True)
        try:
            waiter.start()
            while not self.over.wait(POLL_SECONDS):
                pass
        except BaseException:
            while waiter.ident and not self.over.is_set():  # the run may have yet to start
                self._library.halolife_sync_stop(self._handle)
                self.over.wait(POLL_SECONDS)
            raise
        waiter.join()
        if self._errors:
            raise _world.on_all_ranks(self._errors[0])

    def _start_and_wait(self) -> None:
        cause, threads = _library.Cause(), {}
        ok = self._library.halolife_sync_start(self._handle, self._until, cause)
        for index, asset in enumerate(self._assets if ok else ()):
            thread = threading.Thread(
                target=self._drive, args=[index], name=asset.name, daemon=True
            )
            try:
                thread.start()
                threads[index] = thread
            except RuntimeError as error:
                self._fail(index, error)
        if not (ok and self._library.halolife_sync_wait(self._handle, cause)):
            self._errors.append(cause.error())
            self.failed = ok
        for index, thread in threads.items():
            if not self._in_step[index]:  # a thread that is still in a step has stalled
                thread.join()
        self.over.set()

    def _fail(self, index: int, error: BaseException) -> None:
        self._errors.append(error)
        words = repr(error).encode(errors="replace")
        self._library.halolife_sync_finish(self._handle, index, words)

    def _drive(self, index: int) -> None:
        asset, in_step, time = self._assets[index], self._in_step, ctypes.c_int64()
        advance, handle = self._library.halolife_sync_advance, self._handle
        pointer = ctypes.byref(time)
        try:
            while advance(handle, index, pointer):
                in_step[index] = True
                asset.step(time.value / 1e6)
                in_step[index] = False
                if asset._finished:
                    self._library.halolife_sync_finish(handle, index, None)
        except BaseException as error:
            in_step[index] = False
            self._fail(index, error)
