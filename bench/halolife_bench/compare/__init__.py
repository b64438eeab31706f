"""halolife-bench compare: whether one set of runs is slower than another."""
