"""The maintainers' speed table. Each row is the median ratio of interleaved pairs of runs."""
