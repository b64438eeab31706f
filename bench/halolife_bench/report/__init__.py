"""Plots, tables and verdicts from what a directory holds."""
