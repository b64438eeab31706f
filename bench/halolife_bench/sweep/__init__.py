"""halolife-bench sweep: makes the runs of any study, and keeps their results."""
