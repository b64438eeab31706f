"""The assets of one rank under the job's clock."""

import hashlib
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from numpy.typing import NDArray

from halolife import _library, _world
from halolife._asset import Asset
from halolife._library import microseconds, text
from halolife._run import Run

LONGEST_TYPE = 127

_stalled: list[object] = []  # what the library may still write into


class Stats(NamedTuple):
    """Of the whole job, over all runs so far. Lag is core time minus asset time, in seconds."""

    steps: int
    seconds: float
    lag_mean: float
    lag_stddev: float
    lag_max: float


def _type_of(buffer: NDArray[Any]) -> bytes:
    """Such as float64[2,3]."""
    shape = f"[{','.join(map(str, buffer.shape))}]" if buffer.shape else ""
    name = f"{buffer.dtype}{shape}".encode()
    return name if len(name) <= LONGEST_TYPE else hashlib.sha256(name).hexdigest().encode()


class Sync:
    """Keeps the assets of all ranks within `max_delay` of one another. Times are in seconds.

    Every rank makes one, with its own assets and the same settings, and calls `run` and `close`.
    """

    def __init__(
        self,
        assets: Iterable[Asset],
        max_delay: float,
        *,
        core_step: float | None = None,
        realtime: float | None = None,
        stall_timeout: float = 60,
        trace: str | os.PathLike[str] | None = None,
    ) -> None:
        self._assets = list(assets)
        self._run: Run | None = None
        config = _library.ConfigStruct(
            microseconds("the max delay", max_delay),
            microseconds("the core step", core_step or 0),
            realtime=realtime or 0,
            stall_timeout=stall_timeout,
            trace=None if trace is None else os.fsencode(trace),
        )
        structs = (_library.AssetStruct * len(self._assets))()
        for struct, asset in zip(structs, self._assets, strict=True):
            struct.name = text(asset.name)
            struct.step = microseconds(f"the step of {asset.name}", asset.step_size)
        _world.world()
        self._library, cause = _library.load(), _library.Cause()
        self._handle = self._library.halolife_world_create_sync(
            config, structs, len(structs), cause
        )
        if not self._handle:
            raise _world.on_all_ranks(cause.error())
        for index, asset in enumerate(self._assets):
            asset._finished = False
            for declare, ports in [
                (self._library.halolife_sync_input, asset.inputs),
                (self._library.halolife_sync_output, asset.outputs),
            ]:
                for port, buffer in ports.buffers.items():
                    name, address = text(f"{asset.name}.{port}"), buffer.ctypes.data
                    declare(self._handle, index, name, _type_of(buffer), address, buffer.nbytes)

    def _is_running(self) -> bool:
        return self._run is not None and not self._run.over.is_set()

    def _idle_handle(self) -> int:
        if not self._handle or self._is_running():
            raise _library.Error("a run is still on" if self._handle else "this Sync is closed")
        if self._run and self._run.failed:
            raise _library.Error("a run has failed; make a new Sync to start again")
        return int(self._handle)

    def connect(self, output: str, input: str, delay: float = 0) -> None:
        """A step from time t gets the newest sample up to t - delay. `run` checks the names."""
        ends = text(output), text(input)
        self._library.halolife_sync_connect(
            self._idle_handle(), *ends, microseconds("a delay", delay)
        )

    def run(self, until: float) -> Stats:
        """Goes on from where the assets are. Raises what a step has raised, or else `Error`."""
        self._run = Run(self._idle_handle(), self._assets, microseconds("the end time", until))
        self._run.complete()
        stats = self._library.halolife_sync_measure(self._handle)
        lags = (lag / 1e6 for lag in (stats.lag_mean, stats.lag_stddev, stats.lag_max))
        return Stats(stats.steps, stats.seconds, *lags)

    def stop(self) -> None:
        """Ends the run on all ranks, each asset after its current step. From any thread."""
        if self._handle:
            self._library.halolife_sync_stop(self._handle)

    def close(self) -> None:
        handle, self._handle = self._handle, None
        if handle and (self._is_running() or not self._library.halolife_sync_destroy(handle)):
            _stalled.append(self)

    def __enter__(self) -> "Sync":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
