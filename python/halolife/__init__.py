"""Simulators in Python under halolife's clock, with the same result at any max delay."""

from halolife._asset import Asset
from halolife._library import Error
from halolife._sync import Stats, Sync
from halolife._world import World, world

__version__ = "1.4.0"
__all__ = ["Asset", "Error", "Stats", "Sync", "World", "world"]
