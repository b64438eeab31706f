"""An asset and its ports."""

import abc
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halolife import _values


class Ports(Mapping[str, Any]):
    """Values by name. Each keeps the dtype and the shape that it was first given."""

    def __init__(self, values: Mapping[str, ArrayLike]) -> None:
        # The library keeps the addresses of these arrays, so they are never replaced.
        self.buffers: dict[str, NDArray[Any]] = {
            name: _values.plain(value) for name, value in values.items()
        }
        for name, buffer in self.buffers.items():
            if buffer.dtype.hasobject:
                raise TypeError(f"the port {name} holds Python objects; give it numbers")

    def __getitem__(self, name: str) -> Any:
        """A NumPy scalar, or the port's own array."""
        return _values.view(self.buffers[name])[()]

    def __setitem__(self, name: str, value: ArrayLike) -> None:
        buffer = self.buffers[name]
        _values.check(value, buffer.dtype, f"the port {name}")
        np.copyto(buffer, value)

    def __iter__(self) -> Iterator[str]:
        return iter(self.buffers)

    def __len__(self) -> int:
        return len(self.buffers)


class Inputs(Ports):
    def __getitem__(self, name: str) -> Any:
        """A copy, which later steps leave alone."""
        return self.buffers[name].copy()[()]


class Asset(abc.ABC):
    """A simulator, which takes steps of `step_size` seconds on a thread of its own.

    `inputs` and `outputs` give each port's name and first value. The job knows a port as
    "asset.port".
    """

    def __init__(
        self,
        name: str,
        step_size: float,
        *,
        inputs: Mapping[str, ArrayLike] | None = None,
        outputs: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        self.name, self.step_size = name, step_size
        self._inputs, self._outputs = Inputs(inputs or {}), Ports(outputs or {})
        self._finished = False

    @property
    def inputs(self) -> Ports:
        return self._inputs

    @property
    def outputs(self) -> Ports:
        return self._outputs

    @abc.abstractmethod
    def step(self, time: float) -> None:
        """Goes from `time - step_size` to `time`: reads `inputs`, and sets `outputs`."""

    def finish(self) -> None:
        """Makes the current step the last. The outputs then keep their values."""
        self._finished = True
