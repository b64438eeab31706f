"""A sync in the library, and ending one whose Sync was dropped without being closed.

The garbage collector runs on any thread, and at another moment on each rank, but destroying a sync
is collective. So a dropped one waits here until all ranks make a new one.
"""

import ctypes
import itertools
import os
import threading
from collections.abc import Sequence
from typing import Any

from halolife import _library, _world

_serials = itertools.count()  # the same on all ranks
_dropped: dict[int, "Handle"] = {}
_stalled: list[object] = []  # what the library may still write into


class Handle:
    """Refers to no asset, as an asset that refers to its Sync would then keep that alive."""

    def __init__(
        self, config: _library.ConfigStruct, assets: ctypes.Array[Any], buffers: Sequence[object]
    ) -> None:
        self._serial, self._process, self._buffers = next(_serials), os.getpid(), buffers
        self._alone = _world.world().ranks == 1
        for serial in list(_dropped) if self._alone else _dropped_by_all(range(self._serial)):
            if handle := _dropped.get(serial):
                handle.destroy()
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
        _dropped.pop(self._serial, None)
        if address and (self.is_running() or not _library.load().halolife_sync_destroy(address)):
            _stalled.append(self._buffers)

    def drop(self) -> None:
        """A job of one rank needn't wait, unless another thread may be calling MPI."""
        if not self.address or os.getpid() != self._process:  # a fork has no threads to join
            return
        _dropped[self._serial] = self
        on_main = threading.get_ident() == threading.main_thread().ident
        if self._alone and on_main and threading.active_count() == 1 and not _world.has_ended():
            self.destroy()


def _same_on_all_ranks(number: int) -> bool:
    """The library has no reduction to call, but it refuses a sync whose settings differ."""
    library = _library.load()
    config = _library.ConfigStruct(max_delay=1, stall_timeout=1 + number % 2**48)
    address = library.halolife_world_create_sync(
        config, _library.AssetStruct(step=1), 1, _library.Cause()
    )
    library.halolife_sync_destroy(address)
    return bool(address)


def _dropped_by_all(serials: range) -> list[int]:
    """Collective. Halves the range until the ranks agree on each part."""
    own = [serial for serial in sorted(_dropped.copy()) if serial in serials]
    if not serials or _same_on_all_ranks(hash(tuple(own))):
        return own
    half = len(serials) // 2
    return _dropped_by_all(serials[:half]) + _dropped_by_all(serials[half:]) if half else []
