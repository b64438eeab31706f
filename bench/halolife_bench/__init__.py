"""Scaling sweeps, likwid profiles and reports for halolife.

The command line and the CSV columns are the public interface; the modules are not.
"""

__version__ = "1.6.0"
