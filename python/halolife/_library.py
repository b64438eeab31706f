"""Finding libhalolife, and the parts of its headers that we call."""

import ctypes
import functools
import operator
import os
import shutil
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from importlib import resources
from pathlib import Path
from typing import Any, SupportsIndex

SONAME = "libhalolife.so.1"
INVALID = 2  # a halolife_status
MAX_SIDE, MAX_GENERATION, MAX_THREADS = 2**31 - 1, 10**18, 1024

FilePath = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class Error(RuntimeError):
    """What the library has refused, or why a run has failed."""


class InputError(Error, ValueError):
    """An argument or a file that the library has refused before any work."""


class Cause(ctypes.Structure):
    _fields_ = (("status", c_int), ("message", ctypes.c_char * 1020))

    def error(self) -> Error:
        kind = InputError if self.status == INVALID else Error
        return kind(self.message.decode(errors="replace"))


class AssetStruct(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("step", c_int64), ("context_and_callbacks", c_void_p * 4))


class ConfigStruct(ctypes.Structure):
    _fields_ = (
        ("max_delay", c_int64),
        ("core_step", c_int64),
        ("classic", c_bool),
        ("realtime", c_double),
        ("stall_timeout", c_double),
        ("trace", c_char_p),
    )


class StatsStruct(ctypes.Structure):
    _fields_ = (
        ("steps", c_int64),
        ("seconds", c_double),
        ("lag_mean", c_double),
        ("lag_stddev", c_double),
        ("lag_max", c_int64),
        ("violations", c_int64),
    )


class SoloConfigStruct(ctypes.Structure):
    _fields_ = (
        ("rows", c_int64),
        ("cols", c_int64),
        ("rule", c_char_p),
        ("boundary", c_char_p),
        ("threads", c_int),
    )


class FactsStruct(ctypes.Structure):
    _fields_ = (
        ("rows", c_int64),
        ("cols", c_int64),
        ("x", c_int64),
        ("y", c_int64),
        ("generation", c_int64),
        ("rule", c_char_p),
        ("torus", c_bool),
        ("infinite", c_bool),
        ("threads", c_int),
    )


class RangeStruct(ctypes.Structure):
    _fields_ = (("first", c_int64), ("count", c_int64), ("step", c_int64))


class ControlStruct(ctypes.Structure):
    _fields_ = (("threads", c_int), ("stop", POINTER(c_int)))


class EnsembleStruct(ctypes.Structure):
    _fields_ = (
        *((name, c_char_p) for name in ("rules", "sizes", "densities", "seeds")),
        ("torus", c_bool),
        ("generations", c_int64),
    )


class EvolveStruct(ctypes.Structure):
    _fields_ = (
        *((name, c_int64) for name in ("boards", "rows", "cols")),
        ("rule", c_char_p),
        ("torus", c_bool),
        ("generations", c_int64),
    )


_CAUSE, _SOLO_CONFIG = POINTER(Cause), POINTER(SoloConfigStruct)
_PART = (c_void_p, POINTER(RangeStruct), POINTER(RangeStruct))
_PORT = (c_void_p, c_int, c_char_p, c_char_p, c_void_p, c_size_t)
_FUNCTIONS: dict[str, tuple[Any, ...]] = {  # the result, and then the arguments
    "world_join": (c_bool, POINTER(c_int), POINTER(c_int)),
    "world_leave": (None,),
    "world_create_sync": (c_void_p, POINTER(ConfigStruct), POINTER(AssetStruct), c_int, _CAUSE),
    "sync_output": (None, *_PORT),
    "sync_input": (None, *_PORT),
    "sync_connect": (None, c_void_p, c_char_p, c_char_p, c_int64),
    "sync_start": (c_bool, c_void_p, c_int64, _CAUSE),
    "sync_stop": (None, c_void_p),
    "sync_wait": (c_bool, c_void_p, _CAUSE),
    "sync_measure": (StatsStruct, c_void_p),
    "sync_destroy": (c_bool, c_void_p),
    "sync_advance": (c_bool, c_void_p, c_int, POINTER(c_int64)),
    "sync_finish": (None, c_void_p, c_int, c_char_p),
    "solo_create": (c_void_p, _SOLO_CONFIG, _CAUSE),
    "solo_soup": (c_void_p, _SOLO_CONFIG, ctypes.c_uint64, c_double, _CAUSE),
    "solo_load": (c_void_p, c_char_p, _SOLO_CONFIG, _CAUSE),
    "solo_warning": (c_char_p, c_void_p, c_int),
    "solo_destroy": (None, c_void_p),
    "solo_describe": (FactsStruct, c_void_p),
    "solo_advance": (c_bool, c_void_p, c_int64, POINTER(c_int), _CAUSE),
    "solo_get_cells": (c_bool, *_PART, c_void_p, _CAUSE),
    "solo_set_cells": (c_bool, *_PART, c_void_p, _CAUSE),
    "solo_bounding_box": (c_bool, *_PART, _CAUSE),
    "solo_population": (c_bool, c_void_p, POINTER(c_int64), _CAUSE),
    "solo_digest": (c_bool, c_void_p, POINTER(ctypes.c_uint64), _CAUSE),
    "solo_save": (c_bool, c_void_p, c_char_p, _CAUSE),
    "ensemble_create": (c_void_p, POINTER(EnsembleStruct), _CAUSE),
    "ensemble_destroy": (None, c_void_p),
    "ensemble_soups": (c_int64, c_void_p),
    "ensemble_rule": (c_bool, c_void_p, c_int64, c_char_p),
    "ensemble_run": (c_bool, c_void_p, c_void_p, POINTER(ControlStruct), _CAUSE),
    "evolve": (c_bool, POINTER(EvolveStruct), c_void_p, c_void_p, POINTER(ControlStruct), _CAUSE),
}


def _locate() -> str:
    """Tries HALOLIFE_LIBRARY, the package, the halolife on PATH, and then the loader's path."""
    if named := os.environ.get("HALOLIFE_LIBRARY"):
        return named
    if (own := resources.files("halolife") / SONAME).is_file():
        return str(own)
    if program := shutil.which("halolife"):
        folder = Path(program).resolve().parent
        for place in (".", "../lib", "../lib64", "../lib/*-linux-gnu"):
            for found in folder.glob(f"{place}/{SONAME}"):
                return str(found)
    return SONAME


@functools.cache
def load() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(_locate())
        for name, (result, *arguments) in _FUNCTIONS.items():
            function = getattr(library, f"halolife_{name}")
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise Error(
            f"can't use libhalolife: {error}; put the halolife of this module's release on PATH, "
            "or name its library in HALOLIFE_LIBRARY"
        ) from None
    return library


def share_symbols() -> None:
    """Open MPI's plugins need that. Boards don't, and so leave other packages their own zlib."""
    ctypes.CDLL(load()._name, ctypes.RTLD_GLOBAL)


def call(name: str, *arguments: Any) -> Any:
    """Calls a function whose last parameter is its halolife_error, and raises that if it fails."""
    cause = Cause()
    if result := getattr(load(), f"halolife_{name}")(*arguments, cause):
        return result
    raise cause.error()


def whole(what: str, number: SupportsIndex, least: int, most: int) -> int:
    """ctypes would silently cut a number that doesn't fit."""
    value = operator.index(number)
    if not least <= value <= most:
        raise ValueError(f"{what} must be from {least} to {most}, not {value}")
    return value


def flag(what: str, value: bool) -> bool:
    """ctypes would take any text, such as "dead", for true."""
    if value not in (False, True):
        raise TypeError(f"{what} must be True or False, not {value!r}")
    return bool(value)


def path(name: FilePath) -> bytes:
    encoded = os.fsencode(name)
    if b"\0" in encoded:
        raise ValueError(f"{name!r} has a null character")
    return encoded


def text(words: str) -> bytes:
    if "\0" in words:
        raise ValueError(f"{words!r} has a null character")
    return words.encode()


def microseconds(what: str, seconds: float) -> int:
    if not 0 <= seconds <= 1e12:
        raise ValueError(f"{what} must be from 0 to 1e12 seconds, not {seconds}")
    count = round(float(seconds) * 1e6)
    if abs(count - float(seconds) * 1e6) > 1e-3 + 1e-15 * count:
        raise ValueError(f"{what} of {seconds} s is not a whole number of microseconds")
    return count
