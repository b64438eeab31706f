"""Long calls to the library, on a helper thread, so that the caller's thread hears Ctrl-C.

Helpers stay for later calls, and so do their OpenMP teams. A team doesn't survive a fork, and GCC's
OpenMP then hangs in the thread that led it. So make every call that may start a team through here:
a child starts new helpers.
"""

import _thread
import ctypes
import os
import queue
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

POLL_SECONDS = 0.05  # a signal that goes to another thread doesn't end a wait

T = TypeVar("T")


class _Job(Generic[T]):
    """Gives up the work and its outcome, so that the helper keeps nothing of the caller's alive."""

    def __init__(self, work: Callable[[ctypes.c_int], T]) -> None:
        self.stop = ctypes.c_int()
        self.started = self._over = False
        self._work = [work]
        self._results: list[T] = []
        self._errors: list[BaseException] = []
        self._running = threading.Lock()
        self._running.acquire()

    def run(self) -> None:
        self.started = True  # first, so that a caller that doesn't wait has prevented the work
        try:
            if not self.stop.value:
                self._results.append(self._work.pop()(self.stop))
        except BaseException as error:
            self._errors.append(error)

    def end(self) -> None:
        self._over = True
        self._running.release()

    def wait(self) -> None:
        while not self._over:
            self._running.acquire(timeout=POLL_SECONDS)

    def outcome(self) -> T:
        if self._errors:
            raise self._errors.pop()
        return self._results.pop()


_idle: list[queue.SimpleQueue[_Job[Any]]] = []  # each is a helper's inbox
os.register_at_fork(after_in_child=_idle.clear)


def _serve(inbox: queue.SimpleQueue[_Job[Any]]) -> None:
    while True:
        job = inbox.get()
        job.run()
        _idle.append(inbox)
        job.end()
        del job


def _submit(job: _Job[Any]) -> None:
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = queue.SimpleQueue()
        # threading would count the helper, and a dropped Sync takes any such thread to be in MPI.
        _thread.start_new_thread(_serve, (inbox,))
    inbox.put(job)


def call(work: Callable[[ctypes.c_int], T]) -> T:
    """Returns or raises what `work(stop)` does, which passes `stop` to C as an `int *`.

    Ctrl-C, or whatever else a signal handler raises, sets `stop` to 1. It is raised again once the
    work has ended. A second one doesn't wait, so `work` itself must hold all that the C code uses.
    """
    job = _Job(work)
    try:
        _submit(job)
        job.wait()
    except BaseException:
        job.stop.value = 1
        if job.started:
            job.wait()
        raise
    return job.outcome()
