"""The assets of one rank under the job's clock."""

import hashlib
import os
import weakref
from collections.abc import Iterable
from typing import Any, NamedTuple

from numpy.typing import NDArray

from halolife import _library
from halolife._asset import Asset
from halolife._handle import Handle
from halolife._library import microseconds, text
from halolife._run import Run

LONGEST_TYPE = 127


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
        buffers = [(asset.inputs.buffers, asset.outputs.buffers) for asset in self._assets]
        self._library, self._handle = _library.load(), Handle(config, structs, buffers)
        weakref.finalize(self, self._handle.drop).atexit = False
        handle = self._idle_handle()
        for index, asset in enumerate(self._assets):
            asset._finished = False
            for declare, ports in [
                (self._library.halolife_sync_input, asset.inputs),
                (self._library.halolife_sync_output, asset.outputs),
            ]:
                for port, buffer in ports.buffers.items():
                    name, address = text(f"{asset.name}.{port}"), buffer.ctypes.data
                    declare(handle, index, name, _type_of(buffer), address, buffer.nbytes)

    def _idle_handle(self) -> int:
        address = self._handle.address
        if not address or self._handle.is_running():
            raise _library.Error("a run is still on" if address else "this Sync is closed")
        if self._run and self._run.failed:
            raise _library.Error("a run has failed; make a new Sync to start again")
        return address

    def connect(self, output: str, input: str, delay: float = 0) -> None:
        """A step from time t gets the newest sample up to t - delay. `run` checks the names."""
        ends = text(output), text(input)
        self._library.halolife_sync_connect(
            self._idle_handle(), *ends, microseconds("a delay", delay)
        )

    def run(self, until: float) -> Stats:
        """Goes on from where the assets are. Raises what a step has raised, or else `Error`."""
        self._run = Run(self._idle_handle(), self._assets, microseconds("the end time", until))
        self._handle.run_over = self._run.over
        self._run.complete()
        stats = self._library.halolife_sync_measure(self._handle.address)
        lags = (lag / 1e6 for lag in (stats.lag_mean, stats.lag_stddev, stats.lag_max))
        return Stats(stats.steps, stats.seconds, *lags)

    def stop(self) -> None:
        """Ends the run on all ranks, each asset after its current step. From any thread."""
        if address := self._handle.address:
            self._library.halolife_sync_stop(address)

    def close(self) -> None:
        self._handle.destroy()

    def __enter__(self) -> "Sync":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
