"""The tables of halolife ensemble: reading them, and their part of the report."""
