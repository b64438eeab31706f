"""Life boards for NumPy, and simulators in Python under halolife's clock."""

from halolife._asset import Asset
from halolife._board import Board
from halolife._ensemble import ensemble, evolve
from halolife._library import Error, InputError
from halolife._sync import Stats, Sync
from halolife._world import World, world

__version__ = "1.6.0"
__all__ = [
    "Asset",
    "Board",
    "Error",
    "InputError",
    "Stats",
    "Sync",
    "World",
    "ensemble",
    "evolve",
    "world",
]
