"""Owns the library's halolife_sync, and destroys it even if its Sync is never closed.

The garbage collector runs on any thread, and perhaps while another calls MPI. So a dropped sync may
have to wait here until the next is made. Destroying one that is idle sends no messages, so the
ranks need not do it at the same moment.
"""

import ctypes
import os
import threading
from collections.abc import Sequence
from typing import Any

from halolife import _library, _world

_dropped: list["Handle"] = []
_stalled: list[object] = []  # what the library may still write into


class Handle:
    """Holds no asset: an asset that refers to its Sync would keep that from being collected."""

    def __init__(
        self, config: _library.ConfigStruct, assets: ctypes.Array[Any], buffers: Sequence[object]
    ) -> None:
        self._process, self._buffers = os.getpid(), buffers
        _world.world()
        while _dropped:
            _dropped.pop().destroy()
        cause = _library.Cause()
        self.address: int | None = _library.load().halolife_world_create_sync(
            config, assets, len(assets), cause
        )
        if not self.address:
            raise _world.on_all_ranks(cause.error())
        self.run_over: threading.Event | None = None

    def is_running(self) -> bool:
        return self.run_over is not None and not self.run_over.is_set()

    def destroy(self) -> None:
        address, self.address = self.address, None
        if address and (self.is_running() or not _library.load().halolife_sync_destroy(address)):
            _stalled.append(self._buffers)

    def drop(self) -> None:
        if not self.address or os.getpid() != self._process:  # a fork has no threads to join
            return
        on_main = threading.get_ident() == threading.main_thread().ident
        if on_main and threading.active_count() == 1 and not _world.has_ended():
            self.destroy()
        else:
            _dropped.append(self)
