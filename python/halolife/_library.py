"""Finding libhalolife, and the parts of halolife/sync.h and halolife/world.h that we call."""

import ctypes
import functools
import os
import shutil
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

SONAME = "libhalolife.so.1"


class Error(RuntimeError):
    """What the library has refused, or why a run has failed."""


class Cause(ctypes.Structure):
    _fields_ = (("status", c_int), ("message", ctypes.c_char * 1020))

    def error(self) -> Error:
        return Error(self.message.decode(errors="replace"))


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


_CAUSE = POINTER(Cause)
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
}


def _locate() -> str:
    """Tries HALOLIFE_LIBRARY, then the library of the halolife on PATH, then the loader's path."""
    if named := os.environ.get("HALOLIFE_LIBRARY"):
        return named
    if program := shutil.which("halolife"):
        folder = Path(program).resolve().parent
        for place in (".", "../lib", "../lib64", "../lib/*-linux-gnu"):
            for found in folder.glob(f"{place}/{SONAME}"):
                return str(found)
    return SONAME


@functools.cache
def load() -> ctypes.CDLL:
    path = _locate()
    try:
        library = ctypes.CDLL(path, ctypes.RTLD_GLOBAL)  # as Open MPI's plugins need
        for name, (result, *arguments) in _FUNCTIONS.items():
            function = getattr(library, f"halolife_{name}")
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise Error(
            f"can't use libhalolife: {error}; put halolife 1.1 or later on PATH, or name its "
            "library in HALOLIFE_LIBRARY"
        ) from None
    return library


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
