"""The curves, names, tables and verdicts from which a study builds its part of a report."""
